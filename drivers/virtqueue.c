#include "drivers/virtqueue.h"
#include "kernel/hart.h"
#include "kernel/log.h"
#include "kernel/pages.h"

#include <string.h>

#define DESCRIPTOR_HAS_NEXT 1
#define DESCRIPTOR_DEVICE_WRITES 2
#define AVAILABLE_NO_INTERRUPT 1
#define USED_NO_NOTIFY 1

_Static_assert(sizeof(struct virtqueue_shared) <= PAGE_SIZE, "the rings must fit in a page");
_Static_assert(VIRTQUEUE_SIZE <= UINT8_MAX, "records count in bytes");

bool virtqueue_init(struct virtqueue *queue, volatile uint32_t *doorbell, unsigned index)
{
	void *page = page_alloc(NEED_ORDINARY);

	if (!page)
		return false;
	*queue = (struct virtqueue){.shared = memset(page, 0, PAGE_SIZE),
				    .doorbell = doorbell,
				    .index = index,
				    .free_count = VIRTQUEUE_SIZE};
	for (unsigned i = 0; i < VIRTQUEUE_SIZE; i++)
		queue->records[i].next = (i + 1) % VIRTQUEUE_SIZE;
	virtqueue_stop_interrupts(queue);
	return true;
}

void virtqueue_free(struct virtqueue *queue)
{
	if (queue->shared)
		page_free((void *)queue->shared);
	queue->shared = NULL;
}

void virtqueue_add(struct virtqueue *queue, const struct virtqueue_buffer *pieces, unsigned count,
		   void *token)
{
	volatile struct virtqueue_shared *shared = queue->shared;
	size_t head = queue->first_free, last = head, next = head;
	uint32_t writable = 0;

	for (const struct virtqueue_buffer *piece = pieces; piece < pieces + count; piece++) {
		last = next;
		next = queue->records[last].next;
		shared->descriptors[last].address = (uintptr_t)piece->start;
		shared->descriptors[last].length = piece->length;
		shared->descriptors[last].flags =
			(piece + 1 < pieces + count ? DESCRIPTOR_HAS_NEXT : 0) |
			(piece->device_writes ? DESCRIPTOR_DEVICE_WRITES : 0);
		shared->descriptors[last].next = next;
		writable += piece->device_writes ? piece->length : 0;
	}
	queue->first_free = next;
	queue->free_count -= count;

	struct virtqueue_record *record = &queue->records[head];

	record->token = token;
	record->writable = writable;
	record->last = last;
	record->count = count;

	shared->available.heads[queue->added % VIRTQUEUE_SIZE] = head;
	device_fence(); /* the request is whole before the count shows it */
	shared->available.count = ++queue->added;
}

void virtqueue_notify(struct virtqueue *queue)
{
	device_fence(); /* either the device sees the new count, or we see that it has stopped */
	if (!(queue->shared->used.flags & USED_NO_NOTIFY))
		*queue->doorbell = queue->index;
}

NOINLINE __attribute__((cold)) void *virtqueue_give_up(struct virtqueue *queue, const char *fault)
{
	queue->is_broken = true;
	log_line("hartgo: a virtio device %s; its queue %u is stopped", fault, queue->index);
	return NULL;
}

void *virtqueue_take(struct virtqueue *queue, uint32_t *written)
{
	volatile struct virtqueue_shared *shared = queue->shared;
	uint16_t finished = shared->used.count - queue->taken;

	if (!finished || queue->is_broken)
		return NULL;
	if (finished > (uint16_t)(queue->added - queue->taken))
		return virtqueue_give_up(queue, "finished more requests than it had");
	device_fence(); /* the count is read before what it announces */

	size_t head = shared->used.requests[queue->taken % VIRTQUEUE_SIZE].head;
	uint32_t length = shared->used.requests[queue->taken % VIRTQUEUE_SIZE].written;

	if (head >= VIRTQUEUE_SIZE || !queue->records[head].token)
		return virtqueue_give_up(queue, "finished a request that it did not have");

	struct virtqueue_record *record = &queue->records[head];
	void *token = record->token;

	/* With nothing to write, some devices give the length that they read. */
	if (record->writable && length > record->writable)
		return virtqueue_give_up(queue, "wrote more than its buffer holds");
	*written = MIN(length, record->writable);
	record->token = NULL;
	queue->records[record->last].next = queue->first_free;
	queue->first_free = head;
	queue->free_count += record->count;
	queue->taken++;
	return token;
}

void *virtqueue_take_unfinished(struct virtqueue *queue)
{
	for (struct virtqueue_record *r = queue->records; r < queue->records + VIRTQUEUE_SIZE;
	     r++) {
		void *token = r->token;

		r->token = NULL;
		if (token)
			return token;
	}
	return NULL;
}

bool virtqueue_await_interrupt(struct virtqueue *queue)
{
	queue->shared->available.flags = 0;
	device_fence(); /* either the device sees the flag, or we see its count */
	return queue->is_broken || queue->shared->used.count == queue->taken;
}

void virtqueue_stop_interrupts(struct virtqueue *queue)
{
	queue->shared->available.flags = AVAILABLE_NO_INTERRUPT;
}
