/* The archive of files behind the image, as a damaged card might give it. */
#include "fuzz.h"
#include "kernel/image.h"

static char *archive;

#define __retarget_lock_acquire_recursive(lock) (void)(lock)
#define __retarget_lock_release_recursive(lock) (void)(lock)
#define image_end archive
#define image_archive_end() (archive + input_left())

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "lib/fs/contents.c"
#include "lib/fs/directory.c"
#include "lib/fs/mount.c"
#include "lib/fs/node.c"
#include "lib/fs/tree.c"
/* NOLINTEND(bugprone-suspicious-include) */

static void read_everything(const struct node *node)
{
	char bytes[100];

	CHECK(S_ISDIR(node->mode) || S_ISREG(node->mode) || S_ISCHR(node->mode));
	for (size_t at = 0; at < node->contents.size;)
		at += contents_read(&node->contents, at, bytes, sizeof(bytes));
	for (const struct entry *entry = directory_next(&node->directory, ""); entry;
	     entry = directory_next(&node->directory, entry->name))
		read_everything(entry->node);
}

static void try_input(void)
{
	archive = memcpy(heap_alloc(input_left(), NEED_ORDINARY), input, input_left());
	root_directory.directory.top = NULL;
	bytes_added = 0;
	state = -ENOMEM;

	int error = fs_mount();

	CHECK(!error || error == -EIO);
	CHECK(fs_mount() == error && lines_logged == !!error);
	read_everything(&root_directory);
}
