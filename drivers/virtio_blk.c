/* We decline the feature FLUSH. A device that has it then stores each write before it finishes. */
#include "drivers/virtio_blk.h"
#include "drivers/devicetree.h"
#include "drivers/irq.h"
#include "drivers/virtio.h"

#define FEATURE_READ_ONLY BIT(5)
#define CONFIG_SECTORS 0
#define STATUS_OK 0
#define STATUS_NONE 0xff
#define MAX_PIECES (BLK_REQUEST_PAGES + 2)
#define POLL_PERIOD (5 * MICROSECOND)

_Static_assert(VIRTQUEUE_SIZE >= BLK_MAX_REQUESTS * MAX_PIECES, "the queue must never fill");

static struct virtio virtio;

static spinlock_t lock;
static struct virtqueue queue;
static unsigned parked_requests; /* the interrupt is on while there are any */

/* The lock is held, as for the two that follow. */
static void deliver(struct blk_request *request, uint32_t written)
{
	/* What lies past `written` means nothing, and the status comes last. */
	request->error = written == request->writable && request->status == STATUS_OK ? 0 : -EIO;
	if (request->is_polled) {
		word_store_release(&request->is_pending, false);
		return;
	}
	if (!--parked_requests)
		virtqueue_stop_interrupts(&queue);
	poll_signal_in_interrupt(&request->finished);
}

static void deliver_finished(void)
{
	struct blk_request *request;
	uint32_t written;

	while ((request = virtqueue_take(&queue, &written)))
		deliver(request, written);
	while (queue.is_broken && (request = virtqueue_take_unfinished(&queue)))
		deliver(request, 0);
}

static int add(struct blk_request *request, const struct virtqueue_buffer *pieces, unsigned count)
{
	if (queue.is_broken)
		return -EIO;
	if (!request->is_polled && !parked_requests++)
		virtqueue_await_interrupt(&queue);
	virtqueue_add(&queue, pieces, count, request);
	virtqueue_notify(&queue);
	return 0;
}

int virtio_blk_submit(struct blk_request *request, size_t size)
{
	struct virtqueue_buffer pieces[MAX_PIECES] = {
		{&request->header, sizeof(request->header), false}};
	unsigned count = 1;

	for (size_t done = 0; done < size; done += PAGE_SIZE)
		pieces[count++] = (struct virtqueue_buffer){request->pages[done / PAGE_SIZE],
							    MIN(size - done, PAGE_SIZE),
							    !request->header.is_write};
	pieces[count++] = (struct virtqueue_buffer){&request->status, 1, true};
	request->status = STATUS_NONE;
	request->writable = (request->header.is_write ? 0 : size) + sizeof(request->status);
	request->is_pending = true;

	hart_mask();
	spin_lock(&lock);

	int error = add(request, pieces, count);

	spin_unlock(&lock);
	hart_unmask();
	return error;
}

static void note_change(struct blk_disk *disk)
{
	if (!virtio_has_failed(&virtio))
		word_store(&disk->sectors, virtio_config_number(&virtio, CONFIG_SECTORS));
	else if (!queue.is_broken)
		virtqueue_give_up(&queue, "has failed");
}

static void interrupt(void *disk)
{
	bool has_changed = virtio_acknowledge(&virtio);

	spin_lock(&lock);
	if (has_changed)
		note_change(disk);
	deliver_finished();
	spin_unlock(&lock);
}

/* While any G is parked the interrupt delivers every request, so a poll never has a G to ready. */
static void poll(struct blk_request *request)
{
	blocking_begin();
	while (word_load_acquire(&request->is_pending)) {
		hart_mask();
		spin_lock(&lock);
		if (!parked_requests)
			deliver_finished();
		spin_unlock(&lock);
		hart_unmask();
		for (int64_t next = time_now() + POLL_PERIOD; time_now() < next;)
			; /* leaves the lock to others */
	}
	blocking_end();
}

int virtio_blk_wait(struct blk_request *request)
{
	if (request->is_polled)
		poll(request);
	else
		poll_wait(&request->finished, FOREVER);
	return request->error;
}

static int start(struct blk_disk *disk, int node)
{
	int error = virtio_open(&virtio, node, VIRTIO_BLOCK, 0, FEATURE_READ_ONLY);

	if (error)
		return error;
	error = virtio_attach_queue(&virtio, 0, &queue);
	if (!error && !irq_attach(node, interrupt, disk))
		error = -ENODEV;
	if (error) {
		virtio_reset(&virtio);
		virtqueue_free(&queue);
		return error;
	}
	disk->sectors = virtio_config_number(&virtio, CONFIG_SECTORS);
	disk->is_read_only = virtio.features & FEATURE_READ_ONLY;
	virtio_run(&virtio);
	return 0;
}

int virtio_blk_start(struct blk_disk *disk)
{
	int error = -ENODEV;

	for (int node = -1; error == -ENODEV && (node = dt_find(node, VIRTIO_COMPATIBLE)) >= 0;)
		error = start(disk, node);
	return error;
}
