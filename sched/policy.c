#include "sched/policy.h"
#include "sched/account.h"
#include "sched/favour.h"
#include "sched/idle.h"
#include "sched/task_queue.h"

/* A G with so little of its slice left finishes it: the rest is not worth two switches. */
#define SLICE_CRUMB (40 * MICROSECOND)
#define SAME_MOMENT (8 * MICROSECOND)

/* The queue's lock is held by all of these but the public ones. */

ALWAYS_INLINE void insert(struct task_queue *queue, struct task *task, enum task_event event)
{
	task->event = event;
	task->key = sched.options.policy->key(queue, task);
	TRACE(trace_queued(task->g, queue, task->key));
	task_queue_insert(queue, task);
}

static struct task *take_next(struct task_queue *queue)
{
	const struct policy *policy = sched.options.policy;
	struct task *task = queue->first && policy->choose ? policy->choose(queue) : queue->first;

	if (task)
		task_queue_remove(queue, task);
	return task;
}

/* A G that has yielded has asked for the other to run. */
ALWAYS_INLINE bool first_may_outrank(const struct task_queue *queue)
{
	return queue->first && queue->first->event != TASK_YIELDED &&
	       sched.options.policy->outranks;
}

static bool is_outranked(const struct task_queue *queue, const struct task *running)
{
	return first_may_outrank(queue) &&
	       sched.options.policy->outranks(queue, queue->first, running);
}

/* Of the Ps that run Gs from p's queue, the one whose G should give way to the queue's first. */
static NOINLINE struct m *find_outranked(struct p *p)
{
	const struct policy *policy = sched.options.policy;
	struct task_queue *queue = p->tasks;
	struct p *weakest = NULL;

	if (word_load(&sched.idle_ms) && idle_p_count())
		return NULL; /* an idle P is better than a preemption */
	for (int i = 0, count = policy->queue_per_p ? 1 : ps_in_use(); i < count; i++) {
		struct p *other = policy->queue_per_p ? p : sched.ps[i];

		if (!other->runs_by_policy)
			continue;
		account_charge(other);
		if (is_outranked(queue, other->running) &&
		    (!weakest || policy->outranks(queue, weakest->running, other->running)))
			weakest = other;
	}
	return weakest ? word_load(&weakest->m) : NULL;
}

ALWAYS_INLINE void unlock_and_offer(struct p *p)
{
	struct m *outranked = first_may_outrank(p->tasks) ? find_outranked(p) : NULL;
	bool has_gs = p->tasks->first;

	spin_unlock(&p->tasks->lock);
	if (outranked)
		hart_request(&outranked->hart, HART_RESCHEDULE);
	if (has_gs)
		announce_work();
}

/*
 * Tops a woken G's slice up to a short turn, so that a timer's new G, and a sleeper whose slice has
 * worn away, are prompt too. So that a flood starves nobody, gifts take half of the time at most.
 */
static void give_woken_turn(struct task_queue *queue, struct task *task)
{
	int64_t gift = MIN(WOKEN_TURN, queue->slice) - MAX(task->slice_left, 0);

	if (gift <= 0 || !sched.options.policy->slice || queue->gift_clock > queue->now)
		return;
	queue->gift_clock = MAX(queue->gift_clock, queue->now - queue->slice) + 2 * gift;
	task->slice_left = MAX(task->slice_left, 0) + gift;
}

void policy_add(struct g *g, enum task_event event)
{
	struct m *m = this_m();
	struct p *p = m->p ?: m->last_p;
	struct task_queue *queue = account_lock(p);

	if (p->id >= word_load(&sched.p_count)) { /* it may have been evacuated already */
		spin_unlock(&queue->lock);
		queue = account_lock(p = sched.ps[0]);
	}
	if (event == TASK_WOKEN)
		give_woken_turn(queue, task_of(g));
	insert(queue, task_of(g), event);
	unlock_and_offer(p);
}

bool policy_withdraw(struct g *g)
{
	struct task *task = task_of(g);
	struct task_queue *queue = word_load(&task->queue);

	if (!queue)
		return false;
	spin_lock(&queue->lock);

	bool is_queued = word_load(&task->queue) == queue;

	if (is_queued)
		task_queue_remove(queue, task);
	spin_unlock(&queue->lock);
	return is_queued;
}

/*
 * Moves the victim's next G to p's queue, unless it weighs more than `most`. A move that only swaps
 * the two loads is not for the G that moved last, or that G would always be on the crowded side.
 */
static bool move_one(struct p *p, struct p *victim, int64_t most, enum trace_cause cause)
{
	struct task_queue *from = account_lock(victim);
	struct task *task = from->first;

	if (task && task->weight + (task == from->last_moved_in) > most)
		task = NULL;
	if (task)
		task_queue_remove(from, task);
	spin_unlock(&from->lock);
	if (!task)
		return false;

	struct task_queue *to = account_lock(p);

	TRACE(trace_cause(task->g, cause));
	insert(to, task, TASK_DISPLACED);
	to->last_moved_in = task;
	spin_unlock(&to->lock);
	return true;
}

bool policy_steal(struct p *p, struct p *victim)
{
	return p->tasks != victim->tasks && policy_queue_length(victim) &&
	       move_one(p, victim, INT64_MAX, WHY_STOLEN);
}

