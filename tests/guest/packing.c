/* More Gs than there are pages. These run in 32M, where 7,000 stacks fit unpacked. */
#include "check.h"

#include <hartgo/gc.h>
#include <pthread.h>

#define CROWD 12000
#define CASE_BY_NAME CASE /* left out when all cases are run */

static struct waitgroup parked;
static struct chan *gate, *second_gate;
static atomic_long woken;

/* Words on a stack that differ from G to G, and from place to place. */
struct mark {
	volatile uintptr_t words[5];
};

static void set_mark(struct mark *mark)
{
	for (size_t i = 0; i < COUNT_OF(mark->words); i++)
		mark->words[i] = (uintptr_t)&mark->words[i] * g_id();
}

static void check_mark(const struct mark *mark)
{
	for (size_t i = 0; i < COUNT_OF(mark->words); i++)
		CHECK(mark->words[i] == (uintptr_t)&mark->words[i] * g_id());
}

static void (*way_to_wait)(long number);

static void wait_with_mark(void *number)
{
	struct mark mark;

	set_mark(&mark);
	waitgroup_done(&parked);
	way_to_wait((long)number);
	check_mark(&mark);
	woken++;
}

static void park_crowd(long count, void (*wait)(long number))
{
	gate = chan_make(sizeof(long), 0);
	second_gate = chan_make(sizeof(long), 0);
	way_to_wait = wait;
	woken = 0;
	waitgroup_add(&parked, (int)count);
	start_gs(count, wait_with_mark);
	waitgroup_wait(&parked);
}

static void join_crowd(long count)
{
	join_all();
	CHECK_EQUAL(woken, count);
	chan_free(gate);
	chan_free(second_gate);
}

static void wait_at_gate(UNUSED long number)
{
	long value = 1;

	CHECK(!chan_recv(gate, &value) && !value);
}

CASE(nothing_is_packed_while_memory_is_plentiful)
{
	uint64_t packs = memory_stats().packs;

	park_crowd(5000, wait_at_gate);
	CHECK_EQUAL(memory_stats().packs, packs);
	chan_close(gate);
	join_crowd(5000);
}

CASE(woken_by_a_close)
{
	size_t before = memory_stats().used;

	park_crowd(CROWD, wait_at_gate);
	CHECK_RANGE(memory_stats().used - before, 0, CROWD * 900);
	chan_close(gate);
	join_crowd(CROWD);
	CHECK_RANGE(memory_stats().used, 0, before + 64 * KIB);
}

static void receive_twice(UNUSED long number)
{
	long first, second;

	CHECK(chan_recv(gate, &first) && chan_recv(second_gate, &second));
	CHECK(first > 0 && second < 0);
}

CASE(woken_one_by_one_and_parked_again)
{
	park_crowd(CROWD, receive_twice);
	for (long i = 1; i <= CROWD; i++)
		chan_send(gate, &i);
	for (long i = -CROWD; i < 0; i++)
		chan_send(second_gate, &i);
	join_crowd(CROWD);
}

static void sleep_twice_together(UNUSED long number)
{
	chan_recv(gate, NULL);
	for (int i = 0; i < 2; i++)
		g_sleep_until((time_now() / (100 * MILLISECOND) + 1) * 100 * MILLISECOND);
}

CASE(woken_by_their_timers)
{
	park_crowd(CROWD, sleep_twice_together);
	chan_close(gate);
	join_crowd(CROWD);
}

static void select_both_gates(UNUSED long number)
{
	struct select_case choices[] = {case_recv(gate, NULL, NULL),
					case_recv(second_gate, NULL, NULL)};

	CHECK_RANGE(chan_select(choices, 2, FOREVER), 0, 1);
}

/* The second close meets the waiters that lost, on every stack, masked and under one lock. */
CASE(every_stack_is_touched_under_a_lock)
{
	park_crowd(CROWD, select_both_gates);
	world_stop();
	chan_close(gate);
	chan_close(second_gate);
	world_start();
	join_crowd(CROWD);
}

