/* Channels. A waker's last touch of the channel comes before it readies anyone, who may free it. */
#include "sched/chan.h"

#include <string.h>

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

void chan_init(struct chan *c, size_t value_size, size_t capacity)
{
	/* Field by field, as the compiler would call memset for all at once. */
	c->value_size = value_size;
	c->capacity = capacity;
	/* Values of no size still move the cursors, over addresses that are never used. */
	c->slot_size = value_size ?: 1;
	c->bottom = value_size ? (uintptr_t)c->buffer : HARTGO_CHAN_LOCKED;
	c->top = c->bottom + (capacity + 1) * c->slot_size;
	c->head = c->tail = capacity ? c->top : HARTGO_CHAN_UNBUFFERED;
	c->head_floor = c->tail_floor = CHAN_NO_INLINE;
	c->word_misfit = value_size == sizeof(uint64_t) ? sizeof(uint64_t) - 1 : UINTPTR_MAX;
	c->senders.first = c->receivers.first = NULL;
	c->is_gate = false;
	c->list = NULL;
}

struct chan *chan_make(size_t value_size, size_t capacity)
{
	size_t slots = capacity ? capacity + 1 : 0, bytes;

	if ((capacity | value_size) > PTRDIFF_MAX ||
	    __builtin_mul_overflow(slots, value_size, &bytes) || bytes > PTRDIFF_MAX)
		return NULL;

	struct chan *c = heap_alloc(sizeof(*c) + bytes, NEED_ORDINARY);

	if (!c)
		return NULL;
	chan_init(c, value_size, capacity);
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

uintptr_t chan_lock_contended(struct chan *c)
{
	for (unsigned rounds = 0;; hart_pause(&rounds)) {
		if (word_load(&c->tail) == HARTGO_CHAN_LOCKED)
			continue;

		uintptr_t tail = word_swap_acquire(&c->tail, HARTGO_CHAN_LOCKED);

		if (tail != HARTGO_CHAN_LOCKED)
			return tail;
	}
}

/* Under the lock: between two looks at the tail, other harts could take it round the whole ring. */
size_t hartgo_chan_length(struct chan *c)
{
	hart_mask();

	uintptr_t tail = chan_lock(c);
	size_t length = chan_count(c, c->head, tail);

	chan_unlock(c, tail);
	hart_unmask();
	return length;
}

/* Its arguments come in the M. On the stack they would cost every operation a frame. */
void chan_copy_bytes(void)
{
	const struct chan_copy *copy = &this_m()->chan_copy;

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

bool chan_recv_leftover(struct chan *c, void *value)
{
	bool is_left = c->head != c->last_tail;

	if (is_left)
		chan_get(c, value, c->last_tail);
	else
		chan_zero(c, value);
	chan_unlock(c, HARTGO_CHAN_CLOSED);
	return is_left;
}

ALWAYS_INLINE void join_and_unlock(struct chan *c, bool sends, void *value, uintptr_t tail)
{
	waiter_t *w = &this_g()->waiter;

	w->value = value;
	word_store(&this_g()->awaited, c);
	set_waiting(sends ? G_CHAN_SEND : G_CHAN_RECEIVE);
	waitq_append(sends ? &c->senders : &c->receivers, w);
	chan_unlock(c, tail);
}

/* False if it was a close that ended the wait. */
ALWAYS_INLINE bool wait_for_partner(void)
{
	park();
	hart_unmask();
	return likely(!word_load(&this_g()->waiter.closed));
}

/* The waits are functions of their own, so that only they pay for saving registers. */
static NOINLINE void wait_to_send(void)
{
	if (!wait_for_partner())
		refuse_send_on_closed();
}

static NOINLINE bool wait_to_receive(void)
{
	if (wait_for_partner())
		return true;

	waiter_t *w = &this_g()->waiter;

	w->closed = false;
	chan_zero(this_g()->awaited, w->value);
	return false;
}

static NOINLINE bool receive_from_closed(struct chan *c, void *value)
{
	bool received = chan_recv_leftover(c, value);

	hart_unmask();
	return received;
}

ALWAYS_INLINE void send_to_open(struct chan *c, const void *value, uintptr_t tail)
{
	if (!chan_try_send(c, value, tail)) {
		join_and_unlock(c, true, (void *)value, tail);
		return wait_to_send();
	}
	hart_unmask();
}

ALWAYS_INLINE bool receive_from_open(struct chan *c, void *value, uintptr_t tail)
{
	if (!chan_try_recv(c, value, tail)) {
		join_and_unlock(c, false, value, tail);
		return wait_to_receive();
	}
	hart_unmask();
	return true;
}

/* What the inline parts do, for a value whose size the compiler could not see. */

ALWAYS_INLINE void send_above_floor(struct chan *c, const void *value, uintptr_t tail)
{
	tail -= c->slot_size;
	chan_copy(c, (void *)tail, value);
	chan_unlock(c, tail);
	hart_unmask();
}

ALWAYS_INLINE bool receive_above_floor(struct chan *c, void *value, uintptr_t tail)
{
	word_store(&c->head, c->head - c->slot_size);
	chan_copy(c, value, (void *)c->head);
	chan_unlock(c, tail);
	hart_unmask();
	return true;
}

/* The compiler makes a copy for unbuffered channels, which knows nothing of buffers. */

void hartgo_chan_send(struct chan *c, const void *value, uintptr_t tail)
{
	if (tail == HARTGO_CHAN_UNBUFFERED)
		return send_to_open(c, value, HARTGO_CHAN_UNBUFFERED);
	if (tail > word_load(&c->tail_floor))
		return send_above_floor(c, value, tail);
	if (unlikely(tail == HARTGO_CHAN_LOCKED))
		tail = rare_call(chan_lock_contended, c);
	if (unlikely(tail == HARTGO_CHAN_CLOSED))
		return refuse_send_on_closed();
	send_to_open(c, value, tail);
}

bool hartgo_chan_recv(struct chan *c, void *value, uintptr_t tail)
{
	if (tail == HARTGO_CHAN_UNBUFFERED)
		return receive_from_open(c, value, HARTGO_CHAN_UNBUFFERED);
	if (tail > HARTGO_CHAN_LOCKED && c->head > c->head_floor)
		return receive_above_floor(c, value, tail);
	if (unlikely(tail == HARTGO_CHAN_LOCKED))
		tail = rare_call(chan_lock_contended, c);
	if (unlikely(tail == HARTGO_CHAN_CLOSED))
		return receive_from_closed(c, value);
	return receive_from_open(c, value, tail);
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

	uintptr_t tail = chan_lock(c);

	if (tail == HARTGO_CHAN_CLOSED)
		panic("close of closed channel");
	c->last_tail = tail;
	/* Between portions c cannot be freed, because the Gs taken so far are still parked. */
	while (waitq_take_some(&c->receivers, &waiting, true) ||
	       waitq_take_some(&c->senders, &waiting, true)) {
		chan_unlock(c, HARTGO_CHAN_CLOSED);
		hart_unmask();
		hart_mask();
		chan_lock(c);
	}
	chan_unlock(c, HARTGO_CHAN_CLOSED);
	ready_all(waiting);
	hart_unmask();
}
