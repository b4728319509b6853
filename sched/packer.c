/*
 * Two hands go round the list of all Gs, as in the clock algorithm for paging. The front hand
 * freezes a batch of stacks. After one flush of the TLBs, the back hand follows and packs those
 * that are still frozen. Any hart may do the next portion of this, and none adds to a G's switch.
 */
#include "sched/packer.h"
#include "kernel/pack.h"
#include "kernel/tlb.h"
#include "sched/descriptor.h"
#include "sched/g.h"

#define BATCH_PAGES 1024
#define PORTION_BUDGET 5000
#define SKIP_COST 50
#define ALWAYS_PERIOD (200 * MICROSECOND)

#define front_hand descriptor_marks[0]
#define back_hand descriptor_marks[1]

/* The packing lock guards these. */
static enum {
	FREEZING,
	FLUSHING,
	PACKING
} phase;
static struct sweep sweep;
static uint64_t flush_epoch;
static uint64_t passed; /* counts the Gs that the front hand has left behind */

/* Moves a hand past its G, unless the budget runs out. Real-time Gs are spared the faults. */
static bool advance(struct g **hand)
{
	const struct g *g = *hand;
	uintptr_t sp = word_load_acquire(&g->context.sp); /* 0 while it runs */
	const struct stack *stack = word_load(&g->stack);

	sweep.budget -= SKIP_COST;
	if (sp && stack && !(word_load(&g->traits) & G_REALTIME) &&
	    !pack_sweep(&sweep, stack, sp, word_load(&g->exit_hooks) & BIT(EXIT_LIBC)))
		return false;
	sweep.next = 0;
	*hand = descriptor_after(g);
	return true;
}

static void begin_batch(void)
{
	word_store(&packer.swept, passed);
	front_hand = back_hand = front_hand ?: descriptor_after(NULL);
	sweep = (struct sweep){0};
	phase = FREEZING;
}

static void freeze_portion(void)
{
	/* A batch ends between two Gs. */
	while (front_hand && (sweep.frozen < BATCH_PAGES || sweep.next)) {
		if (sweep.budget <= 0)
			return;
		if (!sweep.frozen) {
			back_hand = front_hand;
			word_store(&packer.swept, passed);
		}
		count_up(&passed, advance(&front_hand));
	}
	if (!sweep.frozen)
		return begin_batch();
	flush_epoch = tlb_start_flush();
	phase = FLUSHING;
}

static void pack_frozen_portion(void)
{
	sweep.is_flushed = true;
	while (back_hand && back_hand != front_hand) {
		if (sweep.budget <= 0)
			return;
		advance(&back_hand);
	}
	begin_batch();
}

static bool pack_portion(void)
{
	if (!pack_try_lock())
		return false;
	if (phase == FLUSHING && tlb_oldest_epoch() >= flush_epoch)
		phase = PACKING;

	bool can_work = phase != FLUSHING && descriptors_try_lock();

	if (can_work) {
		sweep.budget = PORTION_BUDGET;
		if (phase == FREEZING)
			freeze_portion();
		else
			pack_frozen_portion();
		descriptors_unlock();
	}
	pack_unlock();
	return can_work;
}

/* One more, as the front hand may be halfway through a G. */
static uint64_t after_a_lap(void)
{
	return word_load(&passed) + descriptor_count() + 1;
}

/* Only where an interrupt might have taken the hart from the caller anyway. */
static void let_new_gs_start(void)
{
	if (sched.options.preempt == PREEMPT_ASYNC &&
	    !(word_load(&this_g()->traits) & (G_REALTIME | G_SYSTEM | G_BLOCKING | G_STOPPER)))
		g_yield();
}

static void (*usual_alarm)(void);

static void alarm_and_pack(void)
{
	static int64_t due;
	static struct hart *ticking; /* the last to find that it was due */

	usual_alarm();
	if (time_now() >= word_load(&due)) {
		pack_portion();
		word_store(&ticking, this_hart());
		word_store(&due, time_now() + ALWAYS_PERIOD);
	}
	if (word_load(&ticking) == this_hart())
		alarm_no_later_than(word_load(&due));
}

void packer_init(enum packing_mode mode)
{
	if (mode == PACKING_OFF)
		return;
	packer = (struct packer){.pack_portion = pack_portion,
				 .let_new_gs_start = let_new_gs_start,
				 .after_a_lap = after_a_lap,
				 .always = mode == PACKING_ALWAYS};
	if (mode == PACKING_ALWAYS) {
		usual_alarm = interrupt_handlers.alarm;
		interrupt_handlers.alarm = alarm_and_pack;
		alarm_no_later_than(time_now());
	}
}
