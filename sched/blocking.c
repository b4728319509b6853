/*
 * Go needs a monitor thread to notice a call that lasts. Here the M's own alarm does, so a short
 * call only has to say when it began, and nothing races with its end.
 */
#include "sched/blocking.h"
#include "sched/account.h"
#include "sched/alarm.h"
#include "sched/park.h"
#include "sched/place.h"
#include "sched/slice.h"
#include "sched/turns.h"
#include "sched/world.h"

/*
 * The G may go only to this M's queue from now on, which the quick path knows nothing of. Returns
 * the traits that it had.
 */
ALWAYS_INLINE uint64_t tie_to_m(struct g *g, enum g_trait trait)
{
	g->home = this_m();
	word_store(&g->has_extras, true);
	this_m()->path = THOROUGH_PATH;
	return word_or(&g->traits, trait);
}

static NOINLINE void begin_with_traits(uint64_t traits)
{
	if (traits & (G_BLOCKING | G_STOPPER))
		panic(traits & G_STOPPER ? "blocking while the world is stopped: blocking_begin"
					 : "blocking_begin inside a blocking call");
	TRACE(trace_call(TRACE_CALL_BEGIN));
	hart_unmask();
}

void blocking_begin(void)
{
	hart_mask();

	struct m *m = this_m();
	uint64_t traits = tie_to_m(this_g(), G_BLOCKING);

	if (likely(m->p)) /* else this is a call within a long one */
		count_up(&m->p->syscalltick, 1);
	m->blocking_since = time_now();
	if (m->slice_check > m->blocking_since + 2 * SHORT_CALL)
		alarm_no_later_than(m->slice_check = m->blocking_since + 2 * SHORT_CALL);
	if (unlikely(traits & ~(uint64_t)(G_SYSTEM | G_REALTIME | G_PINNED)))
		return begin_with_traits(traits);
	hart_unmask();
}

void check_blocking_call(struct m *m, int64_t now)
{
	if (now < m->blocking_since + SHORT_CALL || !word_load(&sched.idle_ms))
		return;
	if (g_queue_length(&m->pinned)) /* they can run nowhere else, and need the P */
		return;

	struct p *p = m->p;

	if (gs_are_timed())
		account_switch(p, NULL);
	if (!hand_off_p(m) && gs_are_timed())
		account_switch(p, m->current);
}

static NOINLINE void return_without_p(struct m *m, struct g *g)
{
	if (take_p_back(m)) {
		alarm_watch(m);
		start_slice_checks(m);
		if (gs_are_timed()) {
			account_runnable(g);
			account_switch(m->p, g);
		}
	} else {
		TRACE(trace_cause(g, WHY_CALL_RETURNED));
		place(g, TASK_READIED);
		switch_to(NULL);
	}
	hart_unmask();
}

static NOINLINE void end_slowly(uint64_t traits)
{
	if (!(traits & G_BLOCKING))
		panic("blocking_end without blocking_begin");
	TRACE(trace_call(TRACE_CALL_END));
	if (!this_m()->p)
		return return_without_p(this_m(), this_g());
	hart_unmask();
}

void blocking_end(void)
{
	hart_mask();

	uint64_t traits = word_and(&this_g()->traits, ~(uint64_t)G_BLOCKING);

	if (unlikely(traits != G_BLOCKING || !this_m()->p))
		return end_slowly(traits);
	hart_unmask();
}

void g_pin(void)
{
	struct g *g = this_g();

	if (g->pins == UINT16_MAX)
		panic("g_pin nested more than %d deep", UINT16_MAX);
	hart_mask();
	g->pins++;
	tie_to_m(g, G_PINNED);
	hart_unmask();
}

void g_unpin(void)
{
	struct g *g = this_g();

	if (!g->pins)
		panic("g_unpin without g_pin");
	if (!--g->pins)
		word_and(&g->traits, ~(uint64_t)G_PINNED);
}
