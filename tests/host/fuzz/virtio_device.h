/* The device's side of virtio. It reads the rings as the specification lays them out. */
#pragma once

#include "device.h"

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "drivers/virtio.c"
#include "drivers/virtqueue.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define MODERN_IN_UPPER_HALF 1 /* plain memory gives the same features for both halves */

static void virtio_power_on(enum virtio_kind kind, uint32_t features)
{
	memset(device_registers, 0, sizeof(device_registers));
	device_registers[MAGIC] = MAGIC_VALUE;
	device_registers[VERSION] = MODERN_VERSION;
	device_registers[KIND] = kind;
	device_registers[DEVICE_FEATURES] = features | MODERN_IN_UPPER_HALF;
	device_registers[QUEUE_MAX_SIZE] = VIRTQUEUE_SIZE;
	device_registers[QUEUE_NOTIFY] = UINT32_MAX;
}

/* The first descriptor of the oldest request that is not finished, or -1. */
static int next_request(const struct virtqueue *queue)
{
	volatile struct virtqueue_shared *shared = queue->shared;

	if (shared->used.count == shared->available.count)
		return -1;
	return shared->available.heads[shared->used.count % VIRTQUEUE_SIZE];
}

static void finish_request(const struct virtqueue *queue, uint32_t head, uint32_t written)
{
	volatile struct virtqueue_shared *shared = queue->shared;

	shared->used.requests[shared->used.count % VIRTQUEUE_SIZE].head = head;
	shared->used.requests[shared->used.count++ % VIRTQUEUE_SIZE].written = written;
}

/* Finishes any request with any length, or changes any part of the shared page. */
static void lie_about(const struct virtqueue *queue)
{
	volatile uint8_t *page = (volatile uint8_t *)queue->shared;
	unsigned kind = next_number(1) % 4;

	if (kind == 0) {
		queue->shared->used.count += next_number(2);
	} else if (kind == 1) {
		size_t offset = next_number(2) % PAGE_SIZE;

		page[offset] = next_number(1);
	} else {
		uint32_t head = next_number(kind == 2 ? 1 : 4);

		finish_request(queue, head, next_number(kind == 2 ? 2 : 4));
	}
	device_registers[INTERRUPT_STATUS] = next_number(1);
}
