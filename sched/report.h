/* One G as text: for panics, the deadlock report, the dump and the shell. */
#pragma once

#include "sched/info.h"

/* `before` and the name in quotes, if it has one. */
void write_g_name(struct text *to, const char *before, const struct g_info *g);

void write_g_heading(struct text *to, const struct g *g);
void describe_running_g(void); /* the heading in a panic */

/* For the rest, the other harts are frozen or halted. */

/* The heading, what it waits for or where it runs, and its backtrace. */
void write_g_report(struct text *to, const struct g *g);

/* A number that is the same for Gs in the same state and the same calls. */
uint64_t g_likeness(const struct g *g);
