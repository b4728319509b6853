/* The virtio block device: the first one in the device tree. */
#pragma once

#include "kernel/pages.h"
#include "sched/netpoll.h"

#define BLK_SECTOR_SIZE 512
#define BLK_MAX_REQUESTS 8 /* that the device may have at once */
#define BLK_REQUEST_PAGES 8

/* The device reads and writes parts of it, so it is a static variable, whose address is physical.
 */
struct blk_request {
	struct {
		uint32_t is_write, unused;
		uint64_t first_sector;
	} header;
	uint8_t status;
	void *pages[BLK_REQUEST_PAGES]; /* the data, in whole pages of RAM */

	bool is_polled;
	uint32_t writable; /* how many bytes the device must write */
	int error;
	uintptr_t is_pending;
	struct poll_event finished;
};

struct blk_disk {
	uint64_t sectors; /* the interrupt changes it if the disk is resized */
	bool is_read_only;
};

/* Returns 0, -ENODEV or -ENOMEM. */
HIDDEN int virtio_blk_start(struct blk_disk *disk);

/* Gives the device a request whose header, pages and is_polled are set. Returns 0 or -EIO. */
HIDDEN int virtio_blk_submit(struct blk_request *request, size_t size);
/* Waits for it, by polling or by interrupt. Returns 0 or -EIO. */
HIDDEN int virtio_blk_wait(struct blk_request *request);
