/* The calls that allocate, apart from the network's. */
#include "failing.h"

#include <dirent.h>
#include <fcntl.h>
#include <hartgo/device.h>
#include <hartgo/disk.h>
#include <hartgo/gc.h>
#include <hartgo/inspect.h>
#include <poll.h>
#include <pthread.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static bool got(const void *result)
{
	CHECK(result || errno == ENOMEM || errno == ENOSPC);
	return result;
}

static bool worked(long result)
{
	return got(result < 0 ? NULL : "");
}

static bool returned(int result, int error)
{
	CHECK(!result || result == error);
	return !result;
}

static bool freed(void *block)
{
	bool has_block = got(block);

	free(block);
	return has_block;
}

#define SWEEP(name)                                                                                \
	static bool try_##name(void);                                                              \
	CASE(name)                                                                                 \
	{                                                                                          \
		fail_each(try_##name);                                                             \
	}                                                                                          \
	static bool try_##name(void)

SWEEP(heap)
{
	void *aligned = NULL;
	char *text = strdup("kept"), *longer = got(text) ? realloc(text, 200 * KIB) : NULL;

	CHECK(!text || !strcmp(longer ?: text, "kept"));
	free(longer ?: text);
	return longer && freed(calloc(3, 5000)) && freed(aligned_alloc(8192, 8192)) &&
	       returned(posix_memalign(&aligned, 64, 2000), ENOMEM) && freed(aligned);
}

static void count_run(void *runs)
{
	++*(int *)runs;
}

SWEEP(gs)
{
	struct g_options options = {
		.name = "named", .stack_limit = 4 * MIB, .start = time_now() + 1};
	int runs = 0, started = returned(go(count_run, &runs), -ENOMEM);

	started += returned(go_with(options, count_run, &runs), -ENOMEM);
	join_all();
	CHECK_EQUAL(runs, started);
	return started == 2;
}

SWEEP(primitives)
{
	struct chan *c = chan_make(8, 3000);
	struct time_ticker *ticker = time_ticker_make(SECOND);
	struct cancel_scope *parent = cancel_scope_make(NULL, FOREVER);
	struct cancel_scope *child = cancel_scope_make(parent, time_now() + SECOND);

	chan_free(c);
	time_ticker_free(ticker);
	cancel_scope_free(parent);
	cancel_scope_free(child);
	return c && ticker && parent && child;
}

static void count_g(UNUSED const struct g_info *g, void *count)
{
	count_run(count);
}

SWEEP(inspection)
{
	int count = 0;

	return returned(inspect_gs(count_g, &count), -ENOMEM) && count;
}

static void *set_value(void *key)
{
	return returned(pthread_setspecific(*(pthread_key_t *)key, key), ENOMEM) ? key : NULL;
}

SWEEP(threads)
{
	pthread_t thread;
	pthread_key_t key;
	void *result = NULL;

	CHECK(!pthread_key_create(&key, NULL));
	if (returned(pthread_create(&thread, NULL, set_value, &key), EAGAIN))
		CHECK(!pthread_join(thread, &result));
	CHECK(!pthread_key_delete(key));
	return result;
}

static bool write_and_read_back(int fd)
{
	static char data[10000] = {[9999] = 'z'}, copy[sizeof(data)];
	struct iovec halves[] = {{data, 5000}, {data + 5000, 5000}};
	ssize_t written = writev(fd, halves, 2);

	if (!worked(written))
		return false;
	CHECK(pread(fd, copy, sizeof(copy), 0) == written && !memcmp(copy, data, written));
	return written == sizeof(data);
}

static bool list_directory(void)
{
	DIR *directory = opendir("/tmp/folder");

	return got(directory) && readdir(directory) && !closedir(directory);
}

SWEEP(files)
{
	int fd = worked(mkdir("/tmp/folder", 0700)) ? creat("/tmp/folder/old", 0600) : -1;
	bool has_worked = worked(fd) && !close(fd) &&
			  worked(rename("/tmp/folder/old", "/tmp/folder/new")) &&
			  worked(link("/tmp/folder/new", "/tmp/folder/old")) && list_directory() &&
			  freed(getcwd(NULL, 0)) && freed(realpath("/tmp/folder/.", NULL)) &&
			  worked(fd = open("/tmp/folder/new", O_RDWR));

	if (has_worked) {
		has_worked = write_and_read_back(fd);
		CHECK(!close(fd));
	}
	unlink("/tmp/folder/old");
	unlink("/tmp/folder/new");
	CHECK(!rmdir("/tmp/folder") || errno == ENOENT);
	return has_worked;
}

SWEEP(streams)
{
	FILE *stream = fopen("/tmp/stream", "w+");
	char line[10];
	bool has_worked = got(stream) && fputs("a line\n", stream) >= 0 &&
			  !fseek(stream, 0, SEEK_SET) && fgets(line, sizeof(line), stream);

	CHECK(!has_worked || !strcmp(line, "a line\n"));
	if (stream)
		fclose(stream);
	unlink("/tmp/stream");
	return has_worked;
}

SWEEP(polling)
{
	struct pollfd many[100];
	fd_set set;

	for (size_t i = 0; i < COUNT_OF(many); i++)
		many[i] = (struct pollfd){STDOUT_FILENO, POLLOUT, 0};
	FD_ZERO(&set);
	FD_SET(STDOUT_FILENO, &set);
	return worked(poll(many, COUNT_OF(many), 0)) && worked(select(2, NULL, &set, NULL, NULL));
}

SWEEP(dma)
{
	struct hw_device *device = hw_device_find("virtio,mmio", 0);
	struct hw_dma_buffer buffer;

	if (!got(device) || !returned(hw_dma_alloc(device, 8 * KIB, &buffer), -ENOMEM))
		return false;
	hw_dma_free(&buffer);
	return true;
}

static void make_garbage(void *has_worked)
{
	static char roots[16];

	*(bool *)has_worked = got(gc_alloc(100)) && got(gc_alloc_data(100 * KIB)) &&
			      returned(gc_add_roots(roots, sizeof(roots)), -ENOMEM);
	gc_remove_roots(roots);
}

/* In a G that then ends, so that no stack keeps the objects alive. */
SWEEP(collector)
{
	bool has_worked = false;

	returned(go(make_garbage, &has_worked), -ENOMEM);
	join_all();
	gc_collect();
	return has_worked;
}

#define SWEEP_FIRST(name, ...)                                                                     \
	static bool try_##name(void)                                                               \
	{                                                                                          \
		return __VA_ARGS__;                                                                \
	}                                                                                          \
	CASE(name)                                                                                 \
	{                                                                                          \
		fail_each_of_first(try_##name);                                                    \
	}

static struct hw_device *found;
static char sector[RAW_DISK_SECTOR_SIZE];

SWEEP_FIRST(first_path, worked(access("/tmp", F_OK)))
SWEEP_FIRST(first_high_descriptor, worked(fcntl(STDOUT_FILENO, F_DUPFD, 5000)))
SWEEP_FIRST(first_sector, returned(raw_disk_read(0, 1, sector), -ENOMEM))
SWEEP_FIRST(first_device, got(found = hw_device_find("virtio,mmio", 1)) &&
				  got((const void *)hw_device_registers(found, 0, NULL)))
SWEEP_FIRST(first_ps, gomaxprocs(4) && gomaxprocs(0) == 4)
