/* Cuts reads and writes into requests. Devices need physical addresses, so the data is copied. */
#include "drivers/virtio_blk.h"
#include "kernel/heap.h"

#include <hartgo/disk.h>
#include <string.h>

#define REQUEST_SIZE (BLK_REQUEST_PAGES * PAGE_SIZE)

_Static_assert(RAW_DISK_SECTOR_SIZE == BLK_SECTOR_SIZE, "sectors are passed on as they are");

enum transfer {
	READ,
	READ_POLLING,
	WRITE
};

static struct blk_disk disk;
static struct blk_request requests[BLK_MAX_REQUESTS];
static struct chan *idle_requests;

static void free_requests(void)
{
	for (struct blk_request *r = requests; r < requests + BLK_MAX_REQUESTS; r++) {
		for (size_t i = 0; i < BLK_REQUEST_PAGES && r->pages[i]; i++)
			heap_free(r->pages[i]);
		*r = (struct blk_request){0};
	}
	chan_free(idle_requests);
}

static int allocate_requests(void)
{
	if (!(idle_requests = chan_make(sizeof(struct blk_request *), BLK_MAX_REQUESTS)))
		return -ENOMEM;
	for (struct blk_request *r = requests; r < requests + BLK_MAX_REQUESTS; r++) {
		for (size_t i = 0; i < BLK_REQUEST_PAGES; i++)
			if (!(r->pages[i] = heap_alloc(PAGE_SIZE, NEED_ORDINARY)))
				return -ENOMEM;
		chan_send(idle_requests, &r);
	}
	return 0;
}

/* A want of memory may pass, so only that is tried again. */
static int start(void)
{
	static struct mutex lock;
	static int state = -ENOMEM;

	mutex_lock(&lock);
	if (state == -ENOMEM && (state = allocate_requests() ?: virtio_blk_start(&disk)))
		free_requests();

	int error = state;

	mutex_unlock(&lock);
	return error;
}

static int run_request(struct blk_request *request, enum transfer kind, char *data, size_t size)
{
	request->header.is_write = kind == WRITE;
	request->is_polled = kind == READ_POLLING;
	for (size_t done = 0; kind == WRITE && done < size; done += PAGE_SIZE)
		memcpy(request->pages[done / PAGE_SIZE], data + done, MIN(size - done, PAGE_SIZE));

	int error = virtio_blk_submit(request, size) ?: virtio_blk_wait(request);

	for (size_t done = 0; kind != WRITE && !error && done < size; done += PAGE_SIZE)
		memcpy(data + done, request->pages[done / PAGE_SIZE], MIN(size - done, PAGE_SIZE));
	return error;
}

static int transfer(enum transfer kind, uint64_t first_sector, size_t count, char *data)
{
	struct blk_request *request;
	int error = start();

	if (error)
		return error;

	uint64_t sectors = word_load(&disk.sectors);

	if (first_sector > sectors || count > sectors - first_sector)
		return -ERANGE;
	if (kind == WRITE && disk.is_read_only)
		return -EROFS;

	size_t size = count * BLK_SECTOR_SIZE;

	for (size_t done = 0; !error && done < size; done += REQUEST_SIZE) {
		chan_recv(idle_requests, &request);
		request->header.first_sector = first_sector + done / BLK_SECTOR_SIZE;
		error = run_request(request, kind, data + done, MIN(size - done, REQUEST_SIZE));
		chan_send(idle_requests, &request);
	}
	return error;
}

int64_t raw_disk_sectors(void)
{
	return start() ?: (int64_t)word_load(&disk.sectors);
}

int raw_disk_read(uint64_t first_sector, size_t count, void *buffer)
{
	return transfer(READ, first_sector, count, buffer);
}

int raw_disk_read_polling(uint64_t first_sector, size_t count, void *buffer)
{
	return transfer(READ_POLLING, first_sector, count, buffer);
}

int raw_disk_write(uint64_t first_sector, size_t count, const void *buffer)
{
	return transfer(WRITE, first_sector, count, (void *)buffer);
}
