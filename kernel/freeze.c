#include "kernel/freeze.h"
#include "kernel/clock.h"

/* Counts up as each freeze begins and ends, so it is odd during one. */
static uint64_t freeze_number;

static struct {
	uint64_t freeze_number; /* `frame` is good during this one */
	struct frame frame;
} stands[MAX_HARTS];

ALWAYS_INLINE void take_stand(uint64_t number)
{
	stands[this_hart()->id].frame = frame_here();
	word_store_release(&stands[this_hart()->id].freeze_number, number);
}

void freeze_this_hart(void)
{
	uint64_t number = word_load_acquire(&freeze_number);

	if (number % 2 == 0) /* the freezer ran out of patience */
		return;
	take_stand(number);
	for (unsigned rounds = 0; word_load_acquire(&freeze_number) == number; hart_pause(&rounds))
		if (word_load(&this_hart()->requests) & HART_HALT)
			arch_halt();
}

const struct frame *frozen_at(const struct hart *hart)
{
	return word_load_acquire(&stands[hart->id].freeze_number) == word_load(&freeze_number)
		       ? &stands[hart->id].frame
		       : NULL;
}

/* Of two harts that want to freeze each other, the second waits its turn frozen. */
static uint64_t begin_freeze(void)
{
	for (;;) {
		uint64_t number = word_load(&freeze_number);

		if (number % 2 == 0 && word_cas(&freeze_number, number, number + 1))
			return number + 1;
		freeze_this_hart();
	}
}

void with_harts_frozen(void (*fn)(void *), void *arg, int64_t patience)
{
	uint64_t number = begin_freeze();
	int64_t deadline = time_after(time_now(), patience);

	take_stand(number);
	hart_request_of_others(HART_FREEZE);
	for (int id = 0; id < hart_count; id++)
		for (unsigned rounds = 0; !frozen_at(harts[id]) && time_now() < deadline;)
			hart_pause(&rounds);
	fn(arg);
	word_store_release(&freeze_number, number + 1);
}
