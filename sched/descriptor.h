/* The memory of Gs: making, reusing and listing their descriptors. */
#pragma once

#include "sched/types.h"

/* Sets POOL_GS up. A descriptor from it is dead, and has no stack and no extras. */
void descriptors_init(void);

/* Gives a descriptor's extras their defaults again. */
void descriptor_clear_extras(struct g *g);

/* Visits the live Gs. `locked` is false in a panic, where the lock's holder may have halted. */
void for_each_g(void (*visit)(struct g *g, void *context), void *context, bool locked);

/*
 * A walk that lets go of the lock between Gs. It keeps its place by two dead descriptors in the
 * list, which other walks pass over.
 */
struct g_walk {
	struct g place, end;
};

void g_walk_begin(struct g_walk *walk);
/* Visits the next live G, with the lock held. If there is none, ends the walk and returns false. */
bool g_walk_step(struct g_walk *walk, void (*visit)(struct g *g, void *context), void *context);
/* Passes over a few dozen Gs, and stops before one with this id. */
void g_walk_skip_towards(struct g_walk *walk, uint64_t id);

/* For a visitor that knows that its G cannot end. */
void descriptors_unlock(void);
void descriptors_lock(void);
bool descriptors_try_lock(void);

size_t descriptor_count(void); /* live or not */
/* With the lock held: the next descriptor, live or not. NULL stands for both ends of the list. */
struct g *descriptor_after(const struct g *g);
/* The packer's places in the list. One whose descriptor leaves it moves on to the next. */
extern HIDDEN struct g *descriptor_marks[2];

/* Runs on each descriptor before it is freed. sched/inherit.c sets it. */
extern HIDDEN void (*descriptor_forget)(struct g *g);

/* What g->seal holds while g is a descriptor. */
static inline uintptr_t descriptor_seal(const struct g *g)
{
	return (uintptr_t)g ^ 0x6861727467303030;
}

/* A G may end while it holds a mutex, so g may point at memory that is no G any more. */
static inline bool g_is_alive(const struct g *g)
{
	return memory_is_readable(&g->seal) && word_load_acquire(&g->seal) == descriptor_seal(g) &&
	       word_load(&g->status) != G_DEAD;
}
