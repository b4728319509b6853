/* The tree of directories, and the way from a path to a node. */
#include "lib/fs/fs.h"

#include <string.h>

struct node root_directory = {
	.mode = S_IFDIR | 0755, .links = 1, .users = 1, .directory.parent = &root_directory};
struct node *working_directory = &root_directory;
mode_t creation_mask = 022;

static struct node *child_of(struct node *parent, const char *name)
{
	if (!strcmp(name, "."))
		return parent;
	if (!strcmp(name, ".."))
		return parent->directory.parent;

	const struct entry *entry = directory_find(&parent->directory, name);

	return entry ? entry->node : NULL;
}

int place_find(struct place *place, const char *path)
{
	struct node *start = *path == '/' ? &root_directory : working_directory;

	if (!*path)
		return -ENOENT;
	if (strnlen(path, PATH_MAX) == PATH_MAX)
		return -ENAMETOOLONG;
	*place = (struct place){start, ".", start, path[strlen(path) - 1] == '/'};
	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		if (!place->node)
			return -ENOENT;
		if (!S_ISDIR(place->node->mode))
			return -ENOTDIR;
		if (length > NAME_MAX)
			return -ENAMETOOLONG;
		memcpy(place->name, path, length);
		place->name[length] = '\0';
		place->parent = place->node;
		place->node = child_of(place->parent, place->name);
	}
	return place->node && place->ends_in_slash && !S_ISDIR(place->node->mode) ? -ENOTDIR : 0;
}

int place_find_existing(struct place *place, const char *path)
{
	return place_find(place, path) ?: place->node ? 0 : -ENOENT;
}

static void drop_link(struct node *node)
{
	if (!--node->links)
		node->directory.parent = NULL;
	node_free_if_unused(node);
}

int place_link(struct place *place, struct node *node)
{
	struct directory *directory = &place->parent->directory;

	if (!directory->parent)
		return -ENOENT;
	if (place->ends_in_slash && !S_ISDIR(node->mode))
		return -ENOTDIR;

	struct entry *entry =
		(place->node ? directory_find : directory_add)(directory, place->name);

	if (!entry)
		return -ENOSPC;
	if (place->node)
		drop_link(place->node);
	entry->node = place->node = node;
	node->links++;
	if (S_ISDIR(node->mode))
		node->directory.parent = place->parent;
	node_touch(place->parent);
	return 0;
}

int place_create(struct place *place, mode_t mode)
{
	if (place->node)
		return -EEXIST;

	struct node *node = node_make(mode);

	if (!node)
		return -ENOSPC;

	int error = place_link(place, node);

	node_free_if_unused(node);
	return error;
}

void place_unlink(struct place *place)
{
	directory_remove(&place->parent->directory, place->name);
	node_touch(place->parent);
	drop_link(place->node);
	place->node = NULL;
}
