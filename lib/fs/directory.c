/*
 * A directory's entries, as a treap: a search tree by name, in which no entry has a higher priority
 * than its parent. Priorities are random, so the tree is shallow whatever the names' order.
 */
#include "kernel/heap.h"
#include "lib/fs/fs.h"

#include <string.h>

static struct entry **link_to(struct directory *directory, const char *name)
{
	struct entry **link = &directory->top;

	for (int order; *link && (order = strcmp(name, (*link)->name));)
		link = order < 0 ? &(*link)->before : &(*link)->after;
	return link;
}

struct entry *directory_find(struct directory *directory, const char *name)
{
	return *link_to(directory, name);
}

struct entry *directory_next(const struct directory *directory, const char *name)
{
	struct entry *next = NULL;

	for (struct entry *entry = directory->top; entry;) {
		bool is_later = strcmp(entry->name, name) > 0;

		next = is_later ? entry : next;
		entry = is_later ? entry->before : entry->after;
	}
	return next;
}

/* Makes the entries of `tree` the children of `parent`, each on its side. */
static void split(struct entry *tree, struct entry *parent)
{
	struct entry **before = &parent->before, **after = &parent->after;

	while (tree) {
		if (strcmp(tree->name, parent->name) < 0) {
			*before = tree;
			before = &tree->after;
			tree = tree->after;
		} else {
			*after = tree;
			after = &tree->before;
			tree = tree->before;
		}
	}
	*before = *after = NULL;
}

struct entry *directory_add(struct directory *directory, const char *name)
{
	static uint64_t random = 1;
	size_t name_size = strlen(name) + 1;
	struct entry *entry = heap_alloc(sizeof(*entry) + name_size, NEED_ORDINARY);
	struct entry **link = &directory->top;

	if (!entry)
		return NULL;
	memcpy(entry->name, name, name_size);
	entry->priority = random_next(&random);
	while (*link && (*link)->priority > entry->priority)
		link = strcmp(name, (*link)->name) < 0 ? &(*link)->before : &(*link)->after;
	split(*link, entry);
	return *link = entry;
}

void directory_remove(struct directory *directory, const char *name)
{
	struct entry **link = link_to(directory, name);

	if (!*link)
		return;

	struct entry *before = (*link)->before, *after = (*link)->after;

	heap_free(*link);
	while (before && after) { /* its two trees are merged in its place */
		if (before->priority > after->priority) {
			*link = before;
			link = &before->after;
			before = before->after;
		} else {
			*link = after;
			link = &after->before;
			after = after->before;
		}
	}
	*link = before ?: after;
}
