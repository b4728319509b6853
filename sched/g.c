#include "sched/g.h"
#include "sched/account.h"
#include "sched/descriptor.h"
#include "sched/inherit.h"
#include "sched/park.h"
#include "sched/timer.h"

#include <string.h>

#define ID_BATCH 64
#define MAX_NAME 63

void (*exit_hook_functions[EXIT_HOOKS])(void);

static uint64_t ids_handed_out;

/* Starting */

/* Ms take ids in batches, so that they seldom write the same word. */
ALWAYS_INLINE uint64_t new_id(struct m *m)
{
	if (unlikely(m->last_id % ID_BATCH == 0))
		m->last_id = word_add(&ids_handed_out, ID_BATCH);
	return ++m->last_id;
}

ALWAYS_INLINE struct g *bring_to_life(struct g *g, void (*fn)(void *), void *arg)
{
	struct m *m = this_m();

	word_store(&g->context.sp, 0);
	word_store(&g->fn, fn);
	word_store(&g->arg, arg);
	word_store(&g->id, new_id(m));
	count_up(&m->gs_started, 1);
	return g;
}

static struct g *g_create(void (*fn)(void *), void *arg)
{
	struct g *g = pool_get(POOL_GS, NEED_ORDINARY);

	return g ? bring_to_life(g, fn, arg) : NULL;
}

/* After a G could not be created: whether to try again. Unmasks meanwhile. */
static bool make_room_for_g(int *tries)
{
	hart_unmask();

	bool try_again = shortage_make_room(thread_local_layout.size, tries);

	hart_mask();
	return try_again;
}

static NOINLINE struct g *make_room_and_create(void (*fn)(void *), void *arg)
{
	struct g *g = NULL;

	for (int tries = 0; !g && make_room_for_g(&tries);)
		g = g_create(fn, arg);
	return g;
}

static NOINLINE int go_with_new_descriptor(void (*fn)(void *), void *arg)
{
	struct g *g = g_create(fn, arg) ?: make_room_and_create(fn, arg);

	if (g)
		ready(g);
	hart_unmask();
	return g ? 0 : -ENOMEM;
}

int go(void (*fn)(void *), void *arg)
{
	hart_mask();

	struct g *g = pool_try_get(POOL_GS);

	if (unlikely(!g))
		return go_with_new_descriptor(fn, arg);
	ready(bring_to_life(g, fn, arg));
	hart_unmask();
	return 0;
}

static char *copy_name(const char *name)
{
	size_t length = strnlen(name, MAX_NAME);
	char *copy = heap_alloc(length + 1, NEED_ORDINARY);

	if (copy) {
		memcpy(copy, name, length);
		copy[length] = '\0';
	}
	return copy;
}

static struct g *create_with(const struct g_options *options, unsigned traits, void (*fn)(void *),
			     void *arg)
{
	bool own_stack = options->stack_limit && options->stack_limit != G_STACK_DEFAULT;
	struct g *g = pool_get(POOL_GS, NEED_ORDINARY);
	char *name = g && options->name ? copy_name(options->name) : NULL;
	struct stack *stack =
		g && own_stack ? stack_create(options->stack_limit, NEED_ORDINARY) : NULL;

	if (!g || (options->name && !name) || (own_stack && !stack)) {
		heap_free(name);
		if (stack)
			stack_destroy(stack);
		if (g)
			pool_put(POOL_GS, g);
		return NULL;
	}
	bring_to_life(g, fn, arg);
	word_store_release(&g->name, name);
	word_store(&g->nice, options->nice);
	word_store(&g->own_rank, rank_of(options->nice, options->realtime));
	word_store(&g->rank, g->own_rank);
	word_or(&g->traits, traits | (options->realtime ? G_REALTIME : 0));
	if (gs_are_timed()) {
		task_of(g)->burst = options->burst;
		TRACE(trace_created(g));
	}
	word_store(&g->has_extras, true);
	g->has_own_stack = own_stack;
	if (stack)
		word_store_release(&g->context.sp, start_on(g, stack));
	return g;
}

