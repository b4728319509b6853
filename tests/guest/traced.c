/* Programs whose traces tests/test_trace.py reads. */
#include "check.h"

#include <unistd.h>

static struct chan *channel;

static void work_for(int64_t duration)
{
	for (int64_t end = time_now() + duration; time_now() < end;)
		for (volatile int i = 0; i < 200; i++) /* reading the clock is slow in QEMU */
			;
}

static void receive(UNUSED void *arg)
{
	chan_recv(channel, NULL);
}

static void send(UNUSED void *arg)
{
	chan_send(channel, NULL);
}

CASE(story)
{
	struct timer timer;

	channel = chan_make(0, 0);
	go_with((struct g_options){.name = "</script>\n\"\xff\036 longer than eight", .nice = -3},
		receive, NULL);
	timer_init(&timer, send, NULL);
	timer_start(&timer, time_now() + MILLISECOND);
	g_sleep(2 * MILLISECOND);
}

static void sleep_work_and_yield(void *index)
{
	for (long i = 0; i < 150; i++) {
		g_sleep(((long)index * 37 + i * 11) % 200 * MICROSECOND);
		work_for(m_id() * MICROSECOND);
		g_yield();
	}
}

CASE(often_idle)
{
	run_gs(4, sleep_work_and_yield);
}

static atomic_bool has_begun;

static void nap_until_stopped(UNUSED void *arg)
{
	for (has_begun = true; !stop;)
		m_nap();
}

CASE(stop_beside_a_running_g)
{
	go(nap_until_stopped, NULL);
	while (!has_begun)
		m_nap();
	world_stop();
	world_start();
}

static uint64_t order_hash;
static struct waitgroup finished;

static void note_turn(void)
{
	order_hash = order_hash * 1000003 + g_id();
}

static void mingle(void *index)
{
	for (long i = 0; i < 6; i++) {
		note_turn();
		for (long yields = ((long)index + i) % 3; yields > 0; yields--)
			g_yield();
		((long)index % 2 ? send : receive)(NULL);
	}
	waitgroup_done(&finished);
}

static void wake_with_the_others(void *time)
{
	g_sleep_until((int64_t)time);
	note_turn();
	waitgroup_done(&finished);
}

/* Nothing in it depends on how long a switch takes, given a long slice. */
CASE(show_order)
{
	channel = chan_make(0, 0);
	for (int count = 2; count < 400; count *= 13) { /* the last overflow the ring */
		waitgroup_add(&finished, count);
		start_gs(count, mingle);
		waitgroup_wait(&finished);
	}
	waitgroup_add(&finished, 5);
	for (int64_t i = 0, time = time_now() + MILLISECOND; i < 5; i++)
		go(wake_with_the_others, (void *)time);
	waitgroup_wait(&finished);
	printf("order %lx\n", order_hash);
}

static void yield_often(UNUSED void *arg)
{
	for (int i = 0; i < 3000; i++)
		g_yield();
}

CASE(long_run_then_panic)
{
	run_gs(2, yield_often);
	printf("in mid-line");
	fflush(stdout);
	abort();
}

/* Reads some of its input, and then every P is stuck. */
CASE(stuck)
{
	static char input[20000];
	size_t size = fread(input, 1, sizeof(input), stdin), sum = 0;

	for (size_t i = 0; i < size; i++)
		sum += input[i];
	printf("read %zu with sum %zu\n", size, sum);
	start_gs(gomaxprocs(0) - 1, spin);
	spin(NULL);
}

CASE(show_unfinished_line)
{
	printf("no line end");
	exit(3);
}
