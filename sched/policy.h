/* Running Gs under a policy other than `go`. <hartgo/policy.h> is the policy's side of this. */
#pragma once

#include "sched/trace_record.h"
#include "sched/types.h"

/* The policies that were linked in. `go` is not one of them: it is the rest of sched/. */
extern HIDDEN const struct policy __start_policies[], __stop_policies[];

static inline size_t policy_queue_length(const struct p *p)
{
	return word_load(&p->tasks->length);
}

/* Queues g, and interrupts a G that it outranks. */
void policy_add(struct g *g, enum task_event event);
/* Takes g out, or returns false if it is not queued. */
bool policy_withdraw(struct g *g);

/* The next G for p, which may be the one in p->interrupted. It starts the G's accounting. */
struct g *policy_pick(struct p *p);
/* Whether p's G has used its slice up or is outranked. If not, the alarm is set for the slice. */
enum trace_cause policy_reason_to_preempt(struct p *p);

/* Moves one G from the victim's own queue to p's. */
bool policy_steal(struct p *p, struct p *victim);
/* Moves all of p's waiting Gs to another P. */
void policy_evacuate(struct p *p, struct p *to);
