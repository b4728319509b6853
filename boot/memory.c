/* Finds the RAM that is ours, gives it to the page allocator, and maps it. */
#include "boot/boot.h"
#include "drivers/devicetree.h"
#include "kernel/image.h"
#include "kernel/pagetable.h"

#define MAX_RESERVED 32
#define NULL_GUARD ((uintptr_t)1 << 20) /* stays unmapped, even where RAM starts at 0 */

struct extent {
	uintptr_t start, end;
};

static struct extent reserved[MAX_RESERVED];
static size_t reserved_count;

static struct extent pages_around(uintptr_t start, size_t size)
{
	return (struct extent){round_down(start, PAGE_SIZE), round_up(start + size, PAGE_SIZE)};
}

static void reserve(uintptr_t start, size_t size)
{
	if (reserved_count == MAX_RESERVED)
		fatal("the device tree reserves more than %d ranges of memory", MAX_RESERVED);
	reserved[reserved_count++] = pages_around(start, size);
}

static void find_reserved(void)
{
	int parent = dt_path("/reserved-memory");
	uint64_t start, size;

	reserve(0, NULL_GUARD);
	reserve((uintptr_t)image_start, image_archive_end() - image_start);
	reserve((uintptr_t)device_tree, fdt_totalsize(device_tree));
	for (int i = 0; i < fdt_num_mem_rsv(device_tree); i++)
		if (!fdt_get_mem_rsv(device_tree, i, &start, &size))
			reserve(start, size);
	for (int node = -1; (node = dt_next_child(parent, node)) >= 0;)
		for (int i = 0; dt_reg(node, i, &start, &size); i++)
			reserve(start, size);
}

/* Visits the parts of `ram` that lie outside reserved[first] and those after it. */
static void visit_unreserved(struct extent ram, size_t first, void (*visit)(uintptr_t, uintptr_t))
{
	if (ram.start >= ram.end)
		return;
	for (size_t i = first; i < reserved_count; i++) {
		if (reserved[i].start < ram.end && reserved[i].end > ram.start) {
			visit_unreserved((struct extent){ram.start, reserved[i].start}, i + 1,
					 visit);
			visit_unreserved((struct extent){reserved[i].end, ram.end}, i + 1, visit);
			return;
		}
	}
	visit(ram.start, ram.end);
}

static void visit_free_ram(void (*visit)(uintptr_t start, uintptr_t end))
{
	uint64_t start, size;

	for (int node = -1; (node = dt_next_child(0, node)) >= 0;) {
		if (fdt_stringlist_search(device_tree, node, "device_type", "memory") < 0 ||
		    !dt_is_enabled(node))
			continue;
		for (int i = 0; dt_reg(node, i, &start, &size); i++)
			visit_unreserved((struct extent){round_up(start, PAGE_SIZE),
							 round_down(start + size, PAGE_SIZE)},
					 0, visit);
	}
}

static void map_as_data(uintptr_t start, uintptr_t end)
{
	pagetable_map_directly(start, end, MAP_DATA);
}

void memory_start(void)
{
	struct extent tree = pages_around((uintptr_t)device_tree, fdt_totalsize(device_tree));

	find_reserved();
	visit_free_ram(pages_add);
	pages_add_used(image_archive_end() - image_start);

	visit_free_ram(map_as_data);
	pagetable_map_directly((uintptr_t)image_start, (uintptr_t)image_text_end, MAP_CODE);
	pagetable_map_directly((uintptr_t)image_text_end, (uintptr_t)image_data(), MAP_CONSTANT);
	map_as_data((uintptr_t)image_data(), (uintptr_t)image_end);
	pagetable_map_directly((uintptr_t)image_end,
			       round_up((uintptr_t)image_archive_end(), PAGE_SIZE), MAP_CONSTANT);
	pagetable_map_directly(tree.start, tree.end, MAP_CONSTANT);
	arch_enable_mmu();
	if (!pages_can_spare(PAGE_SIZE, NEED_ORDINARY))
		fatal("too little memory: %zu KiB are not reserved", pages_stats().total >> 10);
}
