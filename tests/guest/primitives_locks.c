/* Read-write locks, conditions, once and semaphores. Nothing here depends on the host's speed. */
#include "primitives.h"

#define CROWD 300 /* several of the portions in which Gs are woken */

static struct rwmutex rw;
static struct mutex mutex;
static struct sync_cond cond;
static struct sync_sema sema;
static struct sync_once once;

static char order[CROWD + 1];
static atomic_int noted, finished;

static void note(void *name)
{
	order[noted++] = *(char *)name;
}

static void expect_order(const char *expected)
{
	AWAIT(finished == (int)strlen(expected));
	CHECK(noted == finished && !memcmp(order, expected, noted));
	noted = finished = 0;
}

static void expect_crowd(void)
{
	AWAIT(finished == CROWD);
	noted = finished = 0;
}

static int length_of(struct hartgo_waitq *q)
{
	int length = 0;

	/* A waiter begins with the link to the next. */
	for (void **w = (void **)word_load(&q->first); w; w = word_load(w))
		length++;
	return length;
}

/* Returns once the new G has joined q. Only a look at the private queue can tell. */
static void enqueue(struct hartgo_waitq *q, void (*fn)(void *), char *name)
{
	int before = length_of(q);

	spawn(fn, name);
	while (length_of(q) == before)
		g_yield();
}

static void reader(void *name)
{
	rwmutex_read_lock(&rw);
	note(name);
	rwmutex_read_unlock(&rw);
	finished++;
}

static void writer(void *name)
{
	rwmutex_lock(&rw);
	note(name);
	rwmutex_unlock(&rw);
	finished++;
}

CASE(sides_take_turns)
{
	rwmutex_read_lock(&rw);
	CHECK(rwmutex_read_lock_until(&rw, NO_WAIT) && !rwmutex_lock_until(&rw, NO_WAIT));
	rwmutex_read_unlock(&rw);
	enqueue(&rw.writers, writer, "A");
	CHECK(!rwmutex_read_lock_until(&rw, NO_WAIT));
	CHECK(!rwmutex_read_lock_until(&rw, time_now() + MILLISECOND));
	enqueue(&rw.readers, reader, "r");
	enqueue(&rw.writers, writer, "B");
	enqueue(&rw.readers, reader, "r");
	enqueue(&rw.writers, writer, "C");
	rwmutex_read_unlock(&rw);
	expect_order("ArrBC");

	rwmutex_lock(&rw);
	for (int i = 0; i < CROWD; i++)
		enqueue(&rw.readers, reader, "r");
	rwmutex_unlock(&rw);
	expect_crowd();
	CHECK(rwmutex_lock_until(&rw, NO_WAIT));
	rwmutex_unlock(&rw);
}

static void read_behind_writer(void *name)
{
	while (!noted && !word_load(&rw.writers.first))
		g_yield();
	reader(name);
}

CASE(writer_that_gives_up_admits_readers)
{
	int64_t deadline = time_now() + 20 * MILLISECOND;

	rwmutex_read_lock(&rw);
	spawn(read_behind_writer, "r");
	CHECK(!rwmutex_lock_until(&rw, deadline) && time_now() >= deadline);
	note("r");
	finished++;
	expect_order("rr");
	rwmutex_read_unlock(&rw);
}

static void cond_waiter(void *name)
{
	mutex_lock(&mutex);
	sync_cond_wait(&cond, &mutex);
	note(name);
	mutex_unlock(&mutex);
	finished++;
}

CASE(signals_go_to_the_longest_waiter)
{
	sync_cond_signal(&cond); /* to nobody, and it is not kept */
	mutex_lock(&mutex);
	CHECK(!sync_cond_wait_until(&cond, &mutex, NO_WAIT));
	CHECK(!sync_cond_wait_until(&cond, &mutex, time_now() + MILLISECOND));
	mutex_unlock(&mutex);

	for (char *name = "abc"; *name; name++)
		enqueue(&cond.waiters, cond_waiter, name);
	for (int i = 1; i <= 3; i++) {
		sync_cond_signal(&cond);
		AWAIT(finished >= i);
		g_sleep(MILLISECOND);
		CHECK(finished == i);
	}
	expect_order("abc");

	for (int i = 0; i < CROWD; i++)
		enqueue(&cond.waiters, cond_waiter, "w");
	sync_cond_broadcast(&cond);
	expect_crowd();
}

static void acquirer(void *name)
{
	sync_sema_acquire(&sema);
	note(name);
	finished++;
}

CASE(permits_go_in_order)
{
	CHECK(!sync_sema_acquire_until(&sema, NO_WAIT));
	CHECK(!sync_sema_acquire_until(&sema, time_now() + MILLISECOND));
	for (char *name = "abc"; *name; name++)
		enqueue(&sema.waiters, acquirer, name);
	for (int i = 1; i <= 3; i++) {
		sync_sema_release(&sema, 1);
		CHECK(!sync_sema_acquire_until(&sema, NO_WAIT)); /* no overtaking */
		AWAIT(finished == i);
	}
	expect_order("abc");

	for (int i = 0; i < CROWD; i++)
		enqueue(&sema.waiters, acquirer, "w");
	sync_sema_release(&sema, 0);
	CHECK(sync_sema_permits(&sema) == 0);
	sync_sema_release(&sema, CROWD + 2);
	expect_crowd();
	CHECK(sync_sema_permits(&sema) == 2);
	for (int i = 0; i < 3; i++)
		CHECK(sync_sema_acquire_until(&sema, NO_WAIT) == (i < 2));
}

static void slow_setup(void *name)
{
	note(name);
	sync_sema_acquire(&sema);
	note(name);
}

static void once_caller(void *name)
{
	sync_once_do(&once, slow_setup, name);
	CHECK(noted == 2);
	finished++;
}

CASE(once_holds_the_others_back)
{
	enqueue(&sema.waiters, once_caller, "a");
	spawn(once_caller, "b");
	CHECK(!sync_once_do_until(&once, slow_setup, "c", NO_WAIT));
	CHECK(!sync_once_do_until(&once, slow_setup, "c", time_now() + MILLISECOND));
	CHECK(finished == 0);
	sync_sema_release(&sema, 1);
	expect_order("aa");
	CHECK(sync_once_do_until(&once, slow_setup, "c", NO_WAIT) && noted == 0);
}
