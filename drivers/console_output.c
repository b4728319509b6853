/* Writing to the console: Gs and the kernel's log take turns, a whole line at a time. */
#include "drivers/console.h"
#include "drivers/console_port.h"
#include "sched/world.h"

/* A writer that stops in mid-line holds the kernel's lines back for no longer than this. */
#define LINE_PATIENCE SECOND
#define LOG_WAIT (100 * MICROSECOND)
#define SEIZE_PATIENCE SECOND

static struct mutex writing;
static intptr_t writers;
static bool log_is_waiting, is_seized;
static int64_t last_write;

/* For Gs */

void console_count_writers(int change)
{
	word_add(&writers, change);
}

/* Returns how much it took. *let_log_in says why it stopped, if that is nothing. */
static size_t write_portion(const uint8_t *bytes, size_t size, bool *let_log_in)
{
	size_t done = 0;

	hart_mask();
	lock_console();
	while (!(*let_log_in = log_is_waiting && !console.in_mid_line) &&
	       done < MIN(size, (size_t)PORTION) && queue_byte(bytes[done]))
		done++;
	last_write = time_now();
	send_some();
	unlock_console();
	hart_unmask();
	return done;
}

void console_hold(bool hold)
{
	if (hold)
		mutex_lock(&writing);
	else
		mutex_unlock(&writing);
}

/* A G that has stopped the world holds the console already, and polls, as it may not wait. */
void console_write(const void *data, size_t size)
{
	bool may_wait = !has_stopped_world(this_g());

	if (may_wait)
		mutex_lock(&writing);
	console_count_writers(1);
	for (size_t done = 0; done < size;) {
		bool let_log_in;
		size_t taken =
			write_portion((const uint8_t *)data + done, size - done, &let_log_in);

		if (!taken && may_wait)
			poll_wait(&console.has_room, let_log_in ? time_now() + LOG_WAIT : FOREVER);
		done += taken;
	}
	console_count_writers(-1);
	if (may_wait)
		mutex_unlock(&writing);
}

/* For the kernel's log */

static void send_all(void)
{
	while (ring_length(&console.output) || !console.uart.driver->is_idle(&console.uart))
		send_some();
}

static void write_log(const char *text, size_t length)
{
	queue_all(text, length);
	if (is_seized)
		send_all();
}

static bool begin_log(bool insist)
{
	lock_console();
	log_is_waiting = !insist && console.in_mid_line && word_load(&writers) &&
			 (ring_length(&console.output) || time_now() < last_write + LINE_PATIENCE);
	if (log_is_waiting) {
		unlock_console();
		return false;
	}
	if (console.in_mid_line)
		write_log("\n", 1);
	return true;
}

static void end_log(void)
{
	send_some();
	unlock_console();
}

/* The lock is never given back. Its holder may be this hart, or one that has crashed. */
static bool seize(void)
{
	int64_t deadline = time_now() + SEIZE_PATIENCE;
	size_t sent = word_load(&console.output.head);

	for (unsigned rounds = 0;
	     word_load(&console.lock_holder) != this_hart() && !spin_try_lock(&console.lock);) {
		if (word_load(&console.output.head) != sent ||
		    ring_length(&console.output) > RING_SIZE - 2)
			deadline = time_now() + SEIZE_PATIENCE; /* it is only slow */
		else if (time_now() > deadline)
			break;
		sent = word_load(&console.output.head);
		hart_pause(&rounds);
	}
	is_seized = true;
	return console.in_mid_line;
}

const struct log_device console_log = {begin_log, write_log, end_log, seize};
