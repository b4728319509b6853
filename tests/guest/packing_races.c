/* Touches of stacks that race with the packer. These run with packing=always, on several harts. */
#include "check.h"

#define OWNERS 24
#define TOUCHERS 4
#define PACKS 1500 /* that each case waits for */

/* Naps of all lengths, so that a touch meets a stack in each of its states. */
static void nap(unsigned *seed)
{
	g_sleep(rand_r(seed) % (2 * MICROSECOND << rand_r(seed) % 10));
}

static void run_until_many_packs(void)
{
	for (uint64_t goal = memory_stats().packs + PACKS; memory_stats().packs < goal;)
		g_sleep(2 * MILLISECOND);
	stop = true;
}

static struct shared {
	volatile long counts[TOUCHERS]; /* each has one writer */
	atomic_long total;
	struct mutex lock;
	long locked_total;
} * shares[OWNERS];

static struct waitgroup lending, touching;

static void lend_stack(void *index)
{
	struct shared shared = {0};
	unsigned seed = g_id();
	long sum = 0;

	shares[(long)index] = &shared;
	waitgroup_done(&lending);
	while ((long)index % 2 && !stop) /* half of the owners keep waking too */
		nap(&seed);
	waitgroup_wait(&touching);
	for (int i = 0; i < TOUCHERS; i++)
		sum += shared.counts[i];
	CHECK_EQUAL(shared.total, sum);
	CHECK_EQUAL(shared.locked_total, sum);
}

static void touch_stacks(void *index)
{
	long expected[OWNERS] = {0};
	unsigned seed = g_id();

	while (!stop) {
		int owner = rand_r(&seed) % OWNERS;
		struct shared *shared = shares[owner];

		/* A burst keeps the page in this hart's TLB while another hart freezes it. */
		for (int burst = 1 << rand_r(&seed) % 12; burst; burst--) {
			CHECK_EQUAL(shared->counts[(long)index]++, expected[owner]++);
			shared->total++;
			mutex_lock(&shared->lock);
			shared->locked_total++;
			mutex_unlock(&shared->lock);
		}
		if (rand_r(&seed) % 4 == 0)
			nap(&seed);
	}
	waitgroup_done(&touching);
}

CASE(no_write_is_lost)
{
	waitgroup_add(&lending, OWNERS);
	waitgroup_add(&touching, TOUCHERS);
	start_gs(OWNERS, lend_stack);
	waitgroup_wait(&lending);
	start_gs(TOUCHERS, touch_stacks);
	run_until_many_packs();
}

/* Naps or is preempted at each depth, on the way down and on the way up. */
static OPAQUE void dive(int depth, unsigned *seed)
{
	size_t words = 1 + rand_r(seed) % 200;
	volatile uintptr_t frame[words];
	uintptr_t key = rand_r(seed);

	for (size_t i = 0; i < words; i++)
		frame[i] = key + i;
	if (rand_r(seed) % 8 == 0)
		nap(seed);
	if (depth)
		dive(depth - 1, seed);
	if (rand_r(seed) % 8 == 0)
		nap(seed);
	for (size_t i = 0; i < words; i++)
		CHECK(frame[i] == key + i);
}

static void dive_once(void *done)
{
	unsigned seed = g_id();

	dive(rand_r(&seed) % 24, &seed);
	waitgroup_done(done);
}

/* Stacks are reused and unmapped, and descriptors freed, under the packer's hands. */
static void start_divers(void *index)
{
	while (!stop) {
		struct waitgroup done = {0};

		waitgroup_add(&done, 1);
		CHECK(!go_with((struct g_options){.stack_limit = (long)index % 4 * 64 * KIB},
			       dive_once, &done));
		waitgroup_wait(&done);
	}
}

CASE(gs_grow_shrink_and_end)
{
	start_gs(OWNERS, start_divers);
	run_until_many_packs();
}

static struct chan *lanes[2];
static atomic_long balance;

/* Waiters and values lie on stacks, where partners read and write them under locks. */
static void trade(void *index)
{
	unsigned seed = g_id();

	while (!stop) {
		long sent[3] = {rand_r(&seed), 0, 0}, received[3];
		struct select_case choices[] = {
			case_send(lanes[(long)index % 2], sent),
			case_recv(lanes[1 - (long)index % 2], received, NULL)};

		sent[2] = ~sent[0];

		int chosen = chan_select(choices, 2, time_now() + rand_r(&seed) % MILLISECOND);

		if (chosen == 0)
			balance += sent[0];
		if (chosen == 1) {
			CHECK(received[2] == ~received[0]);
			balance -= received[0];
		}
		nap(&seed);
	}
}

CASE(values_pass_between_packed_stacks)
{
	for (int i = 0; i < 2; i++)
		lanes[i] = chan_make(3 * sizeof(long), 0);
	start_gs(OWNERS, trade);
	run_until_many_packs();
	join_all();
	CHECK_EQUAL(balance, 0);
}
