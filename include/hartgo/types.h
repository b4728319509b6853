/* The objects that programs allocate themselves. Their fields are private. */
#pragma once

#include <hartgo_cpu.h>
#include <stddef.h>

/* Gives a function a prefix for the linker, so that a program's own may have the same name. */
#define HARTGO_SYMBOL(name) __asm__("hartgo_" #name)

struct chan;

struct hartgo_spinlock {
	uintptr_t held;
};

/* A node of a circular list, or its head. */
struct hartgo_link {
	struct hartgo_link *next, *prev;
};

/* Puts the chain from `first` to `last` just before `place`. */
HARTGO_INLINE void hartgo_link_insert(struct hartgo_link *place, struct hartgo_link *first,
				      struct hartgo_link *last)
{
	struct hartgo_link *before = place->prev;

	first->prev = before;
	last->next = place;
	before->next = first;
	place->prev = last;
}

HARTGO_INLINE void hartgo_link_remove(struct hartgo_link *node)
{
	struct hartgo_link *next = node->next, *prev = node->prev;

	prev->next = next;
	next->prev = prev;
}

/* Parked Gs, oldest first. */
struct hartgo_waitq {
	struct hartgo_waiter *first, *last;
};

struct mutex {
	uintptr_t owner; /* the holder's G, with a flag for waiters; 0 when free */
	struct hartgo_spinlock lock;
	struct hartgo_waitq waiters;
};

struct waitgroup {
	intptr_t state; /* twice the counter, plus one if there are waiters */
	struct hartgo_spinlock lock;
	struct hartgo_waitq waiters;
};

struct timer {
	struct hartgo_link link;
	uintptr_t home; /* the wheel whose lock guards it, with a flag while it is pending */
	int64_t deadline;
	void (*fn)(void *);
	void *arg;
};

struct select_case {
	struct chan *chan;
	void *value;
	bool *ok;
	bool sends;
};
