#include "lib/uio.h"
#include "lib/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SMALL_COPY 512
#define LARGEST_COPY ((size_t)64 << 10)

/* A place in the caller's buffers. */
struct cursor {
	const struct iovec *buffer;
	size_t offset;
};

static ssize_t total_size(const struct iovec *buffers, size_t count)
{
	ssize_t total = 0;

	if (count > UIO_MAXIOV)
		return -EINVAL;
	if (count && !buffers)
		return -EFAULT;
	for (size_t i = 0; i < count; i++)
		if (__builtin_add_overflow(total, buffers[i].iov_len, &total))
			return -EINVAL;
	return total;
}

static void copy_at(struct cursor *at, char *copy, size_t size, bool into_buffers)
{
	while (size) {
		char *bytes = (char *)at->buffer->iov_base + at->offset;
		size_t part = MIN(size, at->buffer->iov_len - at->offset);

		if (part) /* an empty buffer may be NULL */
			memcpy(into_buffers ? bytes : copy, into_buffers ? copy : bytes, part);
		copy += part;
		size -= part;
		if ((at->offset += part) == at->buffer->iov_len)
			*at = (struct cursor){.buffer = at->buffer + 1};
	}
}

static ssize_t move(const struct iovec *buffers, size_t count, bool reads, bool insist,
		    transfer_t *transfer, void *context)
{
	ssize_t total = total_size(buffers, count), done = 0, moved, part;

	if (total < 0)
		return total;

	size_t room = MIN((size_t)total, LARGEST_COPY);
	char small[SMALL_COPY], *copy = room <= SMALL_COPY ? small : malloc(room);
	struct cursor at = {.buffer = buffers};

	if (!copy)
		return -ENOMEM;
	do {
		part = MIN(total - done, (ssize_t)room);
		if (!reads)
			copy_at(&at, copy, part, false);
		if ((moved = transfer(context, copy, part)) < 0)
			break;
		if (reads) /* with MSG_TRUNC, a read may tell of more than it has stored */
			copy_at(&at, copy, MIN(moved, part), true);
		done += moved;
	} while (insist && moved == part && done < total);
	if (copy != small)
		free(copy);
	return done ?: moved;
}

ssize_t gather(const struct iovec *buffers, size_t count, transfer_t *write, void *context)
{
	return move(buffers, count, false, true, write, context);
}

ssize_t scatter(const struct iovec *buffers, size_t count, bool insist, transfer_t *read,
		void *context)
{
	return move(buffers, count, true, insist, read, context);
}

static ssize_t read_file(void *file, void *data, size_t size)
{
	return ((struct file *)file)->operations->read(file, data, size);
}

static ssize_t write_file(void *file, void *data, size_t size)
{
	return ((struct file *)file)->operations->write(file, data, size);
}

REPLACEABLE ssize_t readv(int fd, const struct iovec *buffers, int count)
{
	struct file *file = file_get(fd);

	if (!file)
		return posix_result(-EBADF);

	ssize_t result = scatter(buffers, count, S_ISREG(file->operations->type), read_file, file);

	file_put(file);
	return posix_result(result);
}

REPLACEABLE ssize_t writev(int fd, const struct iovec *buffers, int count)
{
	struct file *file = file_get(fd);

	if (!file)
		return posix_result(-EBADF);

	ssize_t result = gather(buffers, count, write_file, file);

	file_put(file);
	return posix_result(result);
}
