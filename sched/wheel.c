#include "sched/wheel.h"

void wheel_init(wheel_t *wheel)
{
	wheel_set_next_visit(wheel, FOREVER);
	wheel->cascade_due = NO_TICK;
	list_init(&wheel->door.unsorted);
	list_init(&wheel->expired);
	for (int level = 0; level < WHEEL_LEVELS; level++) {
		struct wheel_level *l = &wheel->levels[level];

		l->occupied = 0;
		l->due = NO_TICK;
		l->reach = FOREVER;
		l->shift = level * LEVEL_BITS;
		for (int slot = 0; slot < WHEEL_SLOTS; slot++)
			list_init(&l->slots[slot]);
	}
	wheel->tick = 0;
	extend_reach(wheel);
}

static void cascade(wheel_t *wheel)
{
	link_t *older = wheel->door.unsorted.next; /* they can wait longer */

	wheel->cascade_due = NO_TICK;
	for (struct wheel_level *l = wheel->levels + 1; l < wheel->levels + WHEEL_LEVELS; l++) {
		if (l->due == NO_TICK)
			continue;
		empty_due_slots(l, l->shift, wheel->tick, older);
		wheel->cascade_due = MIN(wheel->cascade_due, l->due);
	}
}

/* Cascades what is due, and files a portion of the unsorted timers. */
void wheel_sort(wheel_t *wheel)
{
	int64_t present = wheel->tick;

	if (wheel->cascade_due <= present)
		cascade(wheel);
	extend_reach(wheel);

	link_t *next = wheel->door.unsorted.next;

	for (long room = WHEEL_VISIT_LIMIT; room && next != &wheel->door.unsorted; room--) {
		struct timer *t = container_of(next, struct timer, link);
		int64_t tick = firing_tick(t->deadline);

		next = next->next;
		if (unlikely(tick <= present))
			list_append(&wheel->expired, &t->link);
		else
			wheel_file_at(wheel, t, tick);
	}
	list_drop_up_to(&wheel->door.unsorted, next);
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
