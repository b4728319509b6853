/* The steps that channel operations and select share. struct chan is in <hartgo/chan.h>. */
#pragma once

#include "sched/waitq.h"

/* A floor that no cursor is above. */
#define CHAN_NO_INLINE UINTPTR_MAX

void chan_init(struct chan *c, size_t value_size, size_t capacity);

HIDDEN uintptr_t chan_lock_contended(struct chan *c);

/* Returns the tail, which is the caller's to keep until it unlocks. */
ALWAYS_INLINE uintptr_t chan_lock(struct chan *c)
{
	uintptr_t tail = word_swap_acquire(&c->tail, HARTGO_CHAN_LOCKED);

	return likely(tail != HARTGO_CHAN_LOCKED) ? tail : rare_call(chan_lock_contended, c);
}

ALWAYS_INLINE void chan_unlock(struct chan *c, uintptr_t tail)
{
	word_store_release(&c->tail, tail);
}

/* The tail as a cursor, even if c is closed. */
ALWAYS_INLINE uintptr_t chan_cursor(const struct chan *c, uintptr_t tail)
{
	return tail == HARTGO_CHAN_CLOSED ? c->last_tail : tail;
}

/* Of the values in the buffer. */
static inline size_t chan_count(const struct chan *c, uintptr_t head, uintptr_t tail)
{
	uintptr_t cursor = chan_cursor(c, tail);

	return (head - cursor + (head < cursor ? c->top - c->bottom : 0)) / c->slot_size;
}

ALWAYS_INLINE uintptr_t chan_advance(const struct chan *c, uintptr_t cursor)
{
	return cursor - c->slot_size == c->bottom ? c->top : cursor - c->slot_size;
}

/* These take the tail of an open channel. An unbuffered one is both. */

ALWAYS_INLINE bool chan_is_empty(const struct chan *c, uintptr_t tail)
{
	return tail == HARTGO_CHAN_UNBUFFERED || tail == word_load(&c->head);
}

ALWAYS_INLINE bool chan_is_full(const struct chan *c, uintptr_t tail)
{
	return tail == HARTGO_CHAN_UNBUFFERED || chan_advance(c, tail) == word_load(&c->head);
}

HIDDEN void chan_copy_bytes(void);

/* `volatile` keeps the compiler from making a call of it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#define CHAN_COPY_BY(type, to, from, size)                                                         \
	for (size_t offset_ = 0; offset_ < (size); offset_ += sizeof(type))                        \
	*(volatile type *)((char *)(to) + offset_) = *(const type *)((const char *)(from) + offset_)
/* NOLINTEND(bugprone-macro-parentheses) */

/* `to` may be NULL. Most values are a word or a few, which are not worth a call. */
ALWAYS_INLINE void chan_copy(const struct chan *c, void *to, const void *from)
{
	typedef uint64_t __attribute__((may_alias)) word_t;
	typedef uint32_t __attribute__((may_alias)) half_word_t;
	uintptr_t low_bits = (uintptr_t)to | (uintptr_t)from;

	if (unlikely(!to))
		return;
	if (likely(!(low_bits & c->word_misfit))) {
		*(word_t *)to = *(const word_t *)from;
		return;
	}

	size_t size = c->value_size;

	if (!size)
		return;
	if (size > HARTGO_CHAN_INLINE_SIZE || (low_bits | size) % sizeof(half_word_t)) {
		this_m()->chan_copy = (struct chan_copy){to, from, size};
		rare_call(chan_copy_bytes, 0);
	} else if ((low_bits | size) % sizeof(word_t)) {
		CHAN_COPY_BY(half_word_t, to, from, size);
	} else {
		CHAN_COPY_BY(word_t, to, from, size);
	}
}

/* For a receive from a closed channel. A woken G does it itself, so a close touches no stack. */
void chan_zero(const struct chan *c, void *value);

void refuse_send_on_closed(void);

/* c is locked for the rest. */

/* There is room, and no receiver waits. Returns the new tail. */
ALWAYS_INLINE uintptr_t chan_put(struct chan *c, const void *value, uintptr_t tail)
{
	chan_copy(c, (void *)(tail - c->slot_size), value);
	tail = chan_advance(c, tail);
	word_store(&c->tail_floor, (c->head < tail ? c->head : c->bottom) + c->slot_size);
	return tail;
}

/* The buffer is not empty, and `tail` is a cursor. */
ALWAYS_INLINE void chan_get(struct chan *c, void *value, uintptr_t tail)
{
	chan_copy(c, value, (void *)(c->head - c->slot_size));
	word_store(&c->head, chan_advance(c, c->head));
	word_store(&c->head_floor, c->head < tail ? c->bottom + c->slot_size : tail);
}

/* Before a wait. The G that can end it must come here to do so, and not take its inline path. */
ALWAYS_INLINE void chan_shut_out_partner(struct chan *c, bool sends, uintptr_t tail)
{
	if (tail != HARTGO_CHAN_UNBUFFERED)
		word_store(sends ? &c->head_floor : &c->tail_floor, CHAN_NO_INLINE);
}

/* c is open. Either sends the value, unlocks and returns true, or leaves c ready for a wait. */
ALWAYS_INLINE bool chan_try_send(struct chan *c, const void *value, uintptr_t tail)
{
	waiter_t *receiver = waitq_take(&c->receivers);

	if (receiver) { /* hand it over directly. c lives at least until that G is readied */
		chan_unlock(c, tail);
		chan_copy(c, receiver->value, value);
		ready(receiver->g);
		return true;
	}
	if (chan_is_full(c, tail)) {
		chan_shut_out_partner(c, true, tail);
		return false;
	}
	chan_unlock(c, chan_put(c, value, tail));
	return true;
}

/* The same for receiving. */
ALWAYS_INLINE bool chan_try_recv(struct chan *c, void *value, uintptr_t tail)
{
	waiter_t *sender = waitq_take(&c->senders);

	if (!sender) {
		if (chan_is_empty(c, tail)) {
			chan_shut_out_partner(c, false, tail);
			return false;
		}
		chan_get(c, value, tail);
		chan_unlock(c, tail);
		return true;
	}
	if (tail == HARTGO_CHAN_UNBUFFERED) {
		chan_copy(c, value, sender->value);
	} else { /* it was waiting for this room */
		chan_get(c, value, tail);
		tail = chan_put(c, sender->value, tail);
		if (c->senders.first)
			chan_shut_out_partner(c, true, tail);
	}
	chan_unlock(c, tail);
	ready(sender->g);
	return true;
}

/* c is closed. Unlocks, and returns whether there was a value left. */
bool chan_recv_leftover(struct chan *c, void *value);
