/* Turns the bytes that terminals, pipes and pasted text bring into keys. */
#include "shell.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#define ESCAPE 0x1b

/* The kinds of character that take several bytes. */
static enum {
	PLAIN,
	AFTER_ESCAPE,
	IN_SEQUENCE, /* such as ESC [ 3 ~ */
	IN_UTF8,
} state;

static unsigned code; /* of the character so far, or the sequence's first number */
static int bytes_left;

static int key_of_sequence(int last_byte)
{
	static const char letters[] = "ABCDHF"; /* in the order of the keys */
	const char *letter = strchr(letters, last_byte);

	if (letter)
		return KEY_UP + (int)(letter - letters);
	if (last_byte != '~')
		return KEY_NONE;
	if (code == 1 || code == 7)
		return KEY_HOME;
	return code == 4 || code == 8 ? KEY_END : code == 3 ? KEY_DELETE : KEY_NONE;
}

/* Commands are ASCII, but text that is copied from a page may not be. */
static int key_of_character(void)
{
	if (code == u'\ufeff' || (code >= u'\u200b' && code <= u'\u200f')) /* invisible */
		return KEY_NONE;
	if (code == u'\u00a0' || code == u'\u202f' || code == u'\u3000' ||
	    (code >= u'\u2000' && code <= u'\u200a'))
		return ' ';
	if (code == u'\u2212' || code == u'\u2013')
		return '-';
	return code == u'\u00b5' || code == u'\u03bc' ? 'u' : '?';
}

/* KEY_NONE if the byte does not complete a key. */
static int decode(unsigned char byte)
{
	static bool was_return;
	bool ends_crlf = was_return && byte == '\n';

	was_return = byte == '\r';
	if (state == AFTER_ESCAPE && (byte == '[' || byte == 'O')) {
		state = IN_SEQUENCE;
		code = 0;
		return KEY_NONE;
	}
	if (state == IN_SEQUENCE && byte >= ' ' && byte <= '~') {
		if (byte >= '0' && byte <= '9')
			code = code * 10 + (byte - '0');
		if (byte < '@')
			return KEY_NONE;
		state = PLAIN;
		return key_of_sequence(byte);
	}
	if (state == IN_UTF8 && (byte & 0xc0) == 0x80) {
		code = code << 6 | (byte & 0x3f);
		if (--bytes_left)
			return KEY_NONE;
		state = PLAIN;
		return key_of_character();
	}
	state = byte == ESCAPE ? AFTER_ESCAPE : byte >= 0xc0 ? IN_UTF8 : PLAIN;
	if (state == IN_UTF8) {
		bytes_left = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : 1;
		code = byte & 0x3f >> bytes_left;
	}
	if (state != PLAIN || ends_crlf || !byte)
		return KEY_NONE;
	return byte == '\r' ? '\n' : byte == '\t' ? ' ' : byte >= 0x80 ? '?' : byte;
}

static bool input_comes_by(int64_t deadline)
{
	int64_t left = deadline - time_now();

	return deadline == FOREVER || poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1,
					   left > 0 ? (int)(left / MILLISECOND) : 0) > 0;
}

static int next_key = KEY_NONE, key_after_next = KEY_NONE;

int key_peek(int64_t deadline)
{
	fflush(stdout);
	for (unsigned char byte; next_key == KEY_NONE && input_comes_by(deadline);)
		next_key = read(STDIN_FILENO, &byte, 1) == 1 ? decode(byte) : KEY_END_OF_INPUT;
	return next_key;
}

int key_take(void)
{
	int key = key_peek(FOREVER);

	next_key = key_after_next;
	key_after_next = KEY_NONE;
	return key;
}

void key_put_back(int key)
{
	key_after_next = next_key;
	next_key = key;
}
