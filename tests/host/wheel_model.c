/* The timing wheel against a plain list of deadlines, on a clock that the test moves. */
#include "sched/wheel.h"

#include <stdio.h>
#include <stdlib.h>

#define TIMERS 400
#define STEPS 4000
#define TICK 2048

#define check(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

static struct entry {
	struct timer timer;
	bool pending;
	int64_t due;	/* the deadline, or the start if that was later */
	uint64_t order; /* in which they were started */
} entries[TIMERS];

static wheel_t wheel;
static int64_t now;
static uint64_t started, fired;

uint64_t hartgo_clock_scale = BIT(63) + 1; /* a tick is a nanosecond */

uint64_t hart_ticks(void)
{
	return now;
}

void host_stumble(void)
{
}

uintptr_t host_rare_call(void (*function)(void), uintptr_t argument)
{
	((void (*)(wheel_t *))function)((wheel_t *)argument);
	return 0;
}

static _Noreturn void fail(int line, const char *condition)
{
	printf("line %d: %s is false at %ld\n", line, condition, now);
	exit(1);
}

/* Short and long spans are equally likely, up to 2^bits. */
static int64_t random_span(int bits)
{
	return ((uint64_t)random() << 31 | random()) & (BIT(random() % (bits + 1)) - 1);
}

static void stop(struct entry *e)
{
	if (e->pending)
		list_remove(&e->timer.link);
	e->pending = false;
}

static void start(struct entry *e, int64_t deadline)
{
	stop(e);
	*e = (struct entry){{.deadline = deadline}, true, MAX(deadline, now), ++started};
	wheel_file(&wheel, &e->timer, deadline);
}

static void fire(struct entry *e)
{
	check(e->pending && e->timer.deadline <= now);
	stop(e);
	fired++;
	for (struct entry *other = entries; other < entries + TIMERS; other++)
		if (other->pending && other->timer.deadline == e->timer.deadline)
			check(other->order > e->order);
}

/* As timers_fire(). Returns whether it has left work for the next visit. */
static bool visit(void)
{
	wheel_advance(&wheel, now);
	for (int i = 0; i < WHEEL_VISIT_LIMIT && !list_is_empty(&wheel.expired); i++)
		fire(container_of(wheel.expired.next, struct entry, timer.link));
	wheel_plan_visit(&wheel, 0);
	check(wheel.next_visit > now);
	return !list_is_empty(&wheel.expired) || !list_is_empty(&wheel.door.unsorted);
}

static bool every_timer(const struct timer *t)
{
	return t;
}

/* The wheel holds what the model does, and asks for a visit within a tick of the first deadline. */
static void compare(void)
{
	size_t pending = 0;

	for (struct entry *e = entries; e < entries + TIMERS; e++) {
		pending += e->pending;
		check(!e->pending || wheel.next_visit - TICK <= e->due);
	}
	check(wheel_count(&wheel, every_timer, SIZE_MAX) == pending);
}

/* Visits when the wheel asks for it, or late, as a hart that was masked does. */
static void pass_time(int64_t span, bool punctual)
{
	int64_t end = now + span;

	while (wheel.next_visit <= end) {
		now = punctual ? MAX(now, wheel.next_visit) : end;
		while (visit())
			now = wheel.next_visit;
		compare();
		end = MAX(end, now);
	}
	now = end;
}

static int64_t random_deadline(int bits)
{
	switch (random() % 16) {
	case 0:
		return FOREVER - random_span(20);
	case 1:
		return MAX(now - random_span(bits), NO_WAIT);
	case 2:
		return now + random_span(61);
	case 3:
		return entries[random() % TIMERS].timer.deadline;
	default:
		return now + random_span(bits);
	}
}

static void step(int bits)
{
	int64_t deadline = random_deadline(bits);
	int count = random() % 64 ? 1 : 3 * WHEEL_VISIT_LIMIT;

	for (int i = 0; i < count; i++)
		start(&entries[random() % TIMERS], deadline);
	if (random() % 4 == 0)
		stop(&entries[random() % TIMERS]);
	compare();
	if (random() % 4 == 0)
		pass_time(random_span(bits - 2), random() % 4);
}

int main(int argc, char **argv)
{
	check(argc == 2);
	srandom(atoi(argv[1]));
	wheel_init(&wheel);
	now = random_span(56);
	for (int bits = 18; bits <= 50; bits += 8)
		for (int i = 0; i < STEPS / 5; i++)
			step(bits);
	printf("%lu started, %lu fired\n", started, fired);
	return 0;
}
