/*
 * A channel, and the sends and receives that only move a value into or out of its buffer. The rest
 * is sched/chan.c. Part of <hartgo.h>.
 */
#pragma once

/* What c->tail can hold besides a cursor, which is above them all. */
#define HARTGO_CHAN_UNBUFFERED 0
#define HARTGO_CHAN_CLOSED 1
#define HARTGO_CHAN_LOCKED 2

#define HARTGO_CHAN_INLINE_SIZE 64 /* larger values are worth a call */

/*
 * The buffer is a ring with a spare slot. Two cursors move down it: values go in below `tail` and
 * come out below `head`.
 *
 * While a cursor is above its floor, moving it is all there is to do: the slot is ready, the ring
 * does not wrap there, and no G waits to be woken. sched/chan.h sets the floors.
 */
struct chan {
	uintptr_t tail; /* also the lock: swap HARTGO_CHAN_LOCKED in, and what was there back */
	uintptr_t head, head_floor;
	size_t value_size;
	uintptr_t tail_floor;
	struct hartgo_waitq senders, receivers;
	size_t capacity, slot_size;
	uintptr_t bottom, top;
	uintptr_t last_tail;	       /* once it is closed */
	uintptr_t word_misfit;	       /* address bits that rule out copying a value as one word */
	bool is_gate;		       /* see sched/gate.h */
	struct hartgo_chan_list *list; /* NULL unless its buffer can hold a pointer */
	struct hartgo_link link;
	_Alignas(16) unsigned char buffer[];
};

/* Called masked, with what the swap on c->tail returned. They unlock and unmask. */
void hartgo_chan_send(struct chan *c, const void *value, uintptr_t tail);
bool hartgo_chan_recv(struct chan *c, void *value, uintptr_t tail);
_Noreturn void hartgo_chan_wait_for_ever(bool sending);
size_t hartgo_chan_length(struct chan *c);

/* Tells the compiler how the slot is aligned, so that it copies by words. */
HARTGO_INLINE void *hartgo_chan_slot_below(uintptr_t cursor, size_t size)
{
	void *slot = (void *)(cursor - size);

	return size % 8 == 0   ? __builtin_assume_aligned(slot, 8)
	       : size % 4 == 0 ? __builtin_assume_aligned(slot, 4)
			       : slot;
}

/* `size` is the compiler's view of the caller's variable, which c has yet to confirm. */
HARTGO_INLINE bool hartgo_chan_can_inline(const void *value, size_t size)
{
	return __builtin_constant_p(size) && size && size <= HARTGO_CHAN_INLINE_SIZE && value;
}

HARTGO_INLINE void chan_send(struct chan *c, const void *value)
{
	size_t size = __builtin_object_size(value, 1);

	if (!c)
		hartgo_chan_wait_for_ever(true);
	hart_mask();
	uintptr_t tail = word_swap_acquire(&c->tail, HARTGO_CHAN_LOCKED);

	if (!hartgo_chan_can_inline(value, size) || tail <= word_load(&c->tail_floor) ||
	    size != c->value_size) {
		hartgo_chan_send(c, value, tail);
		return;
	}
	__builtin_memcpy(hartgo_chan_slot_below(tail, size), value, size);
	word_store_release(&c->tail, tail - size);
	hart_unmask();
}

HARTGO_INLINE bool chan_recv(struct chan *c, void *value)
{
	size_t size = __builtin_object_size(value, 1);

	if (!c)
		hartgo_chan_wait_for_ever(false);
	hart_mask();
	uintptr_t tail = word_swap_acquire(&c->tail, HARTGO_CHAN_LOCKED);

	if (!hartgo_chan_can_inline(value, size) || tail <= HARTGO_CHAN_LOCKED ||
	    c->head <= c->head_floor || size != c->value_size)
		return hartgo_chan_recv(c, value, tail);

	uintptr_t head = c->head;

	__builtin_memcpy(value, hartgo_chan_slot_below(head, size), size);
	word_store(&c->head, head - size);
	word_store_release(&c->tail, tail);
	hart_unmask();
	return true;
}

HARTGO_INLINE size_t chan_length(struct chan *c)
{
	return c ? hartgo_chan_length(c) : 0;
}

HARTGO_INLINE size_t chan_capacity(const struct chan *c)
{
	return c ? c->capacity : 0;
}

HARTGO_INLINE struct select_case case_send(struct chan *c, const void *value)
{
	return (struct select_case){.chan = c, .value = (void *)value, .sends = true};
}

HARTGO_INLINE struct select_case case_recv(struct chan *c, void *value, bool *ok)
{
	return (struct select_case){.chan = c, .value = value, .ok = ok};
}
