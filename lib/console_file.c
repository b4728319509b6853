#include "lib/console_file.h"
#include "drivers/console.h"
#include "lib/readiness.h"

#include <hartgo/serial.h>
#include <sys/stat.h>

int console_use_keys(void)
{
	return console_ask_for_keys() ? 0 : -EBUSY;
}

static ssize_t read_console(struct file *file, void *data, size_t size)
{
	if (size && file_is_nonblocking(file) && !(file_readiness(file) & POLLIN))
		return -EAGAIN;
	return (ssize_t)console_read(data, size);
}

/* The UART always drains, so a write counts as one that does not wait. */
static ssize_t write_console(struct file *file, const void *data, size_t size)
{
	(void)file;
	console_write(data, size);
	return (ssize_t)size;
}

static void keep_console(struct file *file)
{
	(void)file;
}

static void report_input(bool can_read)
{
	file_report_masked(&console_file, READY_TO_WRITE | (can_read ? READY_TO_READ : 0));
}

static void start_reporting(struct file *file)
{
	(void)file;
	console_watch_input(report_input);
}

static const struct file_operations console_operations = {
	.type = S_IFCHR,
	.read = read_console,
	.write = write_console,
	.close = keep_console,
	.free = keep_console,
	.start_reporting = start_reporting,
};

struct file console_file = {
	.operations = &console_operations,
	.references = 3,
	.descriptors = 3,
	.access = O_RDWR,
};
