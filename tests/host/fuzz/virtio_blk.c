/* The virtio disk's driver, on a mock device. Only a request that was done in full may succeed. */
#include "virtio_device.h"

#include "drivers/virtio_blk.c" /* NOLINT(bugprone-suspicious-include) */

static struct blk_disk disk;
static struct blk_request requests[BLK_MAX_REQUESTS];

/* It is all on one hart, and the device has answered before any wait begins. */

void hart_mask(void)
{
}

void hart_unmask(void)
{
}

void spin_lock_contended(spinlock_t *held)
{
	CHECK(!held);
}

bool poll_wait(struct poll_event *event, int64_t deadline)
{
	(void)deadline;
	CHECK(event->signalled); /* or its G would wait for good */
	event->signalled = false;
	return true;
}

/* Finishes the oldest request. True if it says that all went well. */
static bool device_answers(void)
{
	volatile struct virtqueue_shared *shared = queue.shared;
	int head = next_request(&queue), last = head;
	uint32_t writable = 0, shortfall = next_number(1) % 4 ? 0 : next_number(2);
	uint8_t status = next_number(1) % 3;

	for (;; last = shared->descriptors[last].next) {
		if (shared->descriptors[last].flags & DESCRIPTOR_DEVICE_WRITES)
			writable += shared->descriptors[last].length;
		if (!(shared->descriptors[last].flags & DESCRIPTOR_HAS_NEXT))
			break;
	}
	*(uint8_t *)shared->descriptors[last].address = status;
	finish_request(&queue, head, writable - MIN(shortfall, writable));
	return status == STATUS_OK && !shortfall;
}

static void device_breaks(void)
{
	if (next_number(1) % 2) {
		device_registers[STATUS] |= STATUS_NEEDS_RESET;
		device_registers[INTERRUPT_STATUS] = INTERRUPT_CONFIG;
	} else {
		finish_request(&queue, VIRTQUEUE_SIZE + next_number(2), 0);
	}
}

static void run_batch(unsigned count, unsigned answered)
{
	bool went_well[BLK_MAX_REQUESTS] = {false};

	for (unsigned i = 0; i < count; i++) {
		requests[i].header.is_write = next_number(1) % 2;
		CHECK(!virtio_blk_submit(&requests[i],
					 (next_number(1) % 64 + 1) * BLK_SECTOR_SIZE));
	}
	for (unsigned i = 0; i < MIN(count, answered); i++)
		went_well[i] = device_answers();
	raise_interrupt();
	if (answered < count) {
		device_breaks();
		raise_interrupt();
		CHECK(lines_logged == 1 && virtio_blk_submit(requests, BLK_SECTOR_SIZE) == -EIO);
	}
	for (unsigned i = 0; i < count; i++)
		CHECK(virtio_blk_wait(&requests[i]) == (went_well[i] ? 0 : -EIO));
}

static void try_input(void)
{
	uint32_t features = next_number(1);

	virtio_power_on(VIRTIO_BLOCK, features);
	pages_to_give = -1;
	CHECK(!start(&disk, 0) && disk.is_read_only == !!(features & FEATURE_READ_ONLY));

	device_registers[CONFIG] = next_number(4); /* it has been resized */
	device_registers[INTERRUPT_STATUS] = INTERRUPT_CONFIG;
	raise_interrupt();
	CHECK(disk.sectors == device_registers[CONFIG]);

	while (input_left() && !queue.is_broken) {
		unsigned count = next_number(1) % BLK_MAX_REQUESTS + 1;

		run_batch(count, next_number(1));
	}
	CHECK(!parked_requests);
}
