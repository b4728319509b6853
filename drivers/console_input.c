/* Reading from the console, and its special keys. */
#include "drivers/console.h"
#include "drivers/console_port.h"
#include "sched/trace.h"
#include "sched/woken.h"

#include <string.h>

#define STOP_KEY 0x03	 /* Ctrl-C stops the machine if there is a trace, which is then printed */
#define END_OF_FILE 0x04 /* Ctrl-D ends the input once, and twice for good */
#define DUMP_KEY 0x14	 /* Ctrl-T */
#define QUOTE 0x16	 /* Ctrl-V makes the next byte data */

/* The runner passes no input on before one of these marks, which terminals do not show. */
#define WANTS_LINES "\036\033_hartgo input\033\\"
#define WANTS_KEYS "\036\033_hartgo keys\033\\"

/* With a trace, the runner sends only what the buffer has room for, so that the stop key gets in.
 */
#define HAS_ROOM "\036\033_hartgo room\033\\"
#define ROOM_PER_MARK (RING_SIZE / 4)

bool console_has_dump_key = true;

static bool has_asked;
static void (*input_watcher)(bool can_read);

/* The lock is held for these five. */

static void send_mark(const char *mark)
{
	bool was_in_mid_line = console.in_mid_line;

	queue_all(mark, strlen(mark));
	send_some();
	console.in_mid_line = was_in_mid_line;
}

static bool ask_for_input(const char *mark)
{
	if (has_asked)
		return false;
	has_asked = true;
	send_mark(mark);
	return true;
}

static void report_room(void)
{
	static size_t reported;

	for (; is_tracing() && console.input.head - reported >= ROOM_PER_MARK;
	     reported += ROOM_PER_MARK)
		send_mark(HAS_ROOM);
}

static void report_input(void)
{
	if (input_watcher) /* a quote alone is not yet a byte */
		input_watcher(ring_length(&console.input) >
			      (ring_peek(&console.input, 0) == QUOTE));
}

/* The dump key is taken out here, as a stuck program would never read as far as it. */
bool receive_some(void)
{
	static bool is_quoted;
	bool wants_dump = false;

	for (int i = 0; i < PORTION && ring_length(&console.input) < RING_SIZE; i++) {
		int byte = console.uart.driver->receive(&console.uart);

		if (byte < 0)
			break;
		if (byte == STOP_KEY && !is_quoted && is_tracing())
			machine_stop_by_key();
		if (byte == DUMP_KEY && !is_quoted && console_has_dump_key)
			wants_dump = true;
		else
			ring_put(&console.input, byte);
		is_quoted = byte == QUOTE && !is_quoted;
	}
	report_input();
	return wants_dump;
}

bool console_ask_for_keys(void)
{
	hart_mask();
	lock_console();

	bool is_first = ask_for_input(WANTS_KEYS);

	unlock_console();
	hart_unmask();
	return is_first;
}

/* Stops before an end of file, and sets *ended if that is the first thing there. */
static size_t read_portion(uint8_t *bytes, size_t size, bool *ended)
{
	static int ends_in_a_row;
	size_t done = 0;

	hart_mask();
	lock_console();
	ask_for_input(WANTS_LINES);
	while (done < MIN(size, (size_t)4 * PORTION) && ring_length(&console.input)) {
		size_t quoted = ring_peek(&console.input, 0) == QUOTE;

		if (ring_peek(&console.input, 0) == END_OF_FILE ||
		    ring_length(&console.input) == quoted)
			break;
		bytes[done++] = ring_peek(&console.input, quoted);
		console.input.head += 1 + quoted;
		ends_in_a_row = 0;
	}
	*ended =
		!done && ring_length(&console.input) && ring_peek(&console.input, 0) == END_OF_FILE;
	if (*ended && (++ends_in_a_row < 2 || ring_length(&console.input) > 1))
		console.input.head++;
	report_room();
	report_input();
	unlock_console();
	deliver_woken(this_m());
	hart_unmask();
	return done;
}

size_t console_read(void *data, size_t size)
{
	static struct mutex reading;
	bool ended = !size;
	size_t done = 0;

	mutex_lock(&reading);
	while (!ended && !(done = read_portion(data, size, &ended)) && !ended)
		poll_wait(&console.has_input, FOREVER);
	mutex_unlock(&reading);
	return done;
}

void console_watch_input(void (*report)(bool can_read))
{
	hart_mask();
	lock_console();
	ask_for_input(WANTS_LINES);
	input_watcher = report;
	report_input();
	unlock_console();
	deliver_woken(this_m());
	hart_unmask();
}
