#include "labs/primitive/futex.h"
#include "labs/primitive/tests/hold.h"

#include <limits.h>

#define MANY 300

static atomic_int words[MANY];
static struct waiter {
	atomic_int *word;
	uint64_t id;
	bool is_awake;
} waiters[MANY];
static atomic_int awake;

static int checked_wait(atomic_int *word, int expected)
{
	int result = futex_wait(word, expected);

	EXPECT(!hart_is_masked(), "futex_wait() returned without hart_unmask()");
	return result;
}

static int checked_wake(atomic_int *word, int most)
{
	int count = futex_wake(word, most);

	EXPECT(!hart_is_masked(), "futex_wake() returned without hart_unmask()");
	return count;
}

/* As any later call would, it overwrites what futex_wait() left on the stack. */
static NOINLINE void use_stack(void)
{
	volatile uintptr_t junk[128];

	for (size_t i = 0; i < ARRAY_SIZE(junk); i++)
		junk[i] = 8;
}

static void wait_once(void *arg)
{
	struct waiter *waiter = arg;

	waiter->id = g_id();

	int result = checked_wait(waiter->word, 0);

	use_stack();
	EXPECT(result == 0, "futex_wait() returned %d, though the word was as expected", result);
	waiter->is_awake = true;
	awake++;
}

static void start_waiter(int number, atomic_int *word)
{
	waiters[number] = (struct waiter){.word = word};
	start("waiter", wait_once, &waiters[number]);
	settle();
	EXPECT(!waiters[number].is_awake, "futex_wait() returned, and nobody had woken it");
}

static void expect_to_wake(atomic_int *word, int most, int expected)
{
	int before = awake, count = checked_wake(word, most);

	EXPECT(count == expected, "futex_wake(word, %d) returned %d, and should wake %d", most,
	       count, expected);
	settle();
	EXPECT(awake - before == count, "futex_wake() returned %d, but %d Gs woke", count,
	       awake - before);
}

TEST(changed_word, "A wait returns -EAGAIN if the word differs, and leaves nothing behind")
{
	for (int round = 0; round < 2; round++) {
		int result = checked_wait(&words[0], 7);

		EXPECT(result == -EAGAIN, "futex_wait() returned %d", result);
		expect_to_wake(&words[0], 1, 0);
	}
}

TEST(wait_and_wake, "A waiter parks, and does not run again until it is woken", .points = 2,
     .options = "accounting=1")
{
	expect_to_wake(&words[0], 1, 0); /* a wake-up that finds nobody is not kept */
	start_waiter(0, &words[0]);

	uint64_t before = switches_of(waiters[0].id);

	g_sleep(20 * MILLISECOND);
	EXPECT(switches_of(waiters[0].id) == before, "the waiter polls: it ran %lu times in 20 ms",
	       switches_of(waiters[0].id) - before);
	expect_to_wake(&words[0], 1, 1);
}

TEST(oldest_first, "A wake-up chooses the longest waiters, and no more than it is asked for",
     .points = 2)
{
	for (int round = 0; round < 2; round++) { /* the second finds a queue that has been used */
		for (int number = 0; number < 5; number++)
			start_waiter(number, &words[0]);
		expect_to_wake(&words[0], 0, 0);
		expect_to_wake(&words[0], 1, 1);
		EXPECT(waiters[0].is_awake, "wrong order: the first waiter was not woken first");
		expect_to_wake(&words[0], 2, 2);
		EXPECT(waiters[1].is_awake && waiters[2].is_awake,
		       "wrong order: the second and third waiters were not woken next");
		expect_to_wake(&words[0], INT_MAX, 2);
	}
}

TEST(many_words, "A wake-up on one word leaves the waiters of all others queued", .points = 2,
     .limit_ms = 5000)
{
	for (int number = 0; number < MANY; number++)
		start_waiter(number, &words[number]);
	/* From the back, the middle and the front of any queue, which is then joined again. */
	for (int i = 0; i < 2 * MANY; i++) {
		int number = MANY - 1 - i * 7 % MANY;

		expect_to_wake(&words[number], i % 2 ? INT_MAX : 1, 1);
		EXPECT(waiters[number].is_awake, "it woke a G that waits on another word");
		if (i < MANY)
			start_waiter(number, &words[number]);
	}
}

static atomic_int woken; /* as futex_wake() counts them */

static void reset(void)
{
	words[0] = awake = woken = 0;
}

static void wait_for_change(void)
{
	checked_wait(&words[0], 0);
	awake++;
}

static void change_and_wake(void)
{
	words[0] = 1;
	checked_wake(&words[0], 1);
}

static void expect_no_sleeper(void)
{
	EXPECT(awake, "lost wake-up: the word changed and futex_wake() ran, but the waiter sleeps");
}

TEST(wake_during_wait, "Another hart may change the word and wake, at any point of a wait",
     .points = 3, .harts = 2)
{
	race_at_each_probe(
		(struct race){reset, wait_for_change, change_and_wake, expect_no_sleeper});
}

static void start_three(void)
{
	reset();
	for (int number = 0; number < 3; number++)
		start_waiter(number, &words[0]);
}

static void wake_two(void)
{
	woken += checked_wake(&words[0], 2);
}

static void expect_three_awake(void)
{
	EXPECT(woken == 3 && awake == 3, "of 3 waiters, %d woke and futex_wake() counted %d", awake,
	       woken);
}

TEST(two_wakers, "Two harts may wake at once, and no G is readied twice", .harts = 2)
{
	race_at_each_probe((struct race){start_three, wake_two, wake_two, expect_three_awake});
}

static void wake_all(void)
{
	woken += checked_wake(&words[0], INT_MAX);
}

TEST(waiter_runs_first, "A readied G may run at once, and reuse its stack while the waker goes on",
     .harts = 2)
{
	race_at_each_probe((struct race){start_three, wake_all, settle, expect_three_awake});
}

enum {
	FREE,
	HELD,
	WANTED
};

static struct waitgroup finished;

static void count_under_lock(void *counter)
{
	for (int i = 0; i < 50; i++) {
		if (!atomic_compare_exchange_strong(&words[0], &(int){FREE}, HELD))
			while (atomic_exchange(&words[0], WANTED) != FREE)
				checked_wait(&words[0], WANTED);

		int seen = *(int *)counter;

		g_sleep(10 * MICROSECOND);
		*(int *)counter = seen + 1;
		if (atomic_exchange(&words[0], FREE) == WANTED)
			woken += checked_wake(&words[0], 1);
	}
	waitgroup_done(&finished);
}

TEST(a_mutex, "A mutex that is built on the futex works on four harts", .harts = 4)
{
	int counter = 0;

	waitgroup_add(&finished, 8);
	for (int i = 0; i < 8; i++)
		start("counter", count_under_lock, &counter);
	waitgroup_wait(&finished);
	EXPECT(counter == 8 * 50, "the counter is %d, and should be %d", counter, 8 * 50);
	EXPECT(woken, "no G was ever woken, so the waiters must have polled");
}
