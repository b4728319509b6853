/* The kernel's own lines on the console. They need no G and no libc lock. All called masked. */
#pragma once

#include "kernel/base.h"

#include <stdarg.h>

/* What the console's driver provides. Until there is one, the firmware prints. */
struct log_device {
	/*
	 * Takes the console, at the start of a line. Unless `insist`, it refuses while a G is part
	 * of the way through writing one.
	 */
	bool (*begin)(bool insist);
	void (*write)(const char *text, size_t length);
	void (*end)(void);
	/* Takes the console for good, and sends what is queued. Returns true in mid-line. */
	bool (*seize)(void);
};

/* Prints the mark by which the runner knows that the kernel has the console. */
void log_start(const struct log_device *device);

void log_begin(void);
bool log_try_begin(void); /* false: try again soon */
void log_printf(const char *format, ...) PRINTF_LIKE(1);
void log_vprintf(const char *format, va_list arguments);
void log_write(const char *text, size_t length);
void log_end(void);

/* All of that for one line, given without its line end. This one may be called unmasked too. */
void log_line(const char *format, ...) PRINTF_LIKE(1);

/* For the last words of the machine. It takes the place of log_begin(). */
bool log_seize(void);

/* As snprintf, without floating point. */
int log_format(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);
int log_vformat(char *buffer, size_t size, const char *format, va_list arguments);
