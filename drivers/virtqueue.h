/*
 * A split virtqueue: requests go to the device through one ring and come back through another.
 * Its user lets one G at a time at it.
 */
#pragma once

#include "kernel/base.h"

#define VIRTQUEUE_SIZE 128

/* The page that the device sees. Its fields are little-endian, as our harts are. */
struct virtqueue_shared {
	struct {
		uint16_t flags, count, heads[VIRTQUEUE_SIZE], unused;
	} available CACHE_ALIGNED;
	struct {
		uint16_t flags, count;
		struct {
			uint32_t head, written;
		} requests[VIRTQUEUE_SIZE];
		uint16_t unused;
	} used CACHE_ALIGNED;
	struct {
		uint64_t address;
		uint32_t length;
		uint16_t flags, next;
	} descriptors[VIRTQUEUE_SIZE] CACHE_ALIGNED;
};

struct virtqueue {
	volatile struct virtqueue_shared *shared;
	volatile uint32_t *doorbell;
	unsigned index;
	uint16_t added, taken; /* requests so far; they wrap as the device's counts do */
	unsigned first_free, free_count;
	bool is_broken;
	/* Our own record of each descriptor, so that nothing rests on what the device can write. */
	struct virtqueue_record {
		void *token; /* set while it heads a request that the device has */
		uint32_t writable;
		uint8_t next, last, count;
	} records[VIRTQUEUE_SIZE];
};

/* One piece of a request. It lies in memory from page_alloc(), whose addresses are physical. */
struct virtqueue_buffer {
	void *start;
	uint32_t length;
	bool device_writes; /* such pieces come last */
};

bool virtqueue_init(struct virtqueue *queue, volatile uint32_t *doorbell, unsigned index);
void virtqueue_free(struct virtqueue *queue); /* after a reset of the device */

/* Needs `count` free descriptors. `token` is not NULL. */
void virtqueue_add(struct virtqueue *queue, const struct virtqueue_buffer *pieces, unsigned count,
		   void *token);
/* Tells the device of the added requests, unless it is looking anyway. */
void virtqueue_notify(struct virtqueue *queue);

/*
 * Returns the token of a finished request and the bytes written to it, or NULL if there is none.
 * A device that returns what it was not given is reported, and nothing more is taken from it.
 */
void *virtqueue_take(struct virtqueue *queue, uint32_t *written);
/* Reports what the device did, and sets is_broken. Returns NULL. */
void *virtqueue_give_up(struct virtqueue *queue, const char *fault);
/* Once the queue is broken: the token of a request that will never finish, or NULL. */
void *virtqueue_take_unfinished(struct virtqueue *queue);

/* Turns interrupts on. False if a request has finished already, and so may raise none. */
bool virtqueue_await_interrupt(struct virtqueue *queue);
void virtqueue_stop_interrupts(struct virtqueue *queue); /* as they are at first */
