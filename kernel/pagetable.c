#include "kernel/pagetable.h"
#include "kernel/panic.h"

#include <string.h>

#define ROOT_LEVEL 2

uint64_t pagetable_root[TABLE_ENTRIES] __attribute__((aligned(4096)));

uint64_t *pagetable_extend(uintptr_t address, int level, enum need need)
{
	uint64_t *entry = &pagetable_root[pagetable_index(address, ROOT_LEVEL)];

	for (int below = ROOT_LEVEL - 1; below >= level; below--) {
		if (!word_load(entry)) {
			void *table = page_alloc(need);

			if (!table)
				return NULL;
			memset(table, 0, PAGE_SIZE);
			/* Release: another hart's MMU must find the table zeroed. */
			if (!word_cas_release(entry, 0, pte_make((uintptr_t)table, MAP_TABLE)))
				page_free(table);
		}
		entry = (uint64_t *)pte_target(word_load(entry)) + pagetable_index(address, below);
	}
	return entry;
}

/* The link is the table's first entry. To the MMU, a page's address is an invalid one. */
void pagetable_detach(uintptr_t address, uint64_t **tables)
{
	uint64_t *table = pte_target(word_swap(pagetable_middle(address), 0));

	if (table) {
		*table = (uintptr_t)*tables;
		*tables = table;
	}
}

void pagetable_free_detached(uint64_t *tables)
{
	for (uint64_t *next; tables; tables = next) {
		next = (uint64_t *)*tables;
		page_free(tables);
	}
}

static size_t entry_span(int level)
{
	return PAGE_SIZE << (9 * level);
}

void pagetable_map_directly(uintptr_t start, uintptr_t end, enum mapping mapping)
{
	while (start < end) {
		int level = ROOT_LEVEL;

		while (level && (start % entry_span(level) || end - start < entry_span(level)))
			level--;

		uint64_t *entry = pagetable_extend(start, level, NEED_STACK);

		if (!entry)
			panic("too little memory for the page tables");
		*entry = level ? pte_make_large(start, mapping) : pte_make(start, mapping);
		start += entry_span(level);
	}
}

bool pagetable_is_mapped(uintptr_t address)
{
	uint64_t entry = pagetable_root[pagetable_index(address, ROOT_LEVEL)];

	/* The tables ignore an address's top bits, which the MMU checks. */
	if (address >= entry_span(ROOT_LEVEL) * TABLE_ENTRIES / 2 && address < VM_BASE)
		return false;
	for (int level = ROOT_LEVEL - 1; level >= 0 && pte_is_table(entry); level--)
		entry = ((uint64_t *)pte_target(entry))[pagetable_index(address, level)];
	return entry != 0;
}