static void wait_for_own_timer(UNUSED long number)
{
	struct waitgroup fired = {0};
	struct timer timer;

	chan_recv(gate, NULL); /* the timers' Gs may fill the memory, and then go() would fail */
	waitgroup_add(&fired, 1);
	timer_init(&timer, (void (*)(void *))waitgroup_done, &fired);
	timer_start(&timer, (time_now() / (300 * MILLISECOND) + 1) * 300 * MILLISECOND);
	waitgroup_wait(&fired);
}

CASE(timers_and_wait_groups_on_stacks)
{
	park_crowd(CROWD, wait_for_own_timer);
	chan_close(gate);
	join_crowd(CROWD);
}

static void touch_all_stacks(void *marks)
{
	for (int round = 0; round < 2; round++)
		for (long i = 0; i < CROWD; i++)
			CHECK(((struct mark **)marks)[i]->words[0]);
}

static struct mark *marks[CROWD];

static void lend_mark(long number)
{
	struct mark mark;

	set_mark(&mark);
	marks[number] = &mark;
	wait_at_gate(number);
}

/* The toucher takes each page as soon as it is free, but all can be packed again. Counted. */
CASE_BY_NAME(malloc_outlasts_a_burst_of_touches)
{
	park_crowd(CROWD, lend_mark);
	for (long i = 0; i < CROWD; i++)
		while (!marks[i])
			g_yield();
	touch_all_stacks(marks);
	go_with((struct g_options){.realtime = true, .start = time_now() + 50 * MICROSECOND},
		touch_all_stacks, marks);

	void *volatile block = malloc(15 * MIB);

	CHECK(block);
	free(block);
	chan_close(gate);
	join_crowd(CROWD);
}

static void use_up_the_slice(UNUSED void *arg)
{
	for (int64_t end = time_now() + 2 * MILLISECOND; time_now() < end;)
		;
}

/*
 * The Gs hold most of the memory as promises, and start when malloc is preempted: in some round,
 * just as it has found nothing to pack. Counted, in 8M, with slice=1ms.
 */
CASE_BY_NAME(malloc_is_preempted_at_any_point_of_its_lap)
{
	for (int64_t delay = 1; delay < 200 * MICROSECOND; delay += 4 * MICROSECOND) {
		park_crowd(0, wait_at_gate);
		waitgroup_add(&parked, 600);
		g_sleep(MILLISECOND);
		start_gs(600, wait_with_mark);
		go_with((struct g_options){.realtime = true, .start = time_now() + delay},
			use_up_the_slice, NULL);

		void *volatile block = malloc(3 * MIB);

		CHECK(block);
		free(block);
		chan_close(gate);
		join_crowd(600);
	}
}

static void wait_amid_strtok(long number)
{
	char text[24];

	snprintf(text, sizeof(text), "first %ld", number);
	strtok(text, " ");
	errno = (int)number;
	wait_at_gate(number);
	CHECK_EQUAL(errno, number);
	CHECK_EQUAL(atol(strtok(NULL, " ")), number);
}

CASE(libc_state_is_kept)
{
	park_crowd(CROWD, wait_amid_strtok);
	chan_close(gate);
	join_crowd(CROWD);
}

static OPAQUE void go_deep(size_t size)
{
	volatile char frame[size];

	for (size_t offset = 0; offset < sizeof(frame); offset += KIB)
		frame[offset] = 1;
}

static void wait_between_dives(long number)
{
	go_deep(60 * KIB);
	wait_at_gate(number);
	go_deep(60 * KIB);
}

CASE(pages_below_the_stack_pointer_are_freed)
{
	park_crowd(2000, wait_between_dives); /* 120 MiB in all */
	chan_close(gate);
	join_crowd(2000);
}

