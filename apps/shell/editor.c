/* Editing a line. It draws with backspaces alone, which any terminal understands. */
#include "shell.h"

#include <string.h>

#define CONTROL(letter) ((letter) - '@')
#define RUBOUT 0x7f
#define HISTORY 32

struct editor {
	char *text;
	int length, cursor;
	int keys_dropped; /* since the line was full */
	size_t recalled;  /* a place in the history */
};

static char history[HISTORY][LINE_SIZE];
static size_t lines_entered;

static void move_to(struct editor *e, int place)
{
	for (; e->cursor > place && e->cursor > 0; e->cursor--)
		putchar('\b');
	for (; e->cursor < place && e->cursor < e->length; e->cursor++)
		putchar(e->text[e->cursor]);
}

/* Puts `added` in the place of the characters from `start` up to `end`, and the cursor after it. */
static void replace(struct editor *e, int start, int end, const char *added)
{
	int count = (int)strlen(added), shrinkage = end - start - count;

	if (start < 0 || end > e->length)
		return;
	move_to(e, start);
	memmove(e->text + start + count, e->text + end, e->length - end + 1);
	memmove(e->text + start, added, count);
	e->length -= shrinkage;
	move_to(e, e->length);
	for (; shrinkage > 0; shrinkage--, e->cursor++)
		putchar(' ');
	move_to(e, start + count);
	if (!e->length)
		e->keys_dropped = 0;
}

static void recall(struct editor *e, size_t place)
{
	if (lines_entered - place > HISTORY) /* which also catches a step past either end */
		return;
	e->recalled = place;
	e->keys_dropped = 0;
	replace(e, 0, e->length, place == lines_entered ? "" : history[place % HISTORY]);
}

static int start_of_word(const struct editor *e)
{
	int start = e->cursor;

	while (start && e->text[start - 1] == ' ')
		start--;
	while (start && e->text[start - 1] != ' ')
		start--;
	return start;
}

static void edit(struct editor *e, int key)
{
	bool is_backspace = key == '\b' || key == RUBOUT;

	if (key >= ' ' && key < RUBOUT && e->length == LINE_SIZE - 1)
		e->keys_dropped++;
	else if (key >= ' ' && key < RUBOUT)
		replace(e, e->cursor, e->cursor, (char[]){(char)key, '\0'});
	else if (is_backspace && e->keys_dropped)
		e->keys_dropped--;
	else if (is_backspace)
		replace(e, e->cursor - 1, e->cursor, "");
	else if (key == KEY_DELETE)
		replace(e, e->cursor, e->cursor + 1, "");
	else if (key == CONTROL('U'))
		replace(e, 0, e->cursor, "");
	else if (key == CONTROL('K'))
		replace(e, e->cursor, e->length, "");
	else if (key == CONTROL('W'))
		replace(e, start_of_word(e), e->cursor, "");
	else if (key == CONTROL('C'))
		replace(e, 0, e->length, "");
	else if (key == KEY_LEFT || key == KEY_RIGHT)
		move_to(e, e->cursor + (key == KEY_LEFT ? -1 : 1));
	else if (key == KEY_HOME || key == CONTROL('A'))
		move_to(e, 0);
	else if (key == KEY_END || key == CONTROL('E'))
		move_to(e, e->length);
	else if (key == KEY_DOWN || (key == KEY_UP && e->recalled))
		recall(e, key == KEY_UP ? e->recalled - 1 : e->recalled + 1);
}

bool read_line(char line[LINE_SIZE])
{
	struct editor e = {.text = line, .recalled = lines_entered};
	int key;

	line[0] = '\0';
	printf(PROMPT " ");
	while ((key = key_take()) != '\n' && key != KEY_END_OF_INPUT)
		edit(&e, key);
	putchar('\n');
	if (e.keys_dropped) { /* what is left of it might mean something else */
		printf("that line is too long, and was not run: the limit is %d characters\n",
		       LINE_SIZE - 1);
		line[0] = '\0';
	} else if (e.length) {
		strlcpy(history[lines_entered++ % HISTORY], line, LINE_SIZE);
	}
	return key == '\n' || e.length;
}
