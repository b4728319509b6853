/* The one page table that all harts share: three levels of 512 entries. */
#pragma once

#include "arch.h"
#include "kernel/pages.h"

#define TABLE_ENTRIES 512
#define LEAF_TABLE_SPAN (TABLE_ENTRIES * PAGE_SIZE)

extern HIDDEN uint64_t pagetable_root[TABLE_ENTRIES];

/* Level 0 holds pages, level 2 is the root. */
static inline size_t pagetable_index(uintptr_t address, int level)
{
	return (address >> (12 + 9 * level)) % TABLE_ENTRIES;
}

/* The entry that points to `address`'s leaf table. The table that holds it must exist. */
static inline uint64_t *pagetable_middle(uintptr_t address)
{
	return (uint64_t *)pte_target(pagetable_root[pagetable_index(address, 2)]) +
	       pagetable_index(address, 1);
}

/* The entry for `address`'s page. Its leaf table must exist. */
static inline uint64_t *pagetable_leaf(uintptr_t address)
{
	return (uint64_t *)pte_target(*pagetable_middle(address)) + pagetable_index(address, 0);
}

/* Returns `address`'s entry at `level`, after adding the tables above it; NULL without memory.
 * Takes no lock. */
uint64_t *pagetable_extend(uintptr_t address, int level, enum need need);

/*
 * Takes `address`'s leaf table out, if it has one, and adds it to a list. Until its TLB is flushed,
 * a hart may still walk that table, even on a guess. So only then may the list be freed.
 */
void pagetable_detach(uintptr_t address, uint64_t **tables);
void pagetable_free_detached(uint64_t *tables);

/* At boot: maps whole pages at their own address. */
void pagetable_map_directly(uintptr_t start, uintptr_t end, enum mapping mapping);

bool pagetable_is_mapped(uintptr_t address);