void policy_evacuate(struct p *p, struct p *to)
{
	struct g *interrupted = p_take_interrupted(p);
	struct task_queue *queue = account_lock(p);

	if (interrupted) {
		TRACE(trace_cause(interrupted, WHY_EVACUATED));
		insert(queue, task_of(interrupted), TASK_DISPLACED);
	}
	spin_unlock(&queue->lock);
	while (p->tasks != to->tasks && move_one(to, p, INT64_MAX, WHY_EVACUATED))
		;
}

static int64_t load_of(const struct p *p)
{
	return word_load(&p->tasks->weight) + word_load(&p->running_weight);
}

/*
 * Pulls Gs from the P with the most weight, while that leaves the two no further apart. Three Gs on
 * two Ps thus keep moving, and each gets two thirds of a hart.
 */
static NOINLINE void balance(struct p *p, int64_t own_extra)
{
	struct p *heaviest = p;

	for (int id = 0, count = ps_in_use(); id < count; id++)
		if (policy_queue_length(sched.ps[id]) && load_of(sched.ps[id]) > load_of(heaviest))
			heaviest = sched.ps[id];
	for (int moves = 0; moves < RUNQ_SIZE / 8 && heaviest != p; moves++) {
		int64_t gap = load_of(heaviest) - load_of(p) - own_extra;

		if (move_one(p, heaviest, gap, WHY_BALANCED))
			continue;
		if (!moves && gap > 0) /* another of its Gs may be waiting then */
			p->next_balance = time_now() + sched.options.slice / 4;
		break;
	}
}

static void plan_slice_end(const struct task_queue *queue, const struct task *task)
{
	if (task->slice_left < FOREVER / 2)
		alarm_no_later_than(queue->now + task->slice_left);
}

/* What a slice overran comes off the next, so that the errors do not add up. */
static void refill_slice(const struct task_queue *queue, struct task *task)
{
	const struct policy *policy = sched.options.policy;
	int64_t slice = policy->slice ? policy->slice(queue, task) : FOREVER;

	task->slice_left = MAX(task->slice_left + slice, MAX(slice / 2, 1));
}

struct g *policy_pick(struct p *p)
{
	struct g *interrupted = p_take_interrupted(p);
	struct task *task = interrupted ? task_of(interrupted) : NULL;

	if (sched.options.policy->queue_per_p && time_now() >= p->next_balance) {
		p->next_balance = time_now() + sched.options.slice;
		balance(p, task ? task->weight : 0);
	}

	struct task_queue *queue = account_lock(p);

	account_stop(p);
	if (task && (task->slice_left <= 0 || is_outranked(queue, task))) {
		TRACE(trace_cause(task->g,
				  task->slice_left <= 0 ? WHY_SLICE_ENDED : WHY_OUTRANKED));
		insert(queue, task, task->slice_left <= 0 ? TASK_SLICE_ENDED : TASK_DISPLACED);
		task = NULL;
	}
	if (task || (task = take_next(queue))) {
		if (task->slice_left <= 0)
			refill_slice(queue, task);
		/* A G that has its P to itself is interrupted in time for the next balancing. */
		if (sched.options.policy->queue_per_p && !queue->first && ps_in_use() > 1)
			task->slice_left =
				MIN(task->slice_left, MAX(p->next_balance - queue->now, 1));
		account_start(p, task->g);
		p->runs_by_policy = true;
		p->picked_at = queue->now;
		word_store(&p->running_weight, task->weight);
		p_begin_slice(p);
		plan_slice_end(queue, task);
	}
	unlock_and_offer(p);
	return task ? task->g : NULL;
}

/* A G that a timer brings just as a slice ends is queued first, as in the textbook. */
static bool slice_has_ended(const struct p *p, const struct task *task)
{
	if (task->slice_left > 0)
		return false;
	return task->slice_left < -SAME_MOMENT ||
	       word_load(&p->wheel.next_visit) > p->tasks->now + task->slice_left + SAME_MOMENT;
}

enum trace_cause policy_reason_to_preempt(struct p *p)
{
	struct task_queue *queue = account_lock(p);
	struct task *task = p->running;
	bool wants = !p->runs_by_policy || slice_has_ended(p, task);
	enum trace_cause reason = !p->runs_by_policy ? WHY_FAVOUR_SPENT
				  : wants	     ? WHY_SLICE_ENDED
						     : WHY_OUTRANKED;

	if (!wants && task->slice_left > MIN(SLICE_CRUMB, queue->slice / 16) &&
	    is_outranked(queue, task)) {
		/* Of two that outrank each other, as woken Gs do, the one that runs gets a turn. */
		wants = queue->now >= p->picked_at + WOKEN_TURN ||
			!sched.options.policy->outranks(queue, task, queue->first);
		if (!wants)
			alarm_no_later_than(p->picked_at + WOKEN_TURN);
	}

	if (!wants && task->slice_left > 0)
		plan_slice_end(queue, task);
	else if (!wants)
		alarm_no_later_than(queue->now + SAME_MOMENT);
	spin_unlock(&queue->lock);
	return wants ? reason : WHY_NONE;
}
