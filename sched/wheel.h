/*
 * A P's pending timers, in a hierarchical timing wheel. Starting and stopping one take constant
 * time.
 *
 * Time is counted in ticks of 2 µs. A slot of level 0 holds the timers of one tick, and each
 * level's slots are 32 times as wide as those of the level below. A timer is filed in the lowest
 * level that reaches it. One slot's width before an upper slot begins, its timers cascade: they are
 * filed again, lower down. That is why a level has 64 slots and not 32, and it leaves time to
 * refile a full slot in small portions.
 *
 * The wheel does not turn by itself. It says when it next needs a visit, and skips what is empty.
 * Its lock is held for all but wheel_init(). What every timer goes through is here, to be inlined.
 */
#pragma once

#include "sched/types.h"

#define TICK_BITS 11
#define LEVEL_BITS 5
#define NO_TICK (FOREVER >> TICK_BITS)

/* Work for one visit, so that a great many timers do not hold off interrupts for long. */
#define WHEEL_VISIT_LIMIT 64
#define BREATHER (4 * MICROSECOND) /* for Gs, between two portions of work */

/* Time enough for the visits that file a million timers. */
#define FILING_TIME (100 * MILLISECOND)

void wheel_init(wheel_t *wheel);

/* Counts the timers for which `counts` is true, up to `most`. */
size_t wheel_count(wheel_t *wheel, bool (*counts)(const struct timer *t), size_t most);

ALWAYS_INLINE void wheel_set_next_visit(wheel_t *wheel, int64_t time)
{
	word_store(&wheel->next_visit, time);
	wheel->door.file_before = time_after(time, FILING_TIME);
}

/* Filing */

/* Slots are numbered from the beginning of time, and stored at their number modulo WHEEL_SLOTS. */
ALWAYS_INLINE int64_t slot_due(long shift, int64_t slot)
{
	return shift ? (slot - 1) << shift : slot;
}

/* The tick after the deadline's, so that no timer is early. */
ALWAYS_INLINE int64_t firing_tick(int64_t deadline)
{
	return (deadline >> TICK_BITS) + 1;
}

/* Files t to fire at `tick`, which is after the last visit. True if next_visit is now earlier. */
ALWAYS_INLINE bool wheel_file_at(wheel_t *wheel, struct timer *t, int64_t tick)
{
	struct wheel_level *l = wheel->levels;

	while (tick > l->reach)
		l++;

	int64_t slot = tick >> l->shift;
	size_t index = (uint64_t)slot % WHEEL_SLOTS;
	link_t *list = (link_t *)l + index; /* l->slots, without a register of its own */
	bool was_empty = list->prev == list;

	list_append(list, &t->link);
	if (likely(!was_empty))
		return false;
	l->occupied |= BIT(index);

	int64_t due = slot_due(word_load(&l->shift), slot);

	if (likely(due >= l->due))
		return false;
	l->due = due;
	if (l->shift)
		wheel->cascade_due = MIN(wheel->cascade_due, due);
	if (due << TICK_BITS >= wheel->next_visit)
		return false;
	wheel_set_next_visit(wheel, due << TICK_BITS);
	return true;
}

/* Adds t. True if next_visit is now earlier. */
ALWAYS_INLINE bool wheel_file(wheel_t *wheel, struct timer *t, int64_t deadline)
{
	if (deadline <= wheel->door.file_before)
		return wheel_file_at(wheel, t, MAX(deadline >> TICK_BITS, wheel->tick) + 1);
	list_append(&wheel->door.unsorted, &t->link); /* see <hartgo/timer.h> */
	return false;
}

/* A visit: wheel_advance(), then empty wheel->expired or a portion, then wheel_plan_visit() */

/* Moves the level's slots that are due, in order, to just before `place`. */
ALWAYS_INLINE void empty_due_slots(struct wheel_level *l, long shift, int64_t tick, link_t *place)
{
	while (l->due <= tick) {
		int64_t slot = shift ? (l->due >> shift) + 1 : l->due;
		size_t index = (uint64_t)slot % WHEEL_SLOTS;

		list_splice(place, l->slots + index);
		l->occupied &= ~BIT(index);
		if (!l->occupied) {
			l->due = NO_TICK;
			return;
		}

		uint64_t ahead = l->occupied >> index | l->occupied << (-index % WHEEL_SLOTS);

		l->due = slot_due(shift, slot + (ahead & 2 ? 1 : lowest_set_bit(ahead)));
	}
}

/* A level reaches to the end of the last slot above it that has cascaded. */
ALWAYS_INLINE void extend_reach(wheel_t *wheel)
{
	for (struct wheel_level *l = wheel->levels; l < &wheel->levels[WHEEL_LEVELS - 1]; l++) {
		long above = l->shift + LEVEL_BITS;
		int64_t reach = (((wheel->tick >> above) + 2) << above) - 1;

		if (l->reach == reach)
			return;
		l->reach = reach;
	}
}

HIDDEN void wheel_sort(wheel_t *wheel);

/* Moves the timers that are due to wheel->expired. */
ALWAYS_INLINE void wheel_advance(wheel_t *wheel, int64_t now)
{
	/* Another hart may have been here since `now`. */
	wheel->tick = MAX(now >> TICK_BITS, wheel->tick);
	empty_due_slots(&wheel->levels[0], 0, wheel->tick, &wheel->expired);
	if (wheel->cascade_due <= wheel->tick || !list_is_empty(&wheel->door.unsorted))
		rare_call(wheel_sort, wheel);
	else
		extend_reach(wheel);
}

/* Returns the time of the next visit, which is not before `earliest`. */
ALWAYS_INLINE int64_t wheel_plan_visit(wheel_t *wheel, int64_t earliest)
{
	int64_t due = MIN(wheel->levels[0].due, wheel->cascade_due);
	int64_t visit = due == NO_TICK ? FOREVER : due << TICK_BITS;

	if (unlikely(!list_is_empty(&wheel->door.unsorted) || !list_is_empty(&wheel->expired)))
		visit = MIN(visit, time_now() + BREATHER);
	visit = MAX(visit, earliest);
	wheel_set_next_visit(wheel, visit);
	return visit;
}
