/* Unbounded queues of Gs: private lists, and locked ones such as the global queue. */
#pragma once

#include "sched/types.h"

ALWAYS_INLINE struct g_list g_list_of(struct g *g)
{
	return (struct g_list){g, g, 1};
}

/* `more` is not empty. */
ALWAYS_INLINE void g_list_join(struct g_list *list, struct g_list more)
{
	if (likely(list->length))
		list->last->next = more.first;
	else
		list->first = more.first;
	list->last = more.last;
	word_store(&list->length, list->length + more.length);
}

ALWAYS_INLINE void g_list_push(struct g_list *list, struct g *g)
{
	g_list_join(list, g_list_of(g));
}

/* NULL if it is empty. */
ALWAYS_INLINE struct g *g_list_pop(struct g_list *list)
{
	struct g *g = list->first;

	if (!list->length)
		return NULL;
	list->first = g->next;
	word_store(&list->length, list->length - 1);
	return g;
}

/* Without the lock, so it may be out of date at once. */
ALWAYS_INLINE size_t g_queue_length(const struct g_queue *queue)
{
	return word_load(&queue->list.length);
}

ALWAYS_INLINE void g_queue_join(struct g_queue *queue, struct g_list more)
{
	spin_lock(&queue->lock);
	g_list_join(&queue->list, more);
	spin_unlock(&queue->lock);
}

/* For a queue that is seldom empty. */
ALWAYS_INLINE struct g *g_queue_lock_and_pop(struct g_queue *queue)
{
	spin_lock(&queue->lock);

	struct g *g = g_list_pop(&queue->list);

	spin_unlock(&queue->lock);
	return g;
}

ALWAYS_INLINE struct g *g_queue_pop(struct g_queue *queue)
{
	return g_queue_length(queue) ? g_queue_lock_and_pop(queue) : NULL;
}

/* Takes up to `most` Gs from the front. */
static inline struct g_list g_queue_take(struct g_queue *queue, size_t most)
{
	spin_lock(&queue->lock);

	struct g_list taken = {.first = queue->list.first, .length = MIN(most, queue->list.length)};

	for (size_t i = 0; i < taken.length; i++) {
		taken.last = queue->list.first;
		queue->list.first = taken.last->next;
	}
	word_store(&queue->list.length, queue->list.length - taken.length);
	spin_unlock(&queue->lock);
	return taken;
}

/* False if g is not in it. */
static inline bool g_queue_remove(struct g_queue *queue, struct g *g)
{
	struct g_list *list = &queue->list;
	struct g *before = NULL;
	size_t place = 0;

	spin_lock(&queue->lock);
	for (struct g *other = list->first; place < list->length && other != g;
	     other = other->next, place++)
		before = other;

	bool found = place < list->length;

	if (found) {
		*(before ? &before->next : &list->first) = g->next;
		if (list->last == g)
			list->last = before;
		count_up(&list->length, -1);
	}
	spin_unlock(&queue->lock);
	return found;
}

static inline struct g_list g_queue_take_all(struct g_queue *queue)
{
	if (!g_queue_length(queue))
		return (struct g_list){0};
	spin_lock(&queue->lock);

	struct g_list all = queue->list;

	word_store(&queue->list.length, 0);
	spin_unlock(&queue->lock);
	return all;
}
