/* The virtio transport over memory-mapped registers (virtio 1.x, "modern"), for any kind of device.
 */
#pragma once

#include "drivers/virtqueue.h"

#define VIRTIO_COMPATIBLE "virtio,mmio"

enum virtio_kind {
	VIRTIO_NETWORK = 1,
	VIRTIO_BLOCK = 2
};

struct virtio {
	volatile uint32_t *registers;
	uint64_t features; /* that were agreed on */
};

/*
 * A driver calls these three in order. virtio_open() resets the device at `node` and agrees on
 * features: all that are `needed`, and those of `welcome` that it has. They return 0, -ENOMEM, or
 * -ENODEV for an unsuitable device. No queue may be notified before virtio_run().
 */
int virtio_open(struct virtio *device, int node, enum virtio_kind kind, uint64_t needed,
		uint64_t welcome);
int virtio_attach_queue(struct virtio *device, unsigned index, struct virtqueue *queue);
void virtio_run(struct virtio *device);

/* Once this returns, the device no longer touches its queues or their buffers. */
void virtio_reset(struct virtio *device);

/* Reads fields that are bytes from the configuration of the device's own kind. */
void virtio_read_config(struct virtio *device, size_t offset, uint8_t *bytes, size_t size);
uint64_t virtio_config_number(struct virtio *device, size_t offset); /* a field of 64 bits */

/* For the interrupt handler. True if the configuration has changed, or the device has failed. */
bool virtio_acknowledge(struct virtio *device);
bool virtio_has_failed(struct virtio *device); /* it may then never finish its requests */
