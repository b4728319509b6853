#include "kernel/split.h"

void *split_alloc(struct slab_class *class, enum need need)
{
	link_t *piece = NULL;
	char *page;

	spin_lock(&class->lock);
	if (list_is_empty(&class->with_room) && (page = page_alloc(need))) {
		page_note(page)->pieces_in_use = 0;
		for (size_t offset = 0; offset < PAGE_SIZE; offset += class->object_size)
			list_append(&class->with_room, (link_t *)(page + offset));
	}
	if (!list_is_empty(&class->with_room)) {
		piece = class->with_room.next;
		list_remove(piece);
		page_note(piece)->pieces_in_use++;
	}
	spin_unlock(&class->lock);
	return piece;
}

void split_free(struct slab_class *class, void *piece)
{
	char *page = (char *)round_down((uintptr_t)piece, PAGE_SIZE);

	spin_lock(&class->lock);
	list_append(&class->with_room, piece);
	if (--page_note(page)->pieces_in_use == 0) {
		for (size_t offset = 0; offset < PAGE_SIZE; offset += class->object_size)
			list_remove((link_t *)(page + offset));
		page_free(page);
	}
	spin_unlock(&class->lock);
}
