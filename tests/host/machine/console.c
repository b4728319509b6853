/* The log and panics, on standard output. */
#include "host.h"

#include <stdio.h>
#include <unistd.h>

#define PRINT(format)                                                                              \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vprintf(format, arguments);                                                        \
		va_end(arguments);                                                                 \
	} while (0)

void (*panic_describe_g)(void);
void (*machine_last_words)(enum machine_ending ending, const char *panic);

static spinlock_t console_lock;

void log_begin(void)
{
	spin_lock(&console_lock);
}

bool log_try_begin(void)
{
	return spin_try_lock(&console_lock);
}

void log_end(void)
{
	spin_unlock(&console_lock);
}

void log_printf(const char *format, ...)
{
	PRINT(format);
}

void log_write(const char *text, size_t length)
{
	fwrite(text, 1, length, stdout);
}

int log_format(char *buffer, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int length = vsnprintf(buffer, size, format, arguments);

	va_end(arguments);
	return length;
}

void machine_stop(int status)
{
	if (status != PANIC_STATUS)
		log_begin(); /* lets a trace finish */
	if (machine_last_words)
		machine_last_words(status == PANIC_STATUS ? ENDED_BY_PANIC : ENDED_BY_EXIT, "");
	fflush(stdout);
	_exit(status);
}

void panic_begin(const char *format, ...)
{
	printf("panic: ");
	PRINT(format);
	printf("\n");
}

void panic(const char *format, ...)
{
	printf("panic: ");
	PRINT(format);
	printf("\n");
	machine_stop(PANIC_STATUS);
}

void fatal(const char *format, ...) __attribute__((alias("panic"), cold));

void backtrace_print(struct frame at)
{
	(void)at;
}
