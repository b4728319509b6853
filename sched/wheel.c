/*
 * A hierarchical timing wheel. Time is counted in ticks of 2 µs. A slot of level 0 holds the timers
 * of one tick, and each level's slots are 32 times as wide as those of the level below.
 *
 * A timer is filed in the lowest level that reaches it. One slot's width before an upper slot
 * begins, its timers cascade: they are filed again, lower down. That is why a level has 64 slots
 * and not 32, and it leaves time to refile a full slot in small portions.
 *
 * The wheel does not turn by itself. It says when it next needs a visit, and skips what is empty.
 */
#include "sched/wheel.h"

#define TICK_BITS 11
#define LEVEL_BITS 5
#define NEVER (FOREVER >> TICK_BITS)
#define BREATHER (4 * MICROSECOND) /* for Gs, between two portions of work */

/* Time enough for the visits that file a million timers. */
#define FILING_TIME (100 * MILLISECOND)

static void set_next_visit(wheel_t *wheel, int64_t time)
{
	word_store(&wheel->next_visit, time);
	wheel->door.file_before = time_after(time, FILING_TIME);
}

/* A level reaches to the end of the last slot above it that has cascaded. */
ALWAYS_INLINE void turn_to(wheel_t *wheel, int64_t tick)
{
	wheel->tick = tick;
	for (struct wheel_level *l = wheel->levels;; l++) {
		long above = l->shift + LEVEL_BITS;
		int64_t reach = (((tick >> above) + 2) << above) - 1;

		if (l->reach == reach || l == &wheel->levels[WHEEL_LEVELS - 1])
			return;
		l->reach = reach;
	}
}

void wheel_init(wheel_t *wheel)
{
	set_next_visit(wheel, FOREVER);
	wheel->cascade_due = NEVER;
	list_init(&wheel->door.unsorted);
	list_init(&wheel->expired);
	for (int level = 0; level < WHEEL_LEVELS; level++) {
		struct wheel_level *l = &wheel->levels[level];

		*l = (struct wheel_level){
			.due = NEVER, .reach = FOREVER, .shift = level * LEVEL_BITS};
		for (int slot = 0; slot < WHEEL_SLOTS; slot++)
			list_init(&l->slots[slot]);
	}
	turn_to(wheel, 0);
}

/* Slots are numbered from the beginning of time, and stored at their number modulo WHEEL_SLOTS. */
ALWAYS_INLINE int64_t slot_due(long shift, int64_t slot)
{
	return shift ? (slot - 1) << shift : slot;
}

/* Files t to fire at `tick`, which is after the last visit. */
ALWAYS_INLINE void file(wheel_t *wheel, struct timer *t, int64_t tick)
{
	struct wheel_level *l = wheel->levels;

	while (tick > l->reach)
		l++;

	int64_t slot = tick >> l->shift;
	size_t index = (uint64_t)slot % WHEEL_SLOTS;

	list_append(&l->slots[index], &t->link);
	if (l->occupied >> index & 1)
		return;
	l->occupied |= BIT(index);

	int64_t due = slot_due(l->shift, slot);

	if (due >= l->due)
		return;
	l->due = due;
	if (l->shift)
		wheel->cascade_due = MIN(wheel->cascade_due, due);
	set_next_visit(wheel, MIN(wheel->next_visit, due << TICK_BITS));
}

/* The tick after the deadline's, so that no timer is early. */
ALWAYS_INLINE int64_t firing_tick(int64_t deadline)
{
	return (deadline >> TICK_BITS) + 1;
}

void wheel_file(wheel_t *wheel, struct timer *t)
{
	file(wheel, t, MAX(firing_tick(t->deadline), wheel->tick + 1));
}

/* Moves the level's slots that are due, in order, to just before `place`. */
ALWAYS_INLINE void empty_due_slots(struct wheel_level *l, long shift, int64_t tick, link_t *place)
{
	while (l->due <= tick) {
		int64_t slot = shift ? (l->due >> shift) + 1 : l->due;
		size_t index = (uint64_t)slot % WHEEL_SLOTS;

		list_splice(place, &l->slots[index]);
		l->occupied &= ~BIT(index);

		uint64_t ahead = l->occupied >> index | l->occupied << (-index % WHEEL_SLOTS);

		l->due = ahead ? slot_due(shift, slot + lowest_set_bit(ahead)) : NEVER;
	}
}

static NOINLINE void cascade(wheel_t *wheel, int64_t tick)
{
	link_t *older = wheel->door.unsorted.next; /* they can wait longer */

	wheel->cascade_due = NEVER;
	for (struct wheel_level *l = wheel->levels + 1; l < wheel->levels + WHEEL_LEVELS; l++) {
		empty_due_slots(l, l->shift, tick, older);
		wheel->cascade_due = MIN(wheel->cascade_due, l->due);
	}
}

static NOINLINE void file_some_unsorted(wheel_t *wheel, int64_t present)
{
	link_t *next = wheel->door.unsorted.next;

	for (int i = 0; i < WHEEL_VISIT_LIMIT && next != &wheel->door.unsorted; i++) {
		struct timer *t = container_of(next, struct timer, link);
		int64_t tick = firing_tick(t->deadline);

		next = next->next;
		if (unlikely(tick <= present))
			list_append(&wheel->expired, &t->link);
		else
			file(wheel, t, tick);
	}
	list_drop_up_to(&wheel->door.unsorted, next);
}

void wheel_advance(wheel_t *wheel, int64_t now)
{
	int64_t tick =
		MAX(now >> TICK_BITS, wheel->tick); /* another hart may have been here since */

	empty_due_slots(&wheel->levels[0], 0, tick, &wheel->expired);
	if (wheel->cascade_due <= tick)
		cascade(wheel, tick);
	turn_to(wheel, tick);
	if (!list_is_empty(&wheel->door.unsorted))
		file_some_unsorted(wheel, tick);
}

void wheel_plan_visit(wheel_t *wheel)
{
	int64_t due = MIN(wheel->levels[0].due, wheel->cascade_due);
	int64_t visit = due == NEVER ? FOREVER : due << TICK_BITS;

	if (!list_is_empty(&wheel->door.unsorted) || !list_is_empty(&wheel->expired))
		visit = MIN(visit, clock_now() + BREATHER);
	set_next_visit(wheel, visit);
}

void wheel_put_off_visit(wheel_t *wheel, int64_t earliest)
{
	set_next_visit(wheel, MAX(wheel->next_visit, earliest));
}

static size_t count_in(link_t *list, bool (*counts)(const struct timer *t), size_t most)
{
	size_t count = 0;

	for (link_t *link = list->next; link != list && count < most; link = link->next)
		count += counts(container_of(link, struct timer, link));
	return count;
}

size_t wheel_count(wheel_t *wheel, bool (*counts)(const struct timer *t), size_t most)
{
	size_t count = count_in(&wheel->door.unsorted, counts, most);

	count += count_in(&wheel->expired, counts, most - count);
	for (int level = 0; level < WHEEL_LEVELS && count < most; level++)
		for (uint64_t slots = wheel->levels[level].occupied; slots; slots &= slots - 1)
			count += count_in(&wheel->levels[level].slots[lowest_set_bit(slots)],
					  counts, most - count);
	return count;
}
