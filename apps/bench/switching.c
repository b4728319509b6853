/* Starting Gs and switching between them. */
#include "bench.h"

static void yield_often(long count)
{
	while (count-- > 0)
		g_yield();
}

static void yield(long operations)
{
	in_parallel(2, yield_often, operations / 2);
}

static void finish(void *group)
{
	waitgroup_done(group);
}

inline void spawn_in_batches(long operations, int batch)
{
	struct waitgroup group = {0};

	for (long round = operations / batch; round > 0; round--) {
		waitgroup_add(&group, batch);
		for (int i = 0; i < batch; i++)
			spawn(finish, &group);
		waitgroup_wait(&group);
	}
}

static void spawn_join(long operations)
{
	spawn_in_batches(operations, 1);
}

static void spawn_batch(long operations)
{
	spawn_in_batches(operations, 1000);
}

struct node {
	struct chan *parent;
	long first, size;
};

static void skynet_node(void *arg)
{
	const struct node *node = arg;
	long sum = node->first;

	if (node->size > 1) {
		struct chan *c = make_chan(10);
		struct node children[10];
		long part;

		for (int i = 0; i < 10; i++) {
			children[i] = (struct node){c, node->first + i * node->size / 10,
						    node->size / 10};
			spawn(skynet_node, &children[i]);
		}
		sum = 0;
		for (int i = 0; i < 10; i++) {
			chan_recv(c, &part);
			sum += part;
		}
		chan_free(c);
	}
	chan_send(node->parent, &sum);
}

static void skynet(const char *name)
{
	const long leaves = 100000, gs = 111111;
	int64_t start = time_now();
	struct node root = {make_chan(1), 0, leaves};
	long sum;

	spawn(skynet_node, &root);
	chan_recv(root.parent, &sum);
	report(name, time_now() - start, gs);
	require(sum == leaves * (leaves - 1) / 2, "the sum of the leaves");
	chan_free(root.parent);
}

static struct waitgroup parked, finished;
static struct chan *gate;

static void wait_at_gate(void *number)
{
	volatile uintptr_t on_stack[] = {(uintptr_t)number, ~(uintptr_t)on_stack};

	waitgroup_done(&parked);
	chan_recv(gate, NULL);
	require(on_stack[0] == (uintptr_t)number && on_stack[1] == ~(uintptr_t)on_stack,
		"a parked G's stack");
	waitgroup_done(&finished);
}

/* Parks a million Gs, or as many as fit. Then each wakes, and checks its stack. */
static void parked_bytes(const char *name)
{
	long count = 0;

	gate = make_chan(0);
	for (; count < 1000000; count++) {
		waitgroup_add(&parked, 1);
		if (go(wait_at_gate, (void *)count)) {
			waitgroup_done(&parked);
			break;
		}
	}
	waitgroup_wait(&parked);

	size_t used = memory_stats().used;

	waitgroup_add(&finished, (int)count);
	chan_close(gate);
	waitgroup_wait(&finished);
	chan_free(gate);
	report(name, (int64_t)used, count);
	report("parked_gs", count, 1);
}

const struct workload switching_workloads[] = {
	{"yield", yield, 200000, NULL},
	{"spawn_join", spawn_join, 100000, NULL},
	{"spawn_batch", spawn_batch, 100000, NULL},
	{"skynet", .run = skynet},
	{"parked_bytes", .run = parked_bytes},
	{0},
};
