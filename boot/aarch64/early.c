/*
 * Atomic accesses, and the unaligned ones in newlib's string functions, work only with the MMU on.
 * The code that finds the RAM and maps it needs both, so it runs on a small map of its own.
 */
#include "boot/aarch64/early.h"
#include "drivers/devicetree.h"
#include "drivers/uart.h"
#include "kernel/image.h"
#include "kernel/pagetable.h"

#define BLOCK_SIZE LEAF_TABLE_SPAN
/* The image, the device tree and the UART may each lie across the border of two tables. */
#define MIDDLE_TABLES 6
/* Enough to map RAM that is cut into 30 pieces. What is left over serves as any other page. */
#define FIRST_PAGES 65

static _Alignas(PAGE_SIZE) uint64_t root[TABLE_ENTRIES],
	middle_tables[MIDDLE_TABLES][TABLE_ENTRIES];
static _Alignas(PAGE_SIZE) char first_pages[FIRST_PAGES * PAGE_SIZE] IMAGE_SCRATCH;

static void map_blocks(uintptr_t start, size_t size, enum mapping mapping)
{
	static size_t tables_used;

	for (uintptr_t at = round_down(start, BLOCK_SIZE); at < start + size; at += BLOCK_SIZE) {
		uint64_t *entry = &root[pagetable_index(at, 2)];

		if (!*entry)
			*entry = pte_make((uintptr_t)middle_tables[tables_used++], MAP_TABLE);
		entry = (uint64_t *)pte_target(*entry) + pagetable_index(at, 1);
		if (!*entry)
			*entry = pte_make_large(at, mapping);
	}
}

void early_map_start(const void *tree)
{
	map_blocks((uintptr_t)image_start, image_end - image_start, MAP_ANYTHING);
	/* Boot loaders keep it within 2 MiB. If it is damaged, its size may be anything. */
	if (tree)
		map_blocks((uintptr_t)tree, MIN((size_t)fdt_totalsize(tree), BLOCK_SIZE), MAP_DATA);
	mmu_switch(root);

	/* The first pages to be handed out become the kernel's tables, so they must be in reach. */
	pages_add_from_image(first_pages, sizeof(first_pages));
}

static void start_uart(struct uart *uart)
{
	int node = uart_console_node();
	uint64_t address, size;

	if (!dt_reg(node, 0, &address, &size) || !(uart->driver = uart_driver_for(node)))
		return;
	map_blocks(address, 1, MAP_DEVICE);
	arch_flush_tlb();
	uart->registers = (void *)address;
	uart->driver->start(uart, node);
}

void early_putchar(char c)
{
	static struct uart uart;
	const uint64_t *previous_root = (const uint64_t *)sysreg_read(ttbr0_el1);

	mmu_switch(root);
	if (device_tree && !uart.driver)
		start_uart(&uart);
	if (uart.driver) {
		uart.driver->send(&uart, c);
		while (!uart.driver->is_idle(&uart))
			;
	}
	mmu_switch(previous_root);
}
