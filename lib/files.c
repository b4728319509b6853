/* The descriptor table, and newlib's system calls on files. 0, 1 and 2 start as the console. */
#include "lib/files.h"
#include "kernel/heap.h"
#include "kernel/spinlock.h"
#include "lib/console_file.h"
#include "lib/readiness.h"

#include <reent.h>
#include <string.h>
#include <sys/stat.h>

#define PART_SIZE 256
#define PORTION 64 /* of descriptors to look at between two chances for an interrupt */

/* The table. It grows by parts, as copying it whole would hold interrupts off for long. */

static struct file *first_part[PART_SIZE] = {&console_file, &console_file, &console_file};

static spinlock_t lock; /* not a mutex, whose holder could be preempted with every file waiting */
static struct file **parts[MAX_DESCRIPTORS / PART_SIZE] = {first_part};
static size_t table_size = PART_SIZE;
static size_t search_from; /* no descriptor below it is free */

ALWAYS_INLINE void lock_table(void)
{
	hart_mask();
	spin_lock(&lock);
}

ALWAYS_INLINE void unlock_table(void)
{
	spin_unlock(&lock);
	hart_unmask();
}

/* The lock is held for these three. */
ALWAYS_INLINE struct file **slot_of(size_t fd)
{
	return &parts[fd / PART_SIZE][fd % PART_SIZE];
}

static int grow_table(void)
{
	if (table_size >= MAX_DESCRIPTORS)
		return -EMFILE;

	struct file **part = heap_alloc(sizeof(first_part), NEED_ORDINARY);

	if (!part)
		return -ENOMEM;
	parts[table_size / PART_SIZE] = memset(part, 0, sizeof(first_part));
	table_size += PART_SIZE;
	return 0;
}

static int lowest_free_descriptor(size_t least)
{
	for (size_t fd = MAX(least, search_from);;) {
		int error = fd < table_size ? 0 : grow_table();

		if (error || (fd < table_size && !*slot_of(fd)))
			return error ?: (int)fd;
		if (fd < table_size) {
			search_from += search_from == fd;
			fd++;
		}
		if (fd >= table_size || fd % PORTION == 0) {
			unlock_table();
			lock_table();
			fd = least <= search_from ? search_from : fd;
		}
	}
}

static void close_file(struct file *file)
{
	file_report_closed(file);
	file->operations->close(file);
}

int file_install_with(struct file *file, const struct file_operations *operations, int flags)
{
	*file = (struct file){
		.operations = operations,
		.references = 1,
		.descriptors = 1,
		.access = flags & O_ACCMODE,
		.is_nonblocking = flags & O_NONBLOCK,
	};
	lock_table();

	int fd = lowest_free_descriptor(0);

	if (fd >= 0)
		*slot_of(fd) = file;
	unlock_table();
	if (fd < 0) {
		close_file(file);
		file_put(file);
	}
	return fd;
}

int file_install(struct file *file, const struct file_operations *operations)
{
	return file_install_with(file, operations, O_RDWR);
}

int file_duplicate(struct file *file, int least)
{
	if ((unsigned)least >= MAX_DESCRIPTORS)
		return -EINVAL;
	lock_table();

	int fd = lowest_free_descriptor(least);

	if (!file->descriptors) /* another G has just closed it */
		fd = -EBADF;
	if (fd >= 0) {
		*slot_of(fd) = file;
		file->descriptors++;
		word_add(&file->references, 1);
	}
	unlock_table();
	return fd;
}

/* False for a bad descriptor. */
static bool uninstall(int fd)
{
	lock_table();

	struct file *file = (size_t)fd < table_size ? *slot_of(fd) : NULL;
	bool was_last = file && --file->descriptors == 0;

	if (file) {
		*slot_of(fd) = NULL;
		search_from = MIN(search_from, (size_t)fd);
	}
	unlock_table();
	if (was_last)
		close_file(file);
	if (file)
		file_put(file);
	return file;
}

struct file *file_get(int fd)
{
	lock_table();

	struct file *file = (size_t)fd < table_size ? *slot_of(fd) : NULL;

	if (file)
		word_add(&file->references, 1);
	unlock_table();
	return file;
}

void file_put(struct file *file)
{
	if (word_add(&file->references, -1) == 1)
		file->operations->free(file);
}

/* System calls */

static int fail(struct _reent *reent, int error)
{
	reent->_errno = error;
	return -1;
}

/* 0 for a bad descriptor. */
static mode_t type_of(int fd)
{
	struct file *file = file_get(fd);

	if (!file)
		return 0;

	mode_t type = file->operations->type;

	file_put(file);
	return type;
}

ssize_t _read_r(struct _reent *reent, int fd, void *data, size_t size)
{
	struct file *file = file_get(fd);

	if (!file)
		return fail(reent, EBADF);

	ssize_t result = file->operations->read(file, data, size);

	file_put(file);
	return result < 0 ? fail(reent, -result) : result;
}

ssize_t _write_r(struct _reent *reent, int fd, const void *data, size_t size)
{
	struct file *file = file_get(fd);

	if (!file)
		return fail(reent, EBADF);

	ssize_t result = file->operations->write(file, data, size);

	file_put(file);
	return result < 0 ? fail(reent, -result) : result;
}

int _close_r(struct _reent *reent, int fd)
{
	return uninstall(fd) ? 0 : fail(reent, EBADF);
}

off_t _lseek_r(struct _reent *reent, int fd, off_t offset, int whence)
{
	struct file *file = file_get(fd);

	if (!file)
		return fail(reent, EBADF);
	offset = file->operations->seek ? file->operations->seek(file, offset, whence) : -ESPIPE;
	file_put(file);
	return offset < 0 ? fail(reent, (int)-offset) : offset;
}

int _fstat_r(struct _reent *reent, int fd, struct stat *status)
{
	struct file *file = file_get(fd);

	if (!file)
		return fail(reent, EBADF);
	*status = (struct stat){.st_mode = file->operations->type};
	if (file->operations->stat)
		file->operations->stat(file, status);
	file_put(file);
	return 0;
}

int _isatty_r(struct _reent *reent, int fd)
{
	mode_t type = type_of(fd);

	if (type != S_IFCHR)
		fail(reent, type ? ENOTTY : EBADF);
	return type == S_IFCHR;
}

/* newlib's isatty() calls this form alone. */
int _isatty(int fd)
{
	return _isatty_r(_REENT, fd);
}
