/*
 * Walks a stack without frame pointers, which would cost every call. The build turns the
 * compiler's unwind information into the tables below: see tools/hartgo.
 */
#include "kernel/image.h"
#include "kernel/pack.h"
#include "kernel/panic.h"

#include <string.h>

#define MAX_LINES 40
#define MAX_HANDLER_DEPTH 12

/* Both tables are sorted by `start`, an offset in the image. */
struct function_name {
	uint32_t start;
	uint32_t name; /* an offset in hartgo_names */
};

/* The CFA is the stack pointer as it was at the call. */
struct unwind_rule {
	uint32_t start;
	uint32_t cfa_offset;
	uint16_t ra_below_cfa, fp_below_cfa; /* 0: still in its register */
	enum {
		NO_RULE,
		CFA_FROM_SP,
		CFA_FROM_FP
	} base;
};

extern const struct function_name hartgo_functions[];
extern const struct unwind_rule hartgo_unwind_rules[];
extern const uint32_t hartgo_function_count, hartgo_unwind_rule_count;
extern const char hartgo_names[];

/* The last entry that starts at or before `pc`, or NULL. */
static const void *look_up(const void *table, size_t count, size_t entry_size, uintptr_t pc)
{
	const uint32_t *found = NULL;

	if (pc < (uintptr_t)image_start || pc >= (uintptr_t)image_text_end)
		return NULL;
	for (size_t low = 0, high = count; low < high;) {
		size_t middle = (low + high) / 2;
		const uint32_t *start =
			(const uint32_t *)((const char *)table + middle * entry_size);

		if (*start <= pc - (uintptr_t)image_start) {
			found = start;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return found;
}

/* A damaged stack must not fault again. */
static bool restore(uintptr_t *saved, uintptr_t cfa, uint16_t below)
{
	return !below || (cfa % sizeof(*saved) == 0 &&
			  stack_read(saved, (const void *)(cfa - below), sizeof(*saved)));
}

bool step_to_caller(struct frame *f)
{
	if (frame_leave_interrupt(f))
		return true;

	const struct unwind_rule *rule =
		look_up(hartgo_unwind_rules, hartgo_unwind_rule_count, sizeof(*rule), f->pc);

	if (!rule || rule->base == NO_RULE)
		return false;

	uintptr_t cfa = (rule->base == CFA_FROM_SP ? f->sp : f->fp) + rule->cfa_offset;

	if (cfa < f->sp || !restore(&f->ra, cfa, rule->ra_below_cfa) ||
	    !restore(&f->fp, cfa, rule->fp_below_cfa))
		return false;
	/* One back, into the call: what follows a call that never returns is another function. */
	*f = (struct frame){.pc = f->ra - 1, .sp = cfa, .fp = f->fp};
	return true;
}

/* Skips the frames that repeat f's call, as runaway recursion leaves them. */
static unsigned skip_repeats(struct frame *f)
{
	unsigned repeats = 0;

	for (struct frame next = *f; step_to_caller(&next) && next.pc == f->pc; repeats++)
		*f = next;
	return repeats;
}

const char *function_name_at(uintptr_t pc)
{
	const struct function_name *function =
		look_up(hartgo_functions, hartgo_function_count, sizeof(*function), pc);

	return function ? hartgo_names + function->name : NULL;
}

struct frame frame_before_interrupt(struct frame at)
{
	struct frame f = at;

	for (int depth = 0; depth < MAX_HANDLER_DEPTH; depth++) {
		if (frame_leave_interrupt(&f))
			return f;
		if (!step_to_caller(&f))
			break;
	}
	return at;
}

/* NULL at the end of the stack. */
static const char *name_to_show(const struct frame *f)
{
	const char *name = function_name_at(f->pc);

	return name && strcmp(name, "g_start") != 0 ? name : NULL; /* where every G begins */
}

void backtrace_write(struct text *to, struct frame at)
{
	for (int line = 0; line < MAX_LINES; line++) {
		const char *name = name_to_show(&at);

		if (!name)
			return;
		text_printf(to, "  %s (%#lx)\n", name, at.pc - (uintptr_t)image_start);

		unsigned repeats = skip_repeats(&at);

		if (repeats)
			text_printf(to, "  ... and %u more of the same call\n", repeats);
		if (!step_to_caller(&at))
			return;
	}
	text_printf(to, "  ...\n");
}

uint64_t backtrace_hash(struct frame at)
{
	uint64_t hash = 0;
	int depth = 0;

	do
		hash = random_seed(hash + at.pc, 0);
	while (++depth < MAX_LINES && step_to_caller(&at) && name_to_show(&at));
	return hash;
}
