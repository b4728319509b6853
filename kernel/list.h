/* Circular, doubly linked lists whose nodes lie inside their elements. */
#pragma once

#include "kernel/base.h"

typedef struct hartgo_link link_t;

#define LIST_EMPTY(head)                                                                           \
	{                                                                                          \
		&(head), &(head)                                                                   \
	}
/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is a name to declare */
#define list_for_each(node, head)                                                                  \
	for (link_t *node = (head)->next; node != (head); node = node->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void list_init(link_t *head)
{
	head->next = head->prev = head;
}

static inline bool list_is_empty(const link_t *head)
{
	return head->next == head;
}

static inline void list_append(link_t *head, link_t *node)
{
	hartgo_link_insert(head, node, node);
}

static inline void list_prepend(link_t *head, link_t *node)
{
	hartgo_link_insert(head->next, node, node);
}

static inline void list_remove(link_t *node)
{
	hartgo_link_remove(node);
}

/* Forgets the nodes before `node`, without touching them. */
static inline void list_drop_up_to(link_t *head, link_t *node)
{
	head->next = node;
	node->prev = head;
}

/* Moves all of `from` to just before `place`. */
static inline void list_splice(link_t *place, link_t *from)
{
	if (list_is_empty(from))
		return;
	hartgo_link_insert(place, from->next, from->prev);
	list_init(from);
}
