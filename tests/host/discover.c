/*
 * Takes a board's device tree, on standard input, through the kernel's own searches, with plain
 * memory for registers. Prints what they find, and which registers the drivers change.
 *
 *	discover riscv64|aarch64 PIN
 */
#include "boot/boot.h"
#include "drivers/devicetree.h"
#include "drivers/gpio/gpio.h"
#include "drivers/irq.h"
#include "drivers/plic.h"
#include "drivers/uart.h"
#include "kernel/image.h"
#include "kernel/pagetable.h"
#include "kernel/vm.h"

#include <stdio.h>
#include <stdlib.h>

#define BOOT_HART 1

/* The machine */

static struct mapped {
	uintptr_t physical;
	size_t words;
	uint32_t *now, *before;
} mapped[8];
static size_t mapped_count;
static const struct irq_controller *controller;

void *vm_map_device(uintptr_t physical, size_t size)
{
	size_t words = round_up(size, PAGE_SIZE) / sizeof(uint32_t);

	if (mapped_count == ARRAY_SIZE(mapped))
		abort();
	mapped[mapped_count] = (struct mapped){physical, words, calloc(words, sizeof(uint32_t)),
					       calloc(words, sizeof(uint32_t))};
	return mapped[mapped_count++].now;
}

/* Ends a line with the registers that have changed, as ADDRESS=VALUE. */
static void print_changes(void)
{
	for (struct mapped *m = mapped; m < mapped + mapped_count; m++) {
		for (size_t i = 0; i < MIN(m->words, (size_t)1 << 20); i++) {
			if (m->now[i] != m->before[i])
				printf(" %lx=%x", m->physical + i * sizeof(uint32_t),
				       m->before[i] = m->now[i]);
		}
	}
	printf("\n");
}

void pages_add(uintptr_t start, uintptr_t end)
{
	printf("ram %lx-%lx\n", start, end);
}

void irq_start(const struct irq_controller *found)
{
	controller = found;
}

void fatal(const char *format, ...)
{
	puts(format);
	exit(1);
}

uint64_t hartgo_clock_scale = BIT(63) + 1; /* a tick is a nanosecond */

uint64_t hart_ticks(void)
{
	static int64_t now;

	return now += MICROSECOND;
}

/* The image lies in the host's memory, far from any board's. These do nothing. */

char image_start[1], image_text_end[1], image_end[1];
const size_t image_size_field;
const struct thread_local_layout thread_local_layout;

void pages_add_used(size_t size)
{
	(void)size;
}

bool pages_can_spare(size_t size, enum need need)
{
	(void)size, (void)need;
	return true;
}

struct memory_stats pages_stats(void)
{
	return (struct memory_stats){0};
}

void pagetable_map_directly(uintptr_t start, uintptr_t end, enum mapping mapping)
{
	(void)start, (void)end, (void)mapping;
}

void arch_enable_mmu(void)
{
}

void host_stumble(void)
{
}

void hartgo_mutex_lock(struct mutex *m)
{
	(void)m;
	abort();
}

void hartgo_mutex_unlock(struct mutex *m)
{
	(void)m;
	abort();
}

void *host_context(void)
{
	return mapped;
}

/* The searches */

static void print_uart(const char *role, int node)
{
	uint64_t address, size;

	if (!dt_reg(node, 0, &address, &size))
		exit(1);
	printf("%s %s %lx", role, uart_driver_for(node)->compatible, address);
	if (controller)
		printf(" irq %u", controller->number_of(node, 0));
	printf("\n");
}

static void print_riscv_harts(void)
{
	plic_start(cpu_find(BOOT_HART));
	printf("clock %lu\nharts", arch_clock_rate());
	for (int cpu = -1; (cpu = cpu_next_usable(cpu)) >= 0;) {
		struct hart hart;

		arch_describe_hart(&hart, cpu);
		printf(" %lu%s", cpu_firmware_id(cpu), hart.arch.has_sstc ? "+sstc" : "");
	}
	controller->enable(controller->number_of(uart_console_node(), 0), true);
	printf("\nconsole's line");
	print_changes();
}

static void print_pins(int pin)
{
	int node;
	const struct gpio_driver *driver = gpio_find(&node);
	gpio_register_t *registers = dt_map(node);

	if (!driver || !registers || !driver->start(registers, node))
		exit(1);
	printf("pins %s led %d reset %d\nstart", driver->compatible, gpio_led_pin(node),
	       gpio_reset_pin(node));
	print_changes();
	driver->make_output(registers, pin, true);
	printf("high");
	print_changes();
	driver->make_input(registers, pin);
	if (driver->pull)
		driver->pull(registers, pin, PULL_UP);
	printf("pulled up");
	print_changes();
	driver->watch(registers, pin, GPIO_PIN_RISING);
	printf("rising");
	print_changes();
}

int main(int argc, char **argv)
{
	static uint64_t tree[1 << 15];
	uint64_t dma_address = 0x1000;

	if (argc != 3 || !fread(tree, 1, sizeof(tree), stdin))
		return 1;
	dt_start(tree);
	memory_start();
	if (!strcmp(argv[1], "riscv64"))
		print_riscv_harts();
	print_uart("console", uart_console_node());
	for (int number = 0; number < 10; number++)
		if (uart_numbered(number) >= 0 && uart_numbered(number) != uart_console_node())
			print_uart("port", uart_numbered(number));
	if (dt_dma_address(uart_console_node(), &dma_address, PAGE_SIZE))
		printf("dma 1000 is %lx\n", dma_address);
	print_pins((int)strtol(argv[2], NULL, 10));
	return 0;
}
