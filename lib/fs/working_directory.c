/* The working directory, which all Gs share, and full paths. */
#include "lib/fs/fs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int enter(struct node *node)
{
	struct node *old = working_directory;

	if (!S_ISDIR(node->mode))
		return -ENOTDIR;
	working_directory = node;
	node->users++;
	old->users--;
	node_free_if_unused(old);
	return 0;
}

REPLACEABLE int chdir(const char *path)
{
	struct place place;

	return (int)WITH_FS(place_find_existing(&place, path) ?: enter(place.node));
}

static const char *name_of(const struct node *directory)
{
	const struct directory *parent = &directory->directory.parent->directory;
	const struct entry *entry = directory_next(parent, "");

	while (entry->node != directory)
		entry = directory_next(parent, entry->name);
	return entry->name;
}

/* Puts a slash and `name` in front of `path`, if they fit. */
static bool prepend(char *path, size_t size, const char *name)
{
	size_t added = 1 + strlen(name), old_size = strlen(path) + 1;

	if (added + old_size > size)
		return false;
	memmove(path + added, path, old_size);
	path[0] = '/';
	memcpy(path + 1, name, added - 1);
	return true;
}

static int write_full_path(const char *path, char *full, size_t size)
{
	struct place place;
	int error = place_find_existing(&place, path);

	if (error)
		return error;

	const struct node *directory = S_ISDIR(place.node->mode) ? place.node : place.parent;

	if (!directory->directory.parent)
		return -ENOENT;
	*full = '\0';

	bool fits = directory == place.node || prepend(full, size, place.name);

	for (; fits && directory != &root_directory; directory = directory->directory.parent)
		fits = prepend(full, size, name_of(directory));
	return fits && (*full || prepend(full, size, "")) ? 0 : -ERANGE;
}

/* Without a buffer, it returns one from malloc. */
static char *full_path(const char *path, char *buffer, size_t size)
{
	char *full = buffer ?: malloc(size);

	if (full && !WITH_FS(write_full_path(path, full, size)))
		return full;
	if (!buffer)
		free(full);
	return NULL;
}

REPLACEABLE char *getcwd(char *buffer, size_t size)
{
	if (buffer && !size) {
		errno = EINVAL;
		return NULL;
	}
	return full_path(".", buffer, size ?: PATH_MAX);
}

REPLACEABLE char *realpath(const char *path, char *buffer)
{
	return full_path(path, buffer, PATH_MAX);
}
