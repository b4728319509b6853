/* <stdio.h>, descriptors and the file system. */
#include "width.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT_BYTES                                                                                 \
	"bytes",                                                                                   \
	{                                                                                          \
		8, 100, 4096, 65536                                                                \
	}
#define DIGITS                                                                                     \
	"digits",                                                                                  \
	{                                                                                          \
		1, 9, 20, 40                                                                       \
	}
#define FILES                                                                                      \
	"files",                                                                                   \
	{                                                                                          \
		10, 100, 1000, 10000                                                               \
	}
#define MOST_TEXT 65536
#define MOST_FILES 10000

static char text[MOST_TEXT + 1], copy[MOST_TEXT + 1];
static FILE *file;

static void write_text(long length)
{
	if (file)
		fclose(file);
	file = NULL;
	if (length == NOTHING)
		return;
	memset(text, '7', length);
	text[length] = '\0';
	MUST((file = tmpfile()) && fputs(text, file) >= 0);
}

static void print_string(long unused)
{
	(void)unused;
	result = snprintf(copy, sizeof(copy), "%s\n", text + 1);
}

static void print_integer(long digits)
{
	result = snprintf(copy, sizeof(copy), "%ld", 7L << (digits - 1) * 10 / 3);
}

static void print_float(long digits)
{
	result = snprintf(copy, sizeof(copy), "%.*f", (int)digits, 3.14159265358979);
}

static void scan_float(long unused)
{
	(void)unused;
	result = (long)strtod(text, NULL);
}

static void write_stream(long size)
{
	rewind(file);
	MUST(fwrite(text, size, 1, file) == 1);
}

static void read_stream(long size)
{
	rewind(file);
	MUST(fread(copy, size, 1, file) == 1);
}

static void put_characters(long count)
{
	rewind(file);
	while (count-- > 0)
		putc('7', file);
}

static void get_characters(long count)
{
	rewind(file);
	while (count-- > 0)
		result = getc(file);
}

static void write_and_read(long size)
{
	MUST(pwrite(fileno(file), text, size, 0) == size);
	MUST(pread(fileno(file), copy, size, 0) == size);
}

/* So many files in one folder, each of them open */

static const char *name_of(long number)
{
	static char name[32];

	snprintf(name, sizeof(name), "/tmp/%ld", number * 7919 % MOST_FILES);
	return name;
}

static void open_files(long count)
{
	static FILE *streams[MOST_FILES];
	static long opened;

	for (; opened < count; opened++)
		MUST(streams[opened] = fopen(name_of(opened), "w"));
	while (count == NOTHING && opened--)
		MUST(!fclose(streams[opened]) && !unlink(name_of(opened)));
	opened = opened < 0 ? 0 : opened;
}

static void create_and_remove(long unused)
{
	(void)unused;
	MUST(!close(open("/tmp/5.new", O_CREAT | O_WRONLY, 0600)) && !unlink("/tmp/5.new"));
}

static void open_stream(long unused)
{
	FILE *stream = fopen("/tmp/0", "r");

	(void)unused;
	MUST(stream && !fclose(stream));
}

static void list_folder(long count)
{
	DIR *folder = opendir("/tmp");

	MUST(folder);
	while (readdir(folder))
		count--;
	MUST(count <= 0 && !closedir(folder));
}

const struct job file_jobs[] = {
	{"snprintf_string", TEXT_BYTES, per_call, print_string, write_text, LINEAR},
	{"snprintf_integer", "digits", {1, 4, 9, 18}, per_call, print_integer, NULL, LINEAR},
	{"snprintf_float", DIGITS, per_call, print_float, NULL, LINEAR},
	{"strtod", DIGITS, per_call, scan_float, write_text, LINEAR},
	{"fwrite", TEXT_BYTES, per_call, write_stream, write_text, LINEAR},
	{"fread", TEXT_BYTES, per_call, read_stream, write_text, LINEAR},
	{"putc", TEXT_BYTES, per_item, put_characters, write_text, CONSTANT},
	{"getc", TEXT_BYTES, per_item, get_characters, write_text, CONSTANT},
	{"pwrite_pread", TEXT_BYTES, per_call, write_and_read, write_text, LINEAR},
	{"open_unlink", FILES, per_call, create_and_remove, open_files, CONSTANT},
	{"fopen", FILES, per_call, open_stream, open_files, SEARCHES},
	{"readdir", FILES, per_item, list_folder, open_files, CONSTANT},
	{0},
};
