#include "sched/info.h"
#include "sched/account.h"
#include "sched/awaited.h"
#include "sched/descriptor.h"
#include "sched/gqueue.h"
#include "sched/idle.h"
#include "sched/runq.h"
#include "sched/wheel.h"

#include <string.h>

/* Gs */

static const char *const wait_reasons[] = {
	[G_CHAN_RECEIVE] = "chan receive",
	[G_CHAN_SEND] = "chan send",
	[G_NIL_CHAN_RECEIVE] = "chan receive (nil chan)",
	[G_NIL_CHAN_SEND] = "chan send (nil chan)",
	[G_SELECT] = "select",
	[G_SLEEP] = "sleep",
	[G_NOT_STARTED] = "sleep",
	[G_IO_WAIT] = "IO wait",
	[G_MUTEX] = "sync.Mutex.Lock",
	[G_WAITGROUP] = "sync.WaitGroup.Wait",
	[G_RWMUTEX_READ] = "sync.RWMutex.RLock",
	[G_RWMUTEX_WRITE] = "sync.RWMutex.Lock",
	[G_COND] = "sync.Cond.Wait",
	[G_SEMA] = "semacquire",
};

const char *wait_reason(const struct g *g)
{
	return wait_reasons[word_load(&g->status)];
}

/*
 * The length of the UTF-8 character at `bytes`. It is 0 for one that is malformed, or that could
 * command a terminal, end a line, turn the text's direction or close the quotes around a name.
 */
static size_t plain_length(const uint8_t *bytes)
{
	static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};

	if (*bytes < 0xc0)
		return *bytes >= ' ' && *bytes <= '~' && *bytes != '"' && *bytes != '\\';

	size_t length = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;
	uint32_t code = *bytes & 0xff >> length;

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}

	bool is_malformed = code < lowest[length] || code > 0x10ffff || code >> 11 == 0xd800 >> 11;
	bool is_layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return is_malformed || is_layout ? 0 : length;
}

static void copy_as_plain_text(char *to, const char *name)
{
	while (*name) {
		size_t length = plain_length((const uint8_t *)name);

		if (!length)
			to += log_format(to, sizeof("\\xNN"), "\\x%02x", (uint8_t)*name++);
		while (length--)
			*to++ = *name++;
	}
	*to = '\0';
}

void read_g(const struct g *g, struct g_info *info)
{
	static const char *const states[] = {[G_STATE_RUNNABLE] = "runnable",
					     [G_STATE_RUNNING] = "running",
					     [G_STATE_BLOCKING] = "blocking call"};
	enum g_status status = word_load(&g->status);
	const char *reason = wait_reasons[status];
	const struct m *m = reason ? NULL : m_running(g);
	uint64_t traits = word_load(&g->traits);

	info->id = word_load(&g->id);
	info->state = reason		    ? G_STATE_WAITING
		      : traits & G_BLOCKING ? G_STATE_BLOCKING
		      : m		    ? G_STATE_RUNNING
					    : G_STATE_RUNNABLE;
	info->state_words = reason ?: states[info->state];
	info->m = m ? m->hart.id : -1;
	info->awaited = awaited_object(g, status);
	info->deadline = reason ? wait_deadline(g) : FOREVER;
	info->nice = (int)word_load(&g->nice);
	info->realtime = traits & G_REALTIME;
	info->system = traits & G_SYSTEM;
	info->stats = gs_are_timed() ? account_read(g) : (struct g_stats){0};
	info->function = function_name_at((uintptr_t)word_load(&g->fn)) ?: "?";
	copy_as_plain_text(info->name, word_load_acquire(&g->name) ?: "");
}

/* Queues */

/* System Gs are only ever in `woken`. */
size_t local_queue_length(struct p *p)
{
	size_t length = runq_ring_length(&p->runq) + !!word_load(&p->runq.runnext) +
			p_has_g_to_spare(p) + g_queue_length(&p->followers);

	if (sched.options.policy && sched.options.policy->queue_per_p)
		length += word_load(&p->tasks->length);
	spin_lock(&p->woken.lock);

	struct g *g = p->woken.list.first;

	for (size_t i = 0; i < p->woken.list.length; i++, g = g->next)
		length += !(word_load(&g->traits) & G_SYSTEM);
	spin_unlock(&p->woken.lock);
	return length;
}

size_t global_queue_length(void)
{
	size_t length = g_queue_length(&sched.global) + g_queue_length(&sched.realtime);

	if (sched.options.policy && !sched.options.policy->queue_per_p)
		length += word_load(&sched.ps[0]->tasks->length);
	for (int id = 0; id < hart_count; id++)
		length += g_queue_length(&m_by_id(id)->pinned);
	return length;
}

/* Ps and Ms */

static void note_if_running(struct g *g, void *context)
{
	struct running_gs *running = context;
	const struct m *m = m_running(g);

	if (!m)
		return;
	running->ids[m->hart.id] = word_load(&g->id);
	if (word_load(&g->traits) & G_BLOCKING)
		running->blocking_ms |= BIT(m->hart.id);
}

void find_running_gs(struct running_gs *running)
{
	memset(running, 0, sizeof(*running));
	for_each_g(note_if_running, running, true);
}

static enum p_state state_of(enum p_status status, const struct m *m,
			     const struct running_gs *running)
{
	if (status == P_DEAD)
		return P_STATE_DEAD;
	if (word_load(&sched.world_stopper) && !(m && word_load(&m->is_past_gate)))
		return P_STATE_STOPPED;
	if (status == P_IDLE)
		return P_STATE_IDLE;
	return m && running->blocking_ms & BIT(m->hart.id) ? P_STATE_BLOCKING : P_STATE_RUNNING;
}

static bool every_timer(const struct timer *t)
{
	(void)t;
	return true;
}

struct p_info read_p(struct p *p, const struct running_gs *running)
{
	enum p_status status = word_load(&p->status);
	struct m *m = status == P_RUNNING ? word_load(&p->m) : NULL;

	spin_lock(&p->wheel.door.lock);

	size_t timers = wheel_count(&p->wheel, every_timer, SIZE_MAX);

	spin_unlock(&p->wheel.door.lock);
	return (struct p_info){
		.id = p->id,
		.state = state_of(status, m, running),
		.m = m ? m->hart.id : -1,
		.slices = word_load(&p->schedtick),
		.blocking_calls = word_load(&p->syscalltick),
		.queued_gs = local_queue_length(p),
		.free_gs = m ? pool_cached(&m->hart, POOL_GS) : 0,
		.timers = timers,
	};
}

struct m_info read_m(struct m *m, const struct running_gs *running)
{
	const struct p *p = word_load_acquire(&m->p);

	return (struct m_info){
		.id = m->hart.id,
		.p = p ? p->id : -1,
		.g = running->ids[m->hart.id],
		.spinning = p && word_load(&p->spinning),
		.idle = m_is_idle(m),
		.steals = word_load(&m->stats.steals),
		.preemptions = word_load(&m->stats.preemptions),
		.interrupts = word_load(&m->hart.interrupts),
	};
}
