/* Channels and select. */
#include "bench.h"

struct pipe {
	struct chan *in, *out;
	long number;
};

static void echo(void *arg)
{
	struct pipe pipe = *(struct pipe *)arg;
	long value;

	while (chan_recv(pipe.in, &value))
		chan_send(pipe.out, &value);
	chan_close(pipe.out);
}

void chan_pingpong(long operations)
{
	struct chan *ping = make_chan(0), *pong = make_chan(0);
	struct pipe pipe = {.in = ping, .out = pong};
	long value;

	spawn(echo, &pipe);
	for (long i = 0; i < operations; i++) {
		chan_send(ping, &i);
		chan_recv(pong, &value);
	}
	chan_close(ping);
	chan_recv(pong, &value);
	chan_free(ping);
	chan_free(pong);
}

static void produce(void *arg)
{
	struct pipe pipe = *(struct pipe *)arg;

	for (long i = 0; i < pipe.number; i++)
		chan_send(pipe.out, &i);
}

static void chan_buffered(long operations)
{
	struct chan *c = make_chan(128);
	struct pipe pipe = {.out = c, .number = operations};
	long value = 0;

	spawn(produce, &pipe);
	for (long i = 0; i < operations; i++)
		chan_recv(c, &value);
	require(value == operations - 1, "the last value last");
	chan_free(c);
}

static void select4(long operations)
{
	struct pipe pipes[4];
	struct select_case cases[4];
	long value;

	for (int i = 0; i < 4; i++) {
		pipes[i] = (struct pipe){.out = make_chan(0), .number = operations / 4};
		cases[i] = case_recv(pipes[i].out, &value, NULL);
		spawn(produce, &pipes[i]);
	}
	for (long i = 0; i < operations / 4 * 4; i++)
		chan_select(cases, 4, FOREVER);
	for (int i = 0; i < 4; i++)
		chan_free(pipes[i].out);
}

#define PRIMES 1000
#define LAST_PRIME 7919

static void count_from_two(void *out)
{
	for (long value = 2; value <= LAST_PRIME; value++)
		chan_send(out, &value);
	chan_close(out);
}

static void drop_multiples(void *arg)
{
	struct pipe pipe = *(struct pipe *)arg;
	long value;

	while (chan_recv(pipe.in, &value))
		if (value % pipe.number)
			chan_send(pipe.out, &value);
	chan_free(pipe.in);
	chan_close(pipe.out);
}

static void sieve(const char *name)
{
	static struct pipe filters[PRIMES];
	int64_t start = time_now();
	struct chan *tail = make_chan(0);
	long prime = 0;

	spawn(count_from_two, tail);
	for (int i = 0; i < PRIMES; i++) {
		chan_recv(tail, &prime);
		filters[i] = (struct pipe){.in = tail, .out = make_chan(0), .number = prime};
		tail = filters[i].out;
		spawn(drop_multiples, &filters[i]);
	}
	report(name, time_now() - start, 1);
	require(!chan_recv(tail, NULL) && prime == LAST_PRIME, "the thousandth prime");
	chan_free(tail);
}

const struct workload channel_workloads[] = {
	{"chan_pingpong", chan_pingpong, 100000, NULL},
	{"chan_buffered", chan_buffered, 500000, NULL},
	{"select4", select4, 100000, NULL},
	{"sieve", .run = sieve},
	{0},
};
