/* The shell: an ordinary program on <hartgo/inspect.h>. docs/debugging.md is the manual. */
#pragma once

#include <hartgo/inspect.h>
#include <stdio.h>

#define PROMPT "hartgo>"
#define LINE_SIZE 256
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* keys.c */

/* A key is one of these, or an ASCII character. */
enum {
	KEY_NONE = 128,
	KEY_END_OF_INPUT,
	KEY_UP,
	KEY_DOWN,
	KEY_RIGHT,
	KEY_LEFT,
	KEY_HOME,
	KEY_END,
	KEY_DELETE,
};

int key_peek(int64_t deadline); /* KEY_NONE at the deadline */
int key_take(void);
void key_put_back(int key); /* one at most */

/* editor.c */

/* Prompts, and lets the user edit a line. False at the end of the input. */
bool read_line(char line[LINE_SIZE]);

/* words.c */

/* These say what is wrong with a word that they refuse. */
bool read_count(const char *word, long most, long *count);
bool read_duration(const char *word, int64_t *duration);

/* Finds `word` among the names that name_of() gives before NULL. Else hints, and returns -1. */
int choose(const char *word, const char *kind, const char *(*name_of)(size_t index));

const char *duration_text(int64_t duration); /* good until the next call */

/* The commands. `words` are those after the command's name, and end with NULL. */

void list_gs(char **words);
void list_ps(char **words);
void list_ms(char **words);
void show_g(char **words);
void show_top(char **words);
void start_workload(char **words);
void stop_workloads(char **words);
void list_workloads(char **words);
void print_workload_kinds(void);

/* lists.c */

void print_settings(void);
const char *label_of(const struct g_info *g); /* its name, or else its function's */
bool visit_gs(void (*visit)(const struct g_info *g, void *arg), void *arg); /* false: it said why */
