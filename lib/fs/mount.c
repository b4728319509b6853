/* The lock, and the first use: the tree is filled from the archive that follows the image. */
#include "kernel/image.h"
#include "kernel/log.h"
#include "lib/fs/fs.h"
#include "lib/libc.h"

#include <string.h>

/* As tools/hartgo/archive.py writes it. A directory comes before what it holds. */
struct record {
	uint64_t size;
	int64_t modified;
	uint64_t mode;
	char path[]; /* then the file's bytes, and padding up to the next record */
};

static const struct {
	const char *path;
	mode_t mode;
} standard_nodes[] = {
	{"/tmp", S_IFDIR | 01777}, {"/dev", S_IFDIR | 0755}, {"/dev/null", S_IFCHR | 0666}};

static struct __lock lock;
static size_t bytes_added;  /* of the archive */
static int state = -ENOMEM; /* a want of memory may pass, so only that is tried again */

void fs_lock(void)
{
	__retarget_lock_acquire_recursive(&lock);
}

void fs_unlock(void)
{
	__retarget_lock_release_recursive(&lock);
}

/* The file's bytes, or NULL if the record is not whole within `room` or makes no sense. */
static const char *bytes_of(const struct record *record, size_t room)
{
	const char *last =
		room > sizeof(*record) ? memchr(record->path, '\0', room - sizeof(*record)) : NULL;

	if (!last || record->size >= room - (last - (const char *)record))
		return NULL;
	return S_ISREG(record->mode) || (S_ISDIR(record->mode) && !record->size) ? last + 1 : NULL;
}

/* Without memory it stops, and goes on from there the next time. */
static int add_archive(void)
{
	for (size_t size = image_archive_end() - image_end; bytes_added < size;) {
		const struct record *record = (const struct record *)(image_end + bytes_added);
		const char *bytes = bytes_of(record, size - bytes_added);
		struct place place;
		int error = !bytes ? -EIO : place_find(&place, record->path) ?: place_create(&place, record->mode);

		if (error == -ENOSPC)
			return -ENOMEM;
		if (error) {
			log_line("hartgo: the image's archive of files is damaged at byte %zu",
				 bytes_added);
			return -EIO;
		}
		place.node->contents = (struct contents){
			.size = record->size, .original = bytes, .original_size = record->size};
		place.node->modified = (struct timespec){.tv_sec = record->modified};
		bytes_added = round_up(bytes + record->size - image_end, _Alignof(struct record));
	}
	return 0;
}

/* The archive may have taken their names. */
static int add_standard_nodes(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(standard_nodes); i++) {
		struct place place;

		if (!place_find(&place, standard_nodes[i].path) &&
		    place_create(&place, standard_nodes[i].mode) == -ENOSPC)
			return -ENOMEM;
	}
	return 0;
}

int fs_mount(void)
{
	if (state == -ENOMEM)
		state = add_archive() ?: add_standard_nodes();
	return state;
}
