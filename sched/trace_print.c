#include "sched/trace_print.h"
#include "sched/trace_buffer.h"

#include <string.h>

#define LINE_BYTES 720 /* before the record that fills it, and before base64 */
#define MAX_TEXT 200
#define ADLER_MODULUS 65521

enum line_type {
	LINE_HEADER,
	LINE_RECORDS,
	LINE_FINISH
};

/* The fields that a record leaves out when the last one of its kind had the same. */
enum {
	FIELD_G,
	FIELD_OTHER,
	FIELD_CAUSE,
	FIELD_PLACE,
	FIELD_M,
	FIELD_VALUE,
	FIELDS
};

#define KIND_BITS 5

/* Each line can be read without the others, so that a garbled one costs only its own records. */
static struct {
	uint8_t bytes[LINE_BYTES + 128]; /* a record takes 72 at most, and the checksum 4 */
	size_t length;
	uint64_t last[TRACE_KINDS][FIELDS];
} line;

/* Seven bits a byte, the lowest first. */
static void put(uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		line.bytes[line.length++] = number | 0x80;
	line.bytes[line.length++] = number;
}

/* With the sign in the lowest bit, so that a small difference is short either way. */
static void put_difference(uint64_t difference)
{
	put(difference << 1 ^ -(difference >> 63));
}

static void put_text(const char *text)
{
	size_t length = strnlen(text, MAX_TEXT);

	put(length);
	for (size_t i = 0; i < length; i++)
		put((uint8_t)text[i]);
}

static void begin_line(enum line_type type)
{
	memset(line.last, 0, sizeof(line.last));
	put(type);
}

static void put_adler32(void)
{
	uint64_t sum = 1, sum_of_sums = 0;

	for (size_t i = 0; i < line.length; i++)
		sum_of_sums += sum += line.bytes[i];

	uint32_t checksum = sum_of_sums % ADLER_MODULUS << 16 | sum % ADLER_MODULUS;

	for (int shift = 24; shift >= 0; shift -= 8)
		line.bytes[line.length++] = checksum >> shift;
}

static void end_line(void)
{
	static const char base64[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	static char text[sizeof(line.bytes) * 4 / 3 + 1];
	size_t length = 0;
	unsigned bits = 0, count = 0;

	put_adler32();
	for (size_t i = 0; i < line.length; i++)
		for (bits = bits << 8 | line.bytes[i], count += 8; count >= 6;)
			text[length++] = base64[bits >> (count -= 6) & 63];
	if (count)
		text[length++] = base64[bits << (6 - count) & 63];
	log_printf("~hartgo%d ", TRACE_VERSION);
	log_write(text, length);
	log_write("~\n", 2);
	line.length = 0;
}

static void print_header(void)
{
	const struct policy *policy = sched.options.policy;

	begin_line(LINE_HEADER);
	put(hart_count);
	put(sched.options.preempt);
	put(sched.options.slice);
	put(sched.options.seed);
	put_text(policy ? policy->name : "go");
	end_line();
}

static void put_record(const struct trace_record *record, int m_id, int64_t time_passed)
{
	uint64_t fields[FIELDS] = {[FIELD_G] = record->g,
				   [FIELD_OTHER] = record->other,
				   [FIELD_CAUSE] = record->cause,
				   [FIELD_PLACE] = record->place,
				   [FIELD_M] = m_id,
				   [FIELD_VALUE] = record->value};
	uint64_t *last = line.last[record->kind], changed = 0;

	for (int i = 0; i < FIELDS; i++)
		changed |= (uint64_t)(fields[i] != last[i]) << i;
	put(changed << KIND_BITS | record->kind);
	put(time_passed);
	for (int i = 0; i < FIELDS; i++) {
		if (changed & BIT(i))
			put_difference(fields[i] - last[i]);
		last[i] = fields[i];
	}
}

/* Returns the number that follows the last one's. */
static uint64_t print_records(int64_t origin)
{
	uint64_t next_number = 0;
	int64_t time = 0;
	int m_id;

	for (const struct trace_record *record; (record = trace_buffer_next(&m_id));) {
		uint64_t skipped = record->number - next_number;
		/* A hart can be held up between taking a number and reading the clock. */
		int64_t time_passed = MAX(record->time - origin - time, 0);

		if (line.length && (skipped || line.length >= LINE_BYTES))
			end_line();
		if (!line.length) {
			begin_line(LINE_RECORDS);
			put(record->number);
			put(skipped);
			put(time);
		}
		put_record(record, m_id, time_passed);
		next_number = record->number + 1;
		time += time_passed;
	}
	if (line.length)
		end_line();
	return next_number;
}

void trace_print(int64_t origin, enum machine_ending ending, const char *panic)
{
	uint64_t count = trace_buffer_close();
	int64_t end = time_now() - origin;

	log_printf("\036hartgo trace\n");
	print_header();

	uint64_t unprinted = count - print_records(origin);

	begin_line(LINE_FINISH);
	put(count);
	put(unprinted);
	put(end);
	put(this_hart()->id);
	put(ending);
	put_text(panic);
	end_line();
}
