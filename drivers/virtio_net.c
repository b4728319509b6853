/* The virtio network device, without offloads: each frame has one buffer. */
#include "drivers/irq.h"
#include "drivers/netdev.h"
#include "drivers/virtio.h"
#include "kernel/log.h"
#include "kernel/pages.h"

#include <string.h>

#define FEATURE_MAC BIT(5)
#define CONFIG_MAC 0
#define RECEIVE_QUEUE 0
#define SEND_QUEUE 1
#define HEADER_SIZE 12

struct buffer {
	uint8_t padding[6];
	uint8_t header[HEADER_SIZE]; /* describes offloads, so ours are all zero */
	uint8_t frame[NETDEV_MAX_FRAME];
} CACHE_ALIGNED;

_Static_assert(offsetof(struct buffer, frame) % 8 == NETDEV_FRAME_OFFSET, "wrong padding");
_Static_assert(2 * sizeof(struct buffer) <= PAGE_SIZE, "a page holds a buffer for each queue");

static struct virtio virtio;
static struct virtqueue receiving, sending;
static struct buffer *lent; /* holds the frame that receive() returned last */
static struct buffer *spare[VIRTQUEUE_SIZE];
static unsigned spare_count;

static void offer_for_receiving(struct buffer *buffer)
{
	struct virtqueue_buffer piece = {buffer->header, HEADER_SIZE + NETDEV_MAX_FRAME, true};

	virtqueue_add(&receiving, &piece, 1, buffer);
}

static const void *receive(size_t *length)
{
	uint32_t written;

	if (lent) {
		offer_for_receiving(lent);
		virtqueue_notify(&receiving);
	} else {
		virtqueue_stop_interrupts(&receiving);
	}
	if (!(lent = virtqueue_take(&receiving, &written)))
		return NULL;
	*length = written > HEADER_SIZE ? written - HEADER_SIZE : 0;
	return lent->frame;
}

static bool await_frame(void)
{
	return virtqueue_await_interrupt(&receiving);
}

/* Sent buffers are collected only when they are needed, so sending raises no interrupt. */
static void *send_buffer(void)
{
	uint32_t written;

	while (!spare_count) {
		if ((spare[0] = virtqueue_take(&sending, &written))) {
			spare_count = 1;
			virtqueue_stop_interrupts(&sending);
		} else if (virtqueue_await_interrupt(&sending)) {
			return NULL;
		}
	}
	return spare[spare_count - 1]->frame;
}

static void send(size_t length)
{
	struct buffer *buffer = spare[--spare_count];
	struct virtqueue_buffer piece = {buffer->header, HEADER_SIZE + length, false};

	virtqueue_add(&sending, &piece, 1, buffer);
	virtqueue_notify(&sending);
}

static void interrupt(void *netdev)
{
	struct netdev *device = netdev;

	if (unlikely(virtio_acknowledge(&virtio)) && virtio_has_failed(&virtio))
		log_line("hartgo: the virtio network device has failed");
	poll_signal_in_interrupt(&device->has_frames);
	if (!word_load(&spare_count))
		poll_signal_in_interrupt(&device->has_room);
}

static int allocate_buffers(void)
{
	while (spare_count < VIRTQUEUE_SIZE) {
		struct buffer *pair = page_alloc(NEED_ORDINARY);

		if (!pair)
			return -ENOMEM;
		memset(pair[0].header, 0, HEADER_SIZE);
		spare[spare_count++] = &pair[0];
		offer_for_receiving(&pair[1]);
	}
	return 0;
}

static void undo_start(void)
{
	virtio_reset(&virtio);
	while (spare_count)
		page_free(spare[--spare_count]);
	virtqueue_free(&receiving);
	virtqueue_free(&sending);
}

static int start(struct netdev *device, int node)
{
	int error = virtio_open(&virtio, node, VIRTIO_NETWORK, FEATURE_MAC, 0);

	if (error)
		return error;
	error = virtio_attach_queue(&virtio, RECEIVE_QUEUE, &receiving);
	if (!error)
		error = virtio_attach_queue(&virtio, SEND_QUEUE, &sending);
	if (!error)
		error = allocate_buffers();
	if (!error && !irq_attach(node, interrupt, device))
		error = -ENODEV;
	if (error) {
		undo_start();
		return error;
	}
	virtio_read_config(&virtio, CONFIG_MAC, device->mac, sizeof(device->mac));
	virtio_run(&virtio);
	virtqueue_notify(&receiving);
	return 0;
}

const struct netdev_driver virtio_net_driver = {
	VIRTIO_COMPATIBLE, start, receive, await_frame, send_buffer, send,
};
