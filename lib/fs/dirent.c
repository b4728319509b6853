/* Reading directories. A stream goes on from the last name it gave, whatever has changed since. */
#include "lib/fs/fs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct directory_stream {
	int fd;
	struct file *file;
	size_t count; /* of entries given, of which "." and ".." are the first */
	struct dirent last;
};

REPLACEABLE DIR *fdopendir(int fd)
{
	struct file *file = file_get(fd);
	struct stat status;
	DIR *stream = NULL;

	if (!file)
		errno = EBADF;
	else if (!node_of(file) || file->operations->stat(file, &status) ||
		 !S_ISDIR(status.st_mode))
		errno = ENOTDIR;
	else
		stream = malloc(sizeof(*stream));
	if (stream)
		*stream = (DIR){.fd = fd, .file = file};
	else if (file)
		file_put(file);
	return stream;
}

REPLACEABLE DIR *opendir(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);

	if (fd >= 0 && !stream)
		close(fd);
	return stream;
}

REPLACEABLE int closedir(DIR *stream)
{
	int fd = stream->fd;

	file_put(stream->file);
	free(stream);
	return close(fd);
}

static struct dirent *give(DIR *stream, const char *name, const struct node *node)
{
	struct stat status;

	node_stat(node, &status);
	stream->count++;
	stream->last = (struct dirent){.d_ino = status.st_ino, .d_type = IFTODT(node->mode)};
	strlcpy(stream->last.d_name, name, sizeof(stream->last.d_name));
	return &stream->last;
}

static struct dirent *next_entry(DIR *stream)
{
	const struct node *node = node_of(stream->file);
	const struct directory *directory = &node->directory;

	if (!directory->parent)
		return NULL;
	if (stream->count == 0)
		return give(stream, ".", node);
	if (stream->count == 1)
		return give(stream, "..", directory->parent);

	const struct entry *entry =
		directory_next(directory, stream->count == 2 ? "" : stream->last.d_name);

	return entry ? give(stream, entry->name, entry->node) : NULL;
}

REPLACEABLE struct dirent *readdir(DIR *stream)
{
	return LOCKED(next_entry(stream));
}

REPLACEABLE void rewinddir(DIR *stream)
{
	stream->count = 0;
}

REPLACEABLE int dirfd(DIR *stream)
{
	return stream->fd;
}
