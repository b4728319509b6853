/*
 * Physical pages. RAM is mapped at its own address, so a page's pointer is also what a device or a
 * page table needs. Nothing here takes a lock, because a stack fault may interrupt any holder.
 */
#pragma once

#include "kernel/base.h"

#define PAGE_SIZE ((size_t)4096)

/* Who asks for memory. Each leaves some for those after it. */
enum need {
	NEED_ORDINARY, /* malloc, go and chan_make */
	NEED_LIBC,     /* newlib's number formatting, which cannot handle a failure */
	NEED_STACK,    /* a G that was accepted must start, and its stack grow */
};

/* At boot: adds free RAM, or counts RAM that is already in use. */
void pages_add(uintptr_t start, uintptr_t end);
void pages_add_used(size_t size);
/* Adds free pages that lie inside the image, which is counted as a whole. */
void pages_add_from_image(void *start, size_t size);

/* Whether `size` more bytes may be taken. */
bool pages_can_spare(size_t size, enum need need);
/* Whether there is far more than the reserve. */
bool pages_are_plentiful(void);
/* Whether little more than the reserve is left. */
bool pages_are_short(void);
/* Sets memory aside for stacks that will be needed; a negative size takes the promise back. */
void pages_promise(intptr_t size);
size_t pages_promised(void); /* in bytes */
size_t pages_free(void);     /* in bytes, promised or not */

/* What the heap knows of a page that has no room for a header. It is junk until it is written. */
struct page_note {
	uint8_t class, pieces_in_use;
};
struct page_note *page_note(const void *address); /* NULL outside the RAM that is handed out */

void *page_take(void); /* any free page, not zeroed; NULL if there is none */
void *page_alloc(enum need need);
/* More than one come only from RAM that has never been used. Each is freed on its own. */
void *pages_alloc_in_a_row(size_t size, enum need need);
void page_free(void *page);
struct memory_stats pages_stats(void);
