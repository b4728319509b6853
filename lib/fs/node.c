/* A node's life and attributes. The program is root, so permissions are kept and never refuse. */
#include "kernel/heap.h"
#include "lib/fs/fs.h"

#include <time.h>

#define NUMBERS_A_DEVICE USHRT_MAX

static struct timespec now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return time;
}

struct node *node_make(mode_t mode)
{
	static uint32_t last_number; /* the root's is 0 */
	struct node *node = heap_alloc(sizeof(*node), NEED_ORDINARY);

	if (node) {
		*node = (struct node){.mode = mode, .number = ++last_number};
		node->accessed = node->modified = node->changed = now();
	}
	return node;
}

void node_free_if_unused(struct node *node)
{
	if (node->links || node->users)
		return;
	contents_resize(&node->contents, 0);
	heap_free(node);
}

void node_touch(struct node *node)
{
	node->modified = node->changed = now();
}

int node_resize(struct node *node, off_t size)
{
	if (S_ISDIR(node->mode))
		return -EISDIR;
	if (!S_ISREG(node->mode) || size < 0)
		return -EINVAL;
	if (size > MAX_FILE_SIZE)
		return -EFBIG;
	contents_resize(&node->contents, size);
	node_touch(node);
	return 0;
}

int node_stat(const struct node *node, struct stat *status)
{
	*status = (struct stat){
		/* newlib's ino_t has 16 bits, so it takes both of these to tell files apart. */
		.st_dev = (dev_t)(1 + node->number / NUMBERS_A_DEVICE),
		.st_ino = 1 + node->number % NUMBERS_A_DEVICE,
		.st_mode = node->mode,
		.st_nlink = node->links,
		.st_size = (off_t)node->contents.size,
		.st_atim = node->accessed,
		.st_mtim = node->modified,
		.st_ctim = node->changed,
		.st_blksize = BLOCK_SIZE,
		.st_blocks = (blkcnt_t)(round_up(node->contents.size, BLOCK_SIZE) / 512),
	};
	return 0;
}

int node_set_permissions(struct node *node, mode_t mode)
{
	node->mode = (node->mode & S_IFMT) | (mode & PERMISSION_BITS);
	node->changed = now();
	return 0;
}

/* There is no other user to give a file to. */
int node_set_owner(uid_t owner, gid_t group)
{
	return (!owner || owner == (uid_t)-1) && (!group || group == (gid_t)-1) ? 0 : -EPERM;
}

static bool set_time(struct timespec *time, struct timespec wanted)
{
	if (wanted.tv_nsec != UTIME_OMIT)
		*time = wanted.tv_nsec == UTIME_NOW ? now() : wanted;
	return time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

/* As futimens() does. */
int node_set_times(struct node *node, const struct timespec times[2])
{
	struct timespec accessed = node->accessed, modified = node->modified;

	if (!times)
		accessed = modified = now();
	else if (!set_time(&accessed, times[0]) || !set_time(&modified, times[1]))
		return -EINVAL;
	node->accessed = accessed;
	node->modified = modified;
	node->changed = now();
	return 0;
}