int go_with_traits(struct g_options options, unsigned traits, void (*fn)(void *), void *arg)
{
	if (!fn || options.stack_limit > G_STACK_MAX || options.nice < -20 || options.nice > 19 ||
	    options.burst < 0 || options.start < 0)
		return -EINVAL;
	hart_mask();

	struct g *g;

	for (int tries = 0;
	     !(g = create_with(&options, traits, fn, arg)) && make_room_for_g(&tries);)
		;
	if (g && options.start > time_now()) {
		word_store(&g->status, G_NOT_STARTED);
		g->winner = NULL;
		timer_wake_at(g, options.start);
	} else if (g) {
		ready(g);
	}
	hart_unmask();
	return g ? 0 : -ENOMEM;
}

int go_with(struct g_options options, void (*fn)(void *), void *arg)
{
	return go_with_traits(options, 0, fn, arg);
}

struct g *g_create_main(void (*fn)(void *))
{
	struct g *g = create_with(&(struct g_options){.name = "main", .stack_limit = LARGE_STACK},
				  0, fn, NULL);

	if (!g)
		panic("out of memory: main cannot start");
	return g;
}

/* Ending */

void free_retired_stack(struct m *m)
{
	if (m->retired_own_stack)
		stack_destroy(m->retired_stack);
	else
		pool_put(POOL_STACKS, m->retired_stack);
	m->retired_stack = NULL;
}

/* Chooses where the hart goes after a G that ran on `stack`, and finds the stack a place. */
ALWAYS_INLINE uintptr_t leave_stack(struct g **next, struct stack *stack, bool own_stack)
{
	struct m *m = this_m();

	if (*next && !(*next)->stack && !own_stack) { /* a new G starts on it as it is */
		word_store(&m->current, *next);
		return start_on(*next, stack);
	}
	if (unlikely(own_stack || !pool_try_put(POOL_STACKS, stack))) {
		/* It may be unmapped, which cannot be done while standing on it. */
		m->retired_stack = stack;
		m->retired_own_stack = own_stack;
		return divert_to_g0(next);
	}
	return make_current(next);
}

static void spill_descriptor(struct g *g)
{
	pool_spill_and_put(POOL_GS, g);
}

ALWAYS_INLINE _Noreturn void end(struct g *g, struct g *next, bool own_stack)
{
	struct stack *stack = g->stack;

	g->stack = NULL;
	word_store(&g->status, G_DEAD);
	count_up(&this_m()->gs_finished, 1);
	if (!pool_try_put(POOL_GS, g))
		rare_call(spill_descriptor, g);

	uintptr_t sp = leave_stack(&next, stack, own_stack);

	context_jump(context_of(next), sp);
}

/* Called unmasked, because a hook may wait. */
static NOINLINE _Noreturn void end_with_extras(struct g *g)
{
	bool own_stack = g->has_own_stack;

	if (word_load(&g->traits) & G_BLOCKING)
		panic("a G ended between blocking_begin and blocking_end");
	for (enum exit_hook hook = 0; hook < EXIT_HOOKS; hook++)
		if (g_has_exit_hook(hook))
			(word_load(&exit_hook_functions[hook]))();
	if (own_stack)
		stack_shed(g->stack);
	hart_mask();
	inherit_end_g(g);
	TRACE(trace_end(g));

	struct g *next = pick(); /* first, as that is the end of its accounting */

	descriptor_clear_extras(g);
	word_store(&g->status, G_DEAD);
	word_store_release(&g->seal, descriptor_seal(g));
	end(g, next, own_stack);
}

void g_exit(void)
{
	end_with_extras(this_g());
}

/* The first and the last frame of every G. */
static NOINLINE void g_start(void)
{
	hart_unmask();

	this_g()->fn(this_g()->arg);

	if (unlikely(word_load(&this_g()->has_extras)))
		end_with_extras(this_g());
	hart_mask();

	struct g *next = pick();

	end(this_g(), next, false);
}

static void g_start_with_thread_locals(void)
{
	thread_locals_reset(this_g(), sizeof(struct g));
	g_start();
}

void gs_init(void)
{
	g_entry =
		thread_local_layout.size > sizeof(struct g) ? g_start_with_thread_locals : g_start;
	timer_create_g = g_create;
	descriptors_init();
}
