/*
 * Halves and quarters of pages. These common sizes leave no room for a slab's header, so the free
 * pieces are linked through themselves, and a page's note counts those in use.
 */
#pragma once

#include "kernel/slab.h"

#define SMALLEST_PIECE (PAGE_SIZE / 4)

/* Called masked. The class's `with_room` holds pieces, and not pages. */
void *split_alloc(struct slab_class *class, enum need need);
void split_free(struct slab_class *class, void *piece);
