#include "kernel/log.h"
#include "kernel/hart.h"

#include <stdio.h>
#include <string.h>

#define MAX_PIECE 256 /* of what one call prints */

/* Tells the runner that the firmware has had its say. */
static const char start_mark[] = "\036hartgo\n";

static const struct log_device *device;

static void write_by_firmware(const char *text, size_t length)
{
	/* OpenSBI adds the CR before each LF itself. */
	for (size_t i = 0; i < length; i++)
		arch_firmware_putchar(text[i]);
}

void log_write(const char *text, size_t length)
{
	(device ? device->write : write_by_firmware)(text, length);
}

void log_start(const struct log_device *console)
{
	device = console;
	log_begin();
	log_write(start_mark, strlen(start_mark));
	log_end();
}

void log_begin(void)
{
	device->begin(true);
}

bool log_try_begin(void)
{
	return device->begin(false);
}

void log_end(void)
{
	device->end();
}

bool log_seize(void)
{
	if (device)
		return device->seize();
	log_write(start_mark, strlen(start_mark));
	return false;
}

/* Formatting into a string takes no lock, and with the global state it needs no G. */
int log_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
	return _vsniprintf_r(_GLOBAL_REENT, buffer, size, format, arguments);
}

int log_format(char *buffer, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int length = log_vformat(buffer, size, format, arguments);

	va_end(arguments);
	return length;
}

void log_vprintf(const char *format, va_list arguments)
{
	char text[MAX_PIECE];

	log_vformat(text, sizeof(text), format, arguments);
	log_write(text, strlen(text));
}

void log_printf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_vprintf(format, arguments);
	va_end(arguments);
}

void log_line(const char *format, ...)
{
	bool was_masked = hart_save_mask();
	va_list arguments;

	va_start(arguments, format);
	log_begin();
	log_vprintf(format, arguments);
	log_write("\n", 1);
	log_end();
	va_end(arguments);
	hart_restore_mask(was_masked);
}
