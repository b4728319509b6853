/*
 * The file system, which lives in memory. Errors are returned as negative errno values.
 *
 * One lock guards all of it. Every function here needs that lock, which LOCKED() takes.
 */
#pragma once

#include "lib/files.h"
#include "lib/libc.h"

#include <limits.h>
#include <sys/stat.h>

#define MAX_FILE_SIZE ((off_t)1 << 40)
#define PERMISSION_BITS 07777
#define BLOCK_SIZE 4096

/* A regular file's bytes. A block that was never written reads as the original, or as zeros. */
struct contents {
	size_t size;
	const char *original; /* in the image */
	size_t original_size;
	char **blocks;
	size_t block_slots;
};

struct entry {
	struct entry *before, *after; /* see directory.c */
	struct node *node;
	uint32_t priority;
	char name[];
};

struct directory {
	struct entry *top;   /* NULL if it is empty */
	struct node *parent; /* NULL once it has been removed */
};

/* A regular file, a directory or /dev/null. */
struct node {
	mode_t mode;
	uint32_t number;
	unsigned links; /* entries that name it */
	unsigned users; /* open files, and the working directory */
	struct timespec accessed, modified, changed;
	struct contents contents;
	struct directory directory;
};

/* Where a path leads. */
struct place {
	struct node *parent;
	char name[NAME_MAX + 1]; /* "." for the root */
	struct node *node;	 /* NULL if parent has nothing of that name */
	bool ends_in_slash;
};

#pragma GCC visibility push(hidden)

/* mount.c */

void fs_lock(void); /* recursive */
void fs_unlock(void);
int fs_mount(void); /* fills the tree, the first time */

#define LOCKED(call)                                                                               \
	({                                                                                         \
		fs_lock();                                                                         \
		__auto_type result_ = (call);                                                      \
		fs_unlock();                                                                       \
		result_;                                                                           \
	})
/* The body of a call that takes a path. */
#define WITH_FS(call) posix_result(LOCKED(fs_mount() ?: (call)))

/* contents.c */

size_t contents_read(const struct contents *contents, size_t offset, char *data, size_t size);
ssize_t contents_write(struct contents *contents, size_t offset, const char *data, size_t size);
void contents_resize(struct contents *contents, size_t size);

/* node.c */

struct node *node_make(mode_t mode); /* NULL without memory */
void node_free_if_unused(struct node *node);
void node_touch(struct node *node); /* its contents have changed */
int node_resize(struct node *node, off_t size);
int node_stat(const struct node *node, struct stat *status);
int node_set_permissions(struct node *node, mode_t mode);
int node_set_owner(uid_t owner, gid_t group);
int node_set_times(struct node *node, const struct timespec times[2]);

/* directory.c */

struct entry *directory_find(struct directory *directory, const char *name); /* or NULL */
/* The first whose name comes after `name`, or NULL. */
struct entry *directory_next(const struct directory *directory, const char *name);
/* The name must be new. The caller sets the entry's node. NULL without memory. */
struct entry *directory_add(struct directory *directory, const char *name);
void directory_remove(struct directory *directory, const char *name);

/* tree.c */

extern struct node root_directory, *working_directory;
extern mode_t creation_mask;

int place_find(struct place *place, const char *path);
int place_find_existing(struct place *place, const char *path); /* -ENOENT if it is empty */
int place_link(struct place *place, struct node *node);		/* in place of what it has */
int place_create(struct place *place, mode_t mode);
void place_unlink(struct place *place);

/* open.c */

/* The node of an open file, or NULL if it is not of the file system. */
struct node *node_of(struct file *file);

#pragma GCC visibility pop