/* From none to two pages are in use, and every offset in a page has its turn. */
static void wait_at_some_depth(long number)
{
	size_t words = 1 + number % 1024;
	volatile uintptr_t frame[words];

	for (size_t i = 0; i < words; i++)
		frame[i] = number ^ i;
	wait_at_gate(number);
	for (size_t i = 0; i < words; i++)
		CHECK(frame[i] == (number ^ i));
}

static void run_out_of_memory(void)
{
	void *volatile block = malloc(memory_stats().total);

	CHECK(!block);
}

CASE(stacks_of_any_depth)
{
	uint64_t packs = memory_stats().packs;

	park_crowd(2048, wait_at_some_depth);
	run_out_of_memory();
	CHECK_RANGE(memory_stats().packs - packs, 900, 2100);
	chan_close(gate);
	join_crowd(2048);
}

CASE(allocations_pack_before_they_fail)
{
	static void *blocks[20000];

	for (size_t size = 900; size < 20 * MIB; size *= 140) {
		park_crowd(6000, wait_at_gate);
		for (size_t i = 0; i < 17 * MIB / size; i++)
			CHECK(blocks[i] = malloc(size));
		for (size_t i = 0; i < 17 * MIB / size; i++)
			free(blocks[i]);
		chan_close(gate);
		join_crowd(6000);
	}
}

static void *wait_as_thread(void *number)
{
	wait_with_mark(number);
	return number;
}

CASE(threads_are_packed)
{
	static pthread_t threads[8000];
	pthread_attr_t small;
	void *result;

	park_crowd(0, wait_at_gate);
	waitgroup_add(&parked, COUNT_OF(threads));
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 32 * KIB);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		CHECK_EQUAL(pthread_create(&threads[i], i % 100 ? &small : NULL, wait_as_thread,
					   (void *)i),
			    0);
	chan_close(gate);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		CHECK(!pthread_join(threads[i], &result) && result == (void *)i);
	join_crowd(COUNT_OF(threads));
}

static struct waitgroup holding;

static void wait_holding_object(long number)
{
	long *volatile object = gc_alloc(sizeof(*object));

	*object = number;
	waitgroup_done(&holding);
	wait_at_gate(number);
	CHECK_EQUAL(*object, number);
}

CASE(collector_reads_the_packed_copies)
{
	waitgroup_add(&holding, CROWD);
	park_crowd(CROWD, wait_holding_object);
	waitgroup_wait(&holding);

	uint64_t packs = memory_stats().packs;

	gc_collect();
	CHECK_RANGE(gc_stats().live_objects, CROWD, CROWD + 100);
	CHECK_RANGE(memory_stats().packs - packs, 0, 100);
	chan_close(gate);
	join_crowd(CROWD);
}

static int64_t worst_lateness;

static void tick(UNUSED void *arg)
{
	for (int64_t due = time_now(); !stop;) {
		g_sleep_until(due += 50 * MICROSECOND);
		if (time_now() - due > worst_lateness)
			worst_lateness = time_now() - due;
	}
}

static void sleep_apart(long number)
{
	chan_recv(gate, NULL);
	g_sleep(number * 5 * MICROSECOND);
}

/* On one counted hart. */
CASE_BY_NAME(realtime_g_is_on_time)
{
	void (*waits[])(long number) = {wait_at_gate, sleep_apart, select_both_gates};

	go_with((struct g_options){.realtime = true}, tick, NULL);
	for (size_t i = 0; i < COUNT_OF(waits); i++) {
		park_crowd(CROWD, waits[i]);
		chan_close(gate);
		while (woken < CROWD)
			g_sleep(MILLISECOND);
		CHECK_RANGE(worst_lateness, 1, 20 * MICROSECOND);
	}
}

static OPAQUE void wait_for_ever(UNUSED long number)
{
	CHECK(chan_recv(gate, NULL));
}

CASE_BY_NAME(deadlock)
{
	park_crowd(3, wait_for_ever);
	run_out_of_memory();
	printf("packed %d\n", (int)memory_stats().packs);
	chan_recv(gate, NULL);
}
