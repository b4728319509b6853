/* Channels with values of many sizes, and selects of many cases. */
#include "width.h"

#define VALUE_BYTES                                                                                \
	"bytes",                                                                                   \
	{                                                                                          \
		0, 24, 256, 4096                                                                   \
	}
#define CASES                                                                                      \
	"cases",                                                                                   \
	{                                                                                          \
		2, 16, 64, 256                                                                     \
	}
#define MANY_GS                                                                                    \
	"Gs",                                                                                      \
	{                                                                                          \
		10, 1000, 10000, 100000                                                            \
	}
#define MOST_CASES 256

static long value[4096 / sizeof(long)];
static struct chan *channels[MOST_CASES];
static struct select_case cases[MOST_CASES];
static long channel_count;
static struct waitgroup partner;

/* A partner receives from the first channel until it is closed. */
static void make_channels(long count, long value_size, size_t capacity)
{
	if (channel_count)
		chan_close(channels[0]);
	waitgroup_wait(&partner);
	while (channel_count)
		chan_free(channels[--channel_count]);
	for (; value_size != NOTHING && channel_count < count; channel_count++) {
		MUST(channels[channel_count] = chan_make(value_size, capacity));
		cases[channel_count] = case_recv(channels[channel_count], value, NULL);
	}
}

static void receive_all(void *unused)
{
	static long own_value[sizeof(value) / sizeof(long)];

	(void)unused;
	while (chan_recv(channels[0], own_value))
		;
	waitgroup_done(&partner);
}

static void start_partner(void (*fn)(void *))
{
	waitgroup_add(&partner, 1);
	MUST(!go(fn, NULL));
}

static void make_buffered(long value_size)
{
	make_channels(1, value_size, 4);
}

static void make_unbuffered(long value_size)
{
	make_channels(1, value_size, 0);
	if (channel_count)
		start_partner(receive_all);
}

static void send_and_receive(long unused)
{
	(void)unused;
	chan_send(channels[0], value);
	chan_recv(channels[0], value);
}

static void send_only(long unused)
{
	(void)unused;
	chan_send(channels[0], value);
}

static void make_and_free(long capacity)
{
	struct chan *c = chan_make(sizeof(long), capacity);

	MUST(c);
	chan_free(c);
}

static void make_cases(long count)
{
	make_channels(count, sizeof(long), 1);
}

static void select_ready(long count)
{
	chan_send(channels[count / 2], value);
	MUST(chan_select(cases, count, FOREVER) == count / 2);
}

static void select_none(long count)
{
	MUST(chan_select(cases, count, NO_WAIT) == -1);
}

static void send_to_last(void *unused)
{
	(void)unused;
	chan_send(channels[channel_count - 1], value);
}

static void select_waiting(long count)
{
	MUST(!go(send_to_last, NULL));
	MUST(chan_select(cases, count, time_now() + SECOND) == count - 1);
}

static void make_token(long gs)
{
	make_cases(gs == NOTHING ? 0 : 2);
	if (channel_count)
		chan_send(channels[0], value);
}

static void pass_token(long unused)
{
	(void)unused;
	chan_recv(channels[0], NULL);
	g_yield();
	chan_send(channels[0], value);
}

static void select_token(long unused)
{
	struct select_case own[] = {cases[0], cases[1]};

	(void)unused;
	chan_select(own, 2, FOREVER);
	g_yield();
	chan_send(channels[0], value);
}

const struct job channel_jobs[] = {
	{"chan_buffered", VALUE_BYTES, per_call, send_and_receive, make_buffered, LINEAR},
	{"chan_unbuffered", VALUE_BYTES, per_call, send_only, make_unbuffered, LINEAR},
	{"chan_make", "values", {0, 100, 10000, 1000000}, per_call, make_and_free, NULL, LINEAR},
	{"chan_crowd", MANY_GS, in_crowd, pass_token, make_token, CONSTANT},
	{"select_ready", CASES, per_call, select_ready, make_cases, LINEAR},
	{"select_none", CASES, per_call, select_none, make_cases, LINEAR},
	{"select_waiting", CASES, per_call, select_waiting, make_cases, LINEAR},
	{"select_crowd", MANY_GS, in_crowd, select_token, make_token, CONSTANT},
	{0},
};
