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

void log_vprintf(const char *format, va_list arguments)
{
	vprintf(format, arguments);
}

int log_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
	return vsnprintf(buffer, size, format, arguments);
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

/* The host has no backtrace table. */

const char *function_name_at(uintptr_t pc)
{
	(void)pc;
	return NULL;
}

struct frame frame_before_interrupt(struct frame at)
{
	return at;
}

void backtrace_write(struct text *to, struct frame at)
{
	(void)to, (void)at;
}

uint64_t backtrace_hash(struct frame at)
{
	(void)at;
	return 0;
}
