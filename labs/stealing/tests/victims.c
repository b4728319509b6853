/* choose_victim_order(), and both functions at work in the scheduler. */
#include "labs/harness/harness.h"
#include "sched/thief.h"

static struct victim_order draw(uint32_t p_count)
{
	hart_mask();

	struct victim_order order = choose_victim_order(this_m(), p_count);

	hart_unmask();
	EXPECT(order.first < p_count, "with %u Ps, the first victim was P%u", p_count, order.first);
	return order;
}

TEST(each_victim_once, "A round reaches every P, whatever their number")
{
	for (uint32_t p_count = 1; p_count <= MAX_PS; p_count++) {
		for (int round = 0; round < 20; round++) {
			struct victim_order order = draw(p_count);
			bool visited[MAX_PS] = {0};

			for (uint32_t i = 0, id = order.first; i < p_count; i++) {
				EXPECT(!visited[id],
				       "with %u Ps, a step of %u comes back to P%u after %u visits",
				       p_count, order.step, id, i);
				visited[id] = true;
				id = (id + order.step) % p_count;
			}
		}
	}
}

TEST(random_victims, "Any P may be first, and with it any step that reaches them all", .points = 2)
{
	bool drawn[12][12] = {0};
	const uint32_t p_count = ARRAY_SIZE(drawn), steps[] = {1, 5, 7, 11}, rounds = 5000;

	for (uint32_t round = 0; round < rounds; round++) {
		struct victim_order order = draw(p_count);

		drawn[order.first][order.step % p_count] = true;
	}
	for (uint32_t first = 0; first < p_count; first++)
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			EXPECT(drawn[first][steps[i]],
			       "with %u Ps, none of %u rounds began at P%u with a step of %u",
			       p_count, rounds, first, steps[i]);
}

#define GS 200

static struct waitgroup finished;
static long ps_at_work, times_run[GS];
static uint64_t stolen_by_then;
static bool all_at_work;
static int64_t give_up_at;

/* A P holds its first G until every P has one, so each thief has stolen exactly once by then. */
static void work(void *count)
{
	word_add((long *)count, 1);
	hart_mask();
	if (word_add(&ps_at_work, 1) == hart_count - 1) {
		for (int id = 0; id < hart_count; id++)
			stolen_by_then += word_load(&m_by_id(id)->stats.stolen_gs);
		word_store(&all_at_work, true);
	}
	for (unsigned rounds = 0; !word_load(&all_at_work); hart_pause(&rounds))
		EXPECT(time_now() < give_up_at, "a P stayed idle while Gs were waiting");
	hart_unmask();
	waitgroup_done(&finished);
}

TEST(four_harts, "In the running scheduler, three steals spread 200 Gs over four Ps", .harts = 4,
     .options = "gomaxprocs=1 slice=3600s")
{
	waitgroup_add(&finished, GS);
	for (int i = 0; i < GS; i++)
		start("worker", work, &times_run[i]);
	give_up_at = time_now() + 100 * MILLISECOND;
	gomaxprocs(num_cpu());
	waitgroup_wait(&finished);
	for (int i = 0; i < GS; i++)
		EXPECT(times_run[i] == 1, "worker %d ran %ld times", i, times_run[i]);
	EXPECT(stolen_by_then >= GS / 2, "the three thieves took %lu Gs in all", stolen_by_then);
}
