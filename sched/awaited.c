#include "sched/awaited.h"
#include "sched/chan.h"
#include "sched/descriptor.h"
#include "sched/inherit.h"

#define MAX_CASES_SHOWN 8
#define MAX_CYCLE 64

const void *awaited_object(const struct g *g, enum g_status status)
{
	switch (status) {
	case G_CHAN_RECEIVE:
	case G_CHAN_SEND:
		return word_load(&g->awaited);
	case G_MUTEX:
		return word_load(&g->awaited_mutex);
	case G_WAITGROUP:
		return container_of(word_load(&g->awaited), struct waitgroup, waiters);
	case G_RWMUTEX_READ:
		return container_of(word_load(&g->awaited), struct rwmutex, readers);
	case G_RWMUTEX_WRITE:
		return container_of(word_load(&g->awaited), struct rwmutex, writers);
	case G_COND:
		return container_of(word_load(&g->awaited), struct sync_cond, waiters);
	case G_SEMA:
		return container_of(word_load(&g->awaited), struct sync_sema, waiters);
	default:
		return NULL;
	}
}

int64_t wait_deadline(const struct g *g)
{
	return word_load(&g->timer.home) & HARTGO_TIMER_PENDING ? word_load(&g->timer.deadline)
								: FOREVER;
}

/*
 * False if the object is not there. It may lie on a packed stack, and it may have been freed: a G
 * that is about to be readied keeps its status.
 */
#define COPY(copy, object) stack_read(&(copy), object, sizeof(copy))

static void write_chan(struct text *to, const struct chan *chan, bool sends)
{
	struct chan c;

	text_printf(to, "  waits to %s channel %p", sends ? "send to" : "receive from", chan);
	if (COPY(c, chan) && c.capacity && c.slot_size && c.tail != HARTGO_CHAN_LOCKED)
		text_printf(to, ", which holds %zu of %zu", chan_count(&c, c.head, c.tail),
			    c.capacity);
	text_printf(to, "\n");
}

static void write_cases(struct text *to, const struct select_case *cases, int count)
{
	struct select_case one;

	for (int i = 0; i < MIN(count, MAX_CASES_SHOWN) && COPY(one, &cases[i]); i++)
		if (one.chan)
			write_chan(to, one.chan, one.sends);
	if (count > MAX_CASES_SHOWN)
		text_printf(to, "  waits for %d more cases\n", count - MAX_CASES_SHOWN);
}

/* Of the mutex for which g waits. NULL if there is none; else it may be a G that has ended. */
static const struct g *owner_before(const struct g *g)
{
	struct mutex m;

	return g->status == G_MUTEX && g->awaited_mutex && COPY(m, g->awaited_mutex)
		       ? (const struct g *)(m.owner & ~MUTEX_HAS_WAITERS)
		       : NULL;
}

static const struct g *holder_before(const struct g *g)
{
	const struct g *owner = owner_before(g);

	return owner && g_is_alive(owner) ? owner : NULL;
}

/* Whether following the holders leads back to g, with no deadline on the way. */
static bool is_in_cycle(const struct g *g)
{
	const struct g *holder = g;

	for (int step = 0; step < MAX_CYCLE && holder && wait_deadline(holder) == FOREVER; step++)
		if ((holder = holder_before(holder)) == g)
			return true;
	return false;
}

static void write_mutex(struct text *to, const struct g *g, const struct mutex *m)
{
	const struct g *holder = holder_before(g);

	text_printf(to, "  waits for mutex %p", m);
	if (holder)
		text_printf(to, ", which G%lu holds", holder->id);
	else if (owner_before(g))
		text_printf(to, ", whose holder has ended");
	if (is_in_cycle(g)) {
		text_printf(to, "\n  is in a deadlock: G%lu", g->id);
		for (; holder && holder != g; holder = holder_before(holder))
			text_printf(to, " -> G%lu", holder->id);
		text_printf(to, " -> G%lu", g->id);
	}
	text_printf(to, "\n");
}

static void write_rwmutex(struct text *to, const struct rwmutex *rwmutex)
{
	struct rwmutex rw = {0};

	text_printf(to, "  waits for rwmutex %p", rwmutex);
	if (COPY(rw, rwmutex) && rw.state & HARTGO_RW_WRITER)
		text_printf(to, ", which a writer holds");
	else if (rw.state)
		text_printf(to, ", whose readers number %lu", rw.state / HARTGO_RW_READER);
	text_printf(to, "\n");
}

static void write_waitgroup(struct text *to, const struct waitgroup *group)
{
	struct waitgroup w;

	text_printf(to, "  waits for wait group %p", group);
	if (COPY(w, group))
		text_printf(to, ", whose counter is %ld", w.state / 2);
	text_printf(to, "\n");
}

void write_awaited(struct text *to, const struct g *g)
{
	const void *object = awaited_object(g, g->status);
	int64_t deadline = wait_deadline(g);

	if (g->status == G_CHAN_RECEIVE || g->status == G_CHAN_SEND)
		write_chan(to, object, g->status == G_CHAN_SEND);
	else if (g->status == G_SELECT)
		write_cases(to, g->awaited, g->waiter.case_count);
	else if (g->status == G_MUTEX)
		write_mutex(to, g, object);
	else if (g->status == G_RWMUTEX_READ || g->status == G_RWMUTEX_WRITE)
		write_rwmutex(to, object);
	else if (g->status == G_WAITGROUP)
		write_waitgroup(to, object);
	else if (object)
		text_printf(to, "  waits for %s %p\n",
			    g->status == G_COND ? "condition variable" : "semaphore", object);
	if (deadline != FOREVER)
		text_printf(to, "  waits until %ldms, which is in %ldms\n", deadline / MILLISECOND,
			    MAX(deadline - time_now(), 0) / MILLISECOND);
}
