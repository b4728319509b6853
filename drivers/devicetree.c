#include "drivers/devicetree.h"
#include "kernel/image.h"
#include "kernel/panic.h"
#include "kernel/vm.h"

#include <string.h>

#define MAX_TREE_SIZE ((size_t)2 << 20) /* as Linux asks of boot loaders */
#define MAX_NODES 2048
#define KEPT_RANGES 2
#define FIRST_VERSION 17 /* libfdt is built for no older one */

const void *device_tree;

/*
 * libfdt finds a node, or a node's parent, by reading the tree from its start, and a boot asks
 * dozens of times. So it is read once, into this index.
 */
static struct node {
	int offset, parent; /* the parent's place in the index */
	const char *name, *compatible;
	int compatible_size;
	uint32_t phandle;
	volatile void *mapped[KEPT_RANGES];
} nodes[MAX_NODES] IMAGE_SCRATCH;
static int node_count;

static void note_property(struct node *node, const struct fdt_property *property)
{
	const char *name = (const char *)device_tree + fdt_off_dt_strings(device_tree) +
			   fdt32_ld(&property->nameoff);
	int size = (int)fdt32_ld(&property->len);

	if (!strcmp(name, "compatible")) {
		node->compatible = property->data;
		node->compatible_size = size;
	} else if (size == sizeof(fdt32_t) &&
		   (!strcmp(name, "phandle") || !strcmp(name, "linux,phandle"))) {
		node->phandle = fdt32_ld((const fdt32_t *)property->data);
	}
}

/* The tree has been checked. */
static void make_index(void)
{
	const char *structure = (const char *)device_tree + fdt_off_dt_struct(device_tree);
	int open = -1;
	uint32_t tag;

	node_count = 0;
	for (int offset = 0, next; (tag = fdt_next_tag(device_tree, offset, &next)) != FDT_END;
	     offset = next) {
		if (tag == FDT_BEGIN_NODE) {
			if (node_count == MAX_NODES)
				fatal("the device tree has more than %d nodes", MAX_NODES);
			nodes[node_count] = (struct node){.offset = offset,
							  .parent = open,
							  .name = structure + offset + FDT_TAGSIZE};
			open = node_count++;
		} else if (tag == FDT_END_NODE) {
			open = nodes[open].parent;
		} else if (tag == FDT_PROP && open >= 0) {
			note_property(&nodes[open], (const void *)(structure + offset));
		}
	}
}

