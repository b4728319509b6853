/* The calls that take paths. There are no symbolic links. */
#include "lib/fs/fs.h"

#include <reent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

/* Evaluates `call` with `place` as where `path` leads, if something is there. */
#define WITH_EXISTING(path, call)                                                                  \
	({                                                                                         \
		struct place place;                                                                \
		(int)WITH_FS(place_find_existing(&place, path) ?: (call));                         \
	})

int _stat_r(struct _reent *reent, const char *path, struct stat *status)
{
	(void)reent;
	return WITH_EXISTING(path, node_stat(place.node, status));
}

REPLACEABLE int lstat(const char *path, struct stat *status)
{
	return _stat_r(_REENT, path, status);
}

static int check_access(const struct node *node, int wanted)
{
	if (wanted & ~(R_OK | W_OK | X_OK))
		return -EINVAL;
	return (wanted & X_OK) && !S_ISDIR(node->mode) && !(node->mode & 0111) ? -EACCES : 0;
}

REPLACEABLE int access(const char *path, int wanted)
{
	return WITH_EXISTING(path, check_access(place.node, wanted));
}

REPLACEABLE int truncate(const char *path, off_t size)
{
	return WITH_EXISTING(path, node_resize(place.node, size));
}

REPLACEABLE int chmod(const char *path, mode_t mode)
{
	return WITH_EXISTING(path, node_set_permissions(place.node, mode));
}

REPLACEABLE int chown(const char *path, uid_t owner, gid_t group)
{
	return WITH_EXISTING(path, node_set_owner(owner, group));
}

REPLACEABLE int utime(const char *path, const struct utimbuf *times)
{
	struct timespec exact[2] = {{times ? times->actime : 0, 0},
				    {times ? times->modtime : 0, 0}};

	return WITH_EXISTING(path, node_set_times(place.node, times ? exact : NULL));
}

REPLACEABLE mode_t umask(mode_t mask)
{
	fs_lock();

	mode_t old = creation_mask;

	creation_mask = mask & 0777;
	fs_unlock();
	return old;
}

/* Making names */

int _mkdir_r(struct _reent *reent, const char *path, int mode)
{
	struct place place;

	(void)reent;
	mode = S_IFDIR | (mode & PERMISSION_BITS);
	return (int)WITH_FS(place_find(&place, path)
				    ?: place_create(&place, mode & ~creation_mask));
}

REPLACEABLE int mkdir(const char *path, mode_t mode)
{
	return _mkdir_r(_REENT, path, (int)mode);
}

static int add_link(struct node *node, const char *path)
{
	struct place place;
	int error = S_ISDIR(node->mode) ? -EPERM : place_find(&place, path);

	return error ?: place.node ? -EEXIST : place_link(&place, node);
}

int _link_r(struct _reent *reent, const char *old_path, const char *new_path)
{
	(void)reent;
	return WITH_EXISTING(old_path, add_link(place.node, new_path));
}

/* Removing names */

/* These two have no entry that could be removed. */
static bool is_dot_or_dots(const struct place *place)
{
	return !strcmp(place->name, ".") || !strcmp(place->name, "..");
}

static int check_removable(const struct place *place, bool as_directory)
{
	if (S_ISDIR(place->node->mode) != as_directory)
		return as_directory ? -ENOTDIR : -EISDIR;
	if (is_dot_or_dots(place))
		return -EINVAL;
	return place->node->directory.top ? -ENOTEMPTY : 0;
}

static int remove_name(struct place *place, bool as_directory)
{
	int error = check_removable(place, as_directory);

	if (!error)
		place_unlink(place);
	return error;
}

int _unlink_r(struct _reent *reent, const char *path)
{
	(void)reent;
	return WITH_EXISTING(path, remove_name(&place, false));
}

REPLACEABLE int rmdir(const char *path)
{
	return WITH_EXISTING(path, remove_name(&place, true));
}

/* newlib's cannot remove a directory. */
int _remove_r(struct _reent *reent, const char *path)
{
	(void)reent;
	return WITH_EXISTING(path, remove_name(&place, S_ISDIR(place.node->mode)));
}

REPLACEABLE int remove(const char *path)
{
	return _remove_r(_REENT, path);
}

static bool is_within(const struct node *directory, const struct node *ancestor)
{
	while (directory && directory != ancestor && directory != &root_directory)
		directory = directory->directory.parent;
	return directory == ancestor;
}

static int move(struct place *from, const char *path)
{
	struct place to;
	int error = place_find(&to, path);

	if (error || to.node == from->node)
		return error;
	if (is_dot_or_dots(from) || is_within(to.parent, from->node))
		return -EINVAL;
	if (to.node && (error = check_removable(&to, S_ISDIR(from->node->mode))))
		return error;
	if (!(error = place_link(&to, from->node)))
		place_unlink(from);
	return error;
}

int _rename_r(struct _reent *reent, const char *old_path, const char *new_path)
{
	(void)reent;
	return WITH_EXISTING(old_path, move(&place, new_path));
}
