/*
 * What libFuzzer's targets share. Each includes the files that it tests, so that it can start them
 * afresh for every input. tests/test_fuzz.py builds and runs them.
 */
#pragma once

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef sighandler_t _sig_func_ptr; /* newlib's name */

#include "kernel/heap.h"
#include "kernel/log.h"
#include "kernel/panic.h"

#define CHECK(condition)                                                                           \
	((condition) ? (void)0                                                                     \
		     : (fprintf(stderr, "%s:%d: FAILED: %s\n", __FILE__, __LINE__, #condition),    \
			abort()))

static const uint8_t *input, *input_end;
static jmp_buf refusal; /* for a call that does not return */
static int lines_logged;

static void try_input(void);

static inline size_t input_left(void)
{
	return input_end - input;
}

/* A number of `size` bytes. After the end of the input they are 0. */
static inline uint32_t next_number(int size)
{
	uint32_t number = 0;

	while (size-- && input_left())
		number = number << 8 | *input++;
	return number;
}

/* The rest of the input, as a string in a block of just its size. */
static inline char *input_text(void)
{
	size_t length = strnlen((const char *)input, input_left());
	char *text = memcpy(heap_alloc(length + 1, NEED_ORDINARY), input, length);

	text[length] = '\0';
	return text;
}

/* The heap. What is left after an input is freed. */

static void *blocks[1 << 14];
static size_t block_count;

void *heap_alloc(size_t size, enum need need)
{
	(void)need;
	CHECK(block_count < ARRAY_SIZE(blocks));
	return blocks[block_count++] = malloc(size);
}

void heap_free(void *block)
{
	for (size_t i = block_count; block && i--;) {
		if (blocks[i] == block) {
			blocks[i] = blocks[--block_count];
			break;
		}
	}
	free(block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	input = data;
	input_end = data + size;
	lines_logged = 0;
	if (!setjmp(refusal))
		try_input();
	while (block_count)
		free(blocks[--block_count]);
	return 0;
}

/* The rest of the kernel */

void fatal(const char *format, ...)
{
	char message[100];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments); /* reads every argument */
	va_end(arguments);
	longjmp(refusal, 1);
}

void log_line(const char *format, ...)
{
	(void)format;
	lines_logged++;
}

uint64_t hartgo_clock_scale = BIT(63) | 1;

uint64_t hart_ticks(void)
{
	static uint64_t now;

	return now += MICROSECOND;
}

void host_stumble(void)
{
}

/* newlib has it, and glibc only from 2.38 on. */
#define strlcpy(to, from, size) ((size_t)snprintf(to, size, "%s", from))