/* The place of the first node at or after an offset. */
static int place_of(int offset)
{
	int low = 0;

	for (int high = node_count; low < high;) {
		int middle = (low + high) / 2;

		if (nodes[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* libfdt's own check takes the alignment for granted, and our cores trap without it. */
static int check(const void *tree)
{
	if (fdt_magic(tree) != FDT_MAGIC)
		return -FDT_ERR_BADMAGIC;
	if (fdt_version(tree) < FIRST_VERSION)
		return -FDT_ERR_BADVERSION;
	if (fdt_off_dt_struct(tree) % FDT_TAGSIZE || fdt_off_mem_rsvmap(tree) % sizeof(fdt64_t))
		return -FDT_ERR_ALIGNMENT;
	return fdt_check_full(tree, MAX_TREE_SIZE);
}

void dt_start(const void *tree)
{
	int error = tree ? check(tree) : -FDT_ERR_NOTFOUND;

	if (error)
		fatal("the device tree is missing or damaged (libfdt error %d)", -error);
	device_tree = tree;
	make_index();
}

static int parent_of(int node)
{
	return node > 0 ? nodes[nodes[place_of(node)].parent].offset : -FDT_ERR_NOTFOUND;
}

int dt_next_child(int parent, int after)
{
	int parent_place = place_of(parent);

	/* Its descendants follow it, and no other node has a parent that late. */
	for (int i = place_of(MAX(parent, after) + 1);
	     parent >= 0 && i < node_count && nodes[i].parent >= parent_place; i++)
		if (nodes[i].parent == parent_place)
			return nodes[i].offset;
	return -FDT_ERR_NOTFOUND;
}

/* A name may leave out the address that follows "@". */
static int find_child(int parent, const char *name, size_t length)
{
	for (int node = -1; (node = dt_next_child(parent, node)) >= 0;) {
		const char *own = nodes[place_of(node)].name;

		if (!strncmp(own, name, length) && (!own[length] || own[length] == '@'))
			return node;
	}
	return -FDT_ERR_NOTFOUND;
}

int dt_below(int node, const char *path)
{
	for (size_t length; (length = strcspn(path += strspn(path, "/"), "/:")); path += length)
		node = find_child(node, path, length);
	return node;
}

int dt_path(const char *path)
{
	if (*path == '/')
		return dt_below(0, path);

	size_t length = strcspn(path, "/:");
	int size;
	const char *meaning =
		fdt_getprop_namelen(device_tree, dt_below(0, "aliases"), path, (int)length, &size);

	return meaning && memchr(meaning, '\0', size)
		       ? dt_below(dt_below(0, meaning), path + length)
		       : -FDT_ERR_BADPATH;
}

const char *dt_string(int node, const char *property)
{
	return fdt_stringlist_get(device_tree, node, property, 0, NULL);
}

bool dt_is_enabled(int node)
{
	const char *status = dt_string(node, "status");

	return !status || !strcmp(status, "okay") || !strcmp(status, "ok");
}

int dt_find(int after, const char *compatible)
{
	for (const struct node *n = &nodes[place_of(after + 1)]; n < nodes + node_count; n++)
		if (fdt_stringlist_contains(n->compatible, n->compatible_size, compatible) &&
		    dt_is_enabled(n->offset))
			return n->offset;
	return -FDT_ERR_NOTFOUND;
}

/* Reads a number of `count` cells, and moves past them. */
static uint64_t read_cells(const fdt32_t **cells, int count)
{
	uint64_t number = 0;

	while (count-- > 0)
		number = number << 32 | fdt32_ld((*cells)++);
	return number;
}

/* A property's cells, and their number in *count. */
static const fdt32_t *cells_of(int node, const char *property, int *count)
{
	const fdt32_t *cells = fdt_getprop(device_tree, node, property, count);

	*count = cells ? *count / (int)sizeof(*cells) : 0;
	return cells;
}

uint64_t dt_number(int node, const char *property, uint64_t otherwise)
{
	int count;
	const fdt32_t *cells = cells_of(node, property, &count);

	return count ? read_cells(&cells, MIN(count, 2)) : otherwise;
}

uint32_t dt_cell(int node, const char *property, int index, uint32_t otherwise)
{
	int count;
	const fdt32_t *cells = cells_of(node, property, &count);

	return index < count ? fdt32_ld(&cells[index]) : otherwise;
}

int dt_follow(int node, const char *property)
{
	uint32_t phandle = dt_cell(node, property, 0, 0);

	for (const struct node *n = nodes; phandle && n < nodes + node_count; n++)
		if (n->phandle == phandle)
			return n->offset;
	return -FDT_ERR_NOTFOUND;
}

/* An entry of a bus's "ranges" or "dma-ranges": the same bytes, as it and its parent see them. */
struct window {
	uint64_t inside, outside, size;
};

static bool read_window(int bus, const char *property, int index, struct window *window)
{
	int count, inside_cells = fdt_address_cells(device_tree, bus);
	int outside_cells = fdt_address_cells(device_tree, parent_of(bus));
	int size_cells = fdt_size_cells(device_tree, bus);
	int width = inside_cells + outside_cells + size_cells;
	const fdt32_t *cells = cells_of(bus, property, &count);

	if (inside_cells < 1 || outside_cells < 1 || size_cells < 0 || index >= count / width)
		return false;
	cells += (ptrdiff_t)index * width;
	window->inside = read_cells(&cells, inside_cells);
	window->outside = read_cells(&cells, outside_cells);
	window->size = read_cells(&cells, size_cells);
	return true;
}

/* Follows an address on `bus` up to the root. */
static uint64_t translate(int bus, uint64_t address)
{
	struct window window;

	for (; bus > 0; bus = parent_of(bus)) {
		for (int i = 0; read_window(bus, "ranges", i, &window); i++) {
			if (address - window.inside < window.size) {
				address += window.outside - window.inside;
				break;
			}
		}
	}
	return address;
}

bool dt_dma_address(int node, uint64_t *address, uint64_t size)
{
	int bus = parent_of(node), i;
	struct window window;

	if (bus <= 0)
		return true;
	if (!dt_dma_address(bus, address, size))
		return false;
	for (i = 0; read_window(bus, "dma-ranges", i, &window); i++) {
		if (*address >= window.outside && *address - window.outside + size <= window.size) {
			*address += window.inside - window.outside;
			return true;
		}
	}
	return i == 0; /* a bus that lists no window passes everything */
}

bool dt_reg(int node, int index, uint64_t *address, uint64_t *size)
{
	int bus = parent_of(node), count;
	int address_cells = fdt_address_cells(device_tree, bus);
	int size_cells = fdt_size_cells(device_tree, bus);
	const fdt32_t *cells = cells_of(node, "reg", &count);

	if (address_cells < 1 || size_cells < 0 || index < 0 ||
	    index >= count / (address_cells + size_cells))
		return false;
	cells += (ptrdiff_t)index * (address_cells + size_cells);
	*address = translate(bus, read_cells(&cells, address_cells));
	*size = read_cells(&cells, size_cells);
	return true;
}

static volatile void *map(int node, int index)
{
	uint64_t address, size;

	return dt_reg(node, index, &address, &size) && size ? vm_map_device(address, size) : NULL;
}

/* A mapping is for good, so it is kept for a driver that tries again, and for the next driver. */
volatile void *dt_map_range(int node, int index)
{
	if (node < 0 || (unsigned)index >= KEPT_RANGES)
		return map(node, index);

	volatile void **mapped = &nodes[place_of(node)].mapped[index];

	if (!word_load_acquire(mapped))
		word_cas_release(mapped, NULL, map(node, index));
	return word_load_acquire(mapped);
}

volatile void *dt_map(int node)
{
	return dt_map_range(node, 0);
}
