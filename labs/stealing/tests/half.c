/* runq_steal_half(), on queues that belong to no P and Gs that never run. */
#include "labs/harness/harness.h"
#include "sched/runq.h"
#include "sched/thief.h"

#include <string.h>

static struct runq victim, thief;
static struct g gs[2 * RUNQ_SIZE];
static uint8_t times_taken[ARRAY_SIZE(gs)];
static size_t gs_made, length_at_first, stolen;

static size_t half_of(size_t length)
{
	return (length + 1) / 2;
}

static void add_gs(size_t count)
{
	while (count--)
		runq_push(&victim, &gs[gs_made++]);
}

/* The two rings begin at different positions, and soon wrap around. */
static void fill(size_t length, uint64_t position)
{
	victim = (struct runq){.head = position, .tail = position};
	thief = (struct runq){.head = position + 3, .tail = position + 3};
	memset(times_taken, 0, sizeof(times_taken));
	gs_made = 0;
	add_gs(length_at_first = length);
}

/* Takes a G off q, as its owner would, and returns its number. -1 if q is empty. */
static long take(struct runq *q)
{
	const char *whose = q == &victim ? "victim" : "thief";

	EXPECT(q->tail - q->head <= RUNQ_SIZE, "the %s's head is %lu and its tail %lu", whose,
	       q->head, q->tail);
	if (q->head == q->tail)
		return -1;

	struct g *g = *runq_slot(q, q->head++);

	EXPECT(g >= gs && g < gs + gs_made, "the %s's ring shows a slot with no G in it", whose);
	EXPECT(!times_taken[g - gs]++, "G number %ld was taken twice, so it would run twice",
	       g - gs);
	return g - gs;
}

static size_t take_some(struct runq *q, size_t most)
{
	size_t count = 0;

	while (count < most && take(q) >= 0)
		count++;
	return count;
}

static void steal(void)
{
	stolen = runq_steal_half(&thief, &victim);
	EXPECT(!hart_is_masked(), "runq_steal_half() masked the hart, which is up to its caller");
}

static void expect_half_in_order(size_t length, uint64_t position)
{
	fill(length, position);
	steal();
	EXPECT(stolen == half_of(length), "of %zu Gs it stole %zu, and should steal %zu", length,
	       stolen, half_of(length));
	EXPECT(thief.tail - thief.head == stolen, "it returned %zu, but the thief's ring has %lu",
	       stolen, thief.tail - thief.head);
	EXPECT(victim.tail - victim.head == length - stolen,
	       "it stole %zu of %zu Gs, but the victim has %lu left", stolen, length,
	       victim.tail - victim.head);
	for (long expected = 0; expected < (long)length; expected++) {
		long number = take(expected < (long)stolen ? &thief : &victim);

		EXPECT(number == expected,
		       "wrong order: of %zu Gs, number %ld is where %ld belongs", length, number,
		       expected);
	}
}

TEST(half, "The thief gets the older half, rounded up, in order", .points = 2)
{
	for (size_t length = 0; length <= RUNQ_SIZE; length++)
		expect_half_in_order(length, 0);
}

TEST(wrap_around, "Positions only grow, and may lie on both sides of the ring's end")
{
	for (uint64_t back = 1; back < 20; back++) {
		expect_half_in_order(21, RUNQ_SIZE - back);
		expect_half_in_order(RUNQ_SIZE, BIT(32) - back);
	}
}

static size_t length_after_intruder, taken_from_thief;

static void fill_a_little(void)
{
	fill(length_after_intruder = 9, RUNQ_SIZE - 4);
	taken_from_thief = 0;
}

static void expect_each_g_once(void)
{
	size_t arrived = taken_from_thief + take_some(&thief, SIZE_MAX);

	take_some(&victim, SIZE_MAX);
	for (size_t number = 0; number < gs_made; number++)
		EXPECT(times_taken[number], "G number %zu is in neither ring: it is lost", number);
	EXPECT(arrived == stolen, "it returned %zu, but the thief got %zu Gs", stolen, arrived);
	EXPECT(stolen == half_of(length_at_first) || stolen == half_of(length_after_intruder),
	       "it stole %zu Gs from a ring that had %zu at first and %zu later", stolen,
	       length_at_first, length_after_intruder);
}

static void steal_beside(void (*prepare)(void), void (*intrude)(void))
{
	race_at_each_instruction((struct race){prepare, steal, intrude, expect_each_g_once});
}

static void take_two(void)
{
	take_some(&victim, 2);
	length_after_intruder = victim.tail - victim.head;
}

static void take_all(void)
{
	take_some(&victim, SIZE_MAX);
	length_after_intruder = 0;
}

TEST(owner_takes, "The owner, or another thief, may take Gs at any instruction of a steal",
     .points = 2)
{
	steal_beside(fill_a_little, take_two);
	steal_beside(fill_a_little, take_all);
}

static void take_two_and_refill(void)
{
	take_some(&victim, 2);
	add_gs(RUNQ_SIZE - (victim.tail - victim.head));
	length_after_intruder = RUNQ_SIZE;
}

static void replace_all(void)
{
	take_all();
	add_gs(length_after_intruder = 2);
	take_some(&victim, 1);
	length_after_intruder--;
}

TEST(owner_refills, "The owner may add Gs at any instruction, and reuse each slot behind head",
     .points = 2, .limit_ms = 500)
{
	steal_beside(fill_a_little, take_two_and_refill);
	steal_beside(fill_a_little, replace_all);
}

static void rob_thief(void)
{
	taken_from_thief = take_some(&thief, SIZE_MAX);
	take_two();
}

TEST(thief_is_robbed, "Others may steal from the thief as soon as its tail shows a G")
{
	steal_beside(fill_a_little, rob_thief);
}

static void look_at_victim(void)
{
	size_t gone = length_at_first - (victim.tail - victim.head);

	EXPECT(!gone || gone == half_of(length_at_first),
	       "the victim's head was seen to have moved by %zu, and should move by %zu at once",
	       gone, half_of(length_at_first));
}

TEST(all_at_once, "One compare-and-swap takes the whole half")
{
	steal_beside(fill_a_little, look_at_victim);
}
