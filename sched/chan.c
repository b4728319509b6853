/* Channels. A waker's last touch of the channel comes before it readies anyone, who may free it. */
#include "sched/chan.h"

#include <string.h>

ALWAYS_INLINE void close_inline_paths(struct chan *c)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < HARTGO_CHAN_INLINE_SIZES; i++)
		word_store(&c->inline_limit[i], 0);
}

ALWAYS_INLINE void enlist(struct chan *c)
{
	hart_mask();

	struct hartgo_chan_list *channels = &this_m()->channels;

	c->list = channels;
	spin_lock(&channels->lock);
	list_append(&channels->list, &c->link);
	spin_unlock(&channels->lock);
	hart_unmask();
}

ALWAYS_INLINE void delist(struct chan *c)
{
	struct hartgo_chan_list *channels = c->list;

	hart_mask();
	spin_lock(&channels->lock);
	list_remove(&c->link);
	c->list = NULL;
	spin_unlock(&channels->lock);
	hart_unmask();
}

struct chan *chan_make(size_t value_size, size_t capacity)
{
	size_t slots = capacity, bytes;

	while (slots & (slots - 1)) /* up to a power of two */
		slots += slots & -slots;
	if (capacity > PTRDIFF_MAX || __builtin_mul_overflow(slots, value_size, &bytes) ||
	    bytes > PTRDIFF_MAX)
		return NULL;

	struct chan *c = heap_alloc(sizeof(*c) + bytes, NEED_ORDINARY);

	if (!c)
		return NULL;
	/* Field by field, as the compiler would call memset for all at once. */
	c->length = c->head = 0;
	c->slot_mask = slots - 1;
	c->capacity = capacity;
	c->value_size = value_size;
	c->senders = c->receivers = (waitq_t){0};
	c->closed = false;
	c->list = NULL;
	close_inline_paths(c);
	if (capacity && hartgo_chan_inline_size(value_size))
		c->inline_limit[lowest_set_bit(value_size)] = capacity - 1;
	if (capacity && value_size >= sizeof(void *))
		enlist(c);
	return c;
}

void chan_free(struct chan *c)
{
	if (c && (c->senders.first || c->receivers.first))
		panic("chan_free of a channel that a G is waiting on");
	if (c && c->list)
		delist(c);
	heap_free(c);
}

size_t chan_lock_contended(struct chan *c)
{
	for (unsigned rounds = 0;; hart_pause(&rounds)) {
		if (word_load(&c->length) == HARTGO_CHAN_LOCKED)
			continue;

		size_t length = word_swap_acquire(&c->length, HARTGO_CHAN_LOCKED);

		if (length != HARTGO_CHAN_LOCKED)
			return length;
	}
}

size_t hartgo_chan_length(struct chan *c)
{
	hart_mask();

	size_t length = chan_lock(c);

	chan_unlock(c, length);
	hart_unmask();
	return length;
}

void chan_copy_bytes(const struct chan_copy *copy)
{
	memcpy(copy->to, copy->from, copy->size);
}

void chan_zero(const struct chan *c, void *value)
{
	if (value)
		memset(value, 0, c->value_size);
}

/* Callers do not know that it never returns, so they jump to it and need no frame of their own. */
__attribute__((noipa)) void refuse_send_on_closed(void)
{
	panic("send on closed channel");
}

/* Unlocks, and parks until a value has passed (true) or c is closed. */
ALWAYS_INLINE bool wait_in(waitq_t *q, struct chan *c, void *value, size_t length,
			   enum g_status reason)
{
	waiter_t *w = &this_g()->waiter;

	w->value = value;
	w->ok = true; /* unless a close says otherwise */
	word_store(&this_g()->awaited, q);
	set_waiting(reason);
	waitq_append(q, w);
	chan_unlock(c, length);
	park();
	hart_unmask();
	return this_g()->waiter.ok;
}

/* The waits are functions of their own, so that only they pay for saving registers. */
static NOINLINE void wait_to_send(struct chan *c, const void *value, size_t length)
{
	if (unlikely(!wait_in(&c->senders, c, (void *)value, length, G_CHAN_SEND)))
		refuse_send_on_closed();
}

static NOINLINE bool wait_to_receive(struct chan *c, void *value, size_t length)
{
	if (likely(wait_in(&c->receivers, c, value, length, G_CHAN_RECEIVE)))
		return true;
	chan_zero(c, this_g()->waiter.value);
	return false;
}

static NOINLINE bool receive_from_closed(struct chan *c, void *value, size_t length)
{
	bool received = chan_try_recv(c, value, length, true);

	if (!received) {
		chan_zero(c, value);
		chan_unlock(c, length);
	}
	hart_unmask();
	return received;
}

void hartgo_chan_send(struct chan *c, const void *value, size_t length)
{
	if (unlikely(length == HARTGO_CHAN_LOCKED))
		length = rare_call(chan_lock_contended, c);
	if (unlikely(c->closed))
		return refuse_send_on_closed();
	if (!chan_try_send(c, value, length))
		return wait_to_send(c, value, length);
	hart_unmask();
}

bool hartgo_chan_recv(struct chan *c, void *value, size_t length)
{
	if (unlikely(length == HARTGO_CHAN_LOCKED))
		length = rare_call(chan_lock_contended, c);
	if (unlikely(c->closed))
		return receive_from_closed(c, value, length);
	if (!chan_try_recv(c, value, length, false))
		return wait_to_receive(c, value, length);
	hart_unmask();
	return true;
}

void hartgo_chan_wait_for_ever(bool sending)
{
	hart_mask();
	set_waiting(sending ? G_NIL_CHAN_SEND : G_NIL_CHAN_RECEIVE);
	park();
	panic("a G that waits on a NULL channel was readied");
}

void chan_close(struct chan *c)
{
	struct g_list waiting = {0};

	if (!c)
		panic("null pointer: close of NULL channel");
	hart_mask();

	size_t length = chan_lock(c);

	if (c->closed)
		panic("close of closed channel");
	word_store(&c->closed, true);
	close_inline_paths(c);
	/* Between portions c cannot be freed, because the Gs taken so far are still parked. */
	while (waitq_take_some(&c->receivers, &waiting) || waitq_take_some(&c->senders, &waiting)) {
		chan_unlock(c, length);
		hart_unmask();
		hart_mask();
		length = chan_lock(c);
	}
	chan_unlock(c, length);
	ready_all(waiting);
	hart_unmask();
}
