#include "boot/boot.h"
#include "drivers/console.h"
#include "drivers/devicetree.h"
#include "kernel/image.h"
#include "kernel/vm.h"
#include "lib/program.h"
#include "sched/alarm.h"
#include "sched/express.h"
#include "sched/m.h"
#include "sched/packer.h"

#include <string.h>

#define HART_STACK_SIZE ((size_t)16 << 10)
#define START_TIMEOUT (10 * SECOND)

struct hart *starting_harts[MAX_HARTS];

static struct m first_m IMAGE_SCRATCH;
static char first_fault_stack[HART_STACK_SIZE] IMAGE_SCRATCH __attribute__((aligned(16)));
static struct boot_options options;

static void *allocate(size_t size, size_t alignment)
{
	void *block = heap_alloc_aligned(size, alignment, NEED_ORDINARY);

	if (!block)
		fatal("too little memory for so many harts");
	return block;
}

static void add_hart(struct m *m)
{
	m->hart.id = hart_count;
	harts[hart_count++] = &m->hart;
}

static void report_missing(struct m *m)
{
	log_line("hartgo: hart %lu did not start", m->hart.arch.firmware_id);
}

/* Until it has arrived, its id is its place in starting_harts. NULL if the firmware refuses. */
static struct m *start_hart(int cpu, int place)
{
	struct m *m = memset(allocate(sizeof(*m), _Alignof(struct m)), 0, sizeof(*m));

	m_init(m);
	m->hart.id = place;
	m->hart.arch.firmware_id = cpu_firmware_id(cpu);
	m->hart.arch.idle_stack = (char *)allocate(HART_STACK_SIZE, PAGE_SIZE) + HART_STACK_SIZE;
	m->hart.arch.fault_stack = (char *)allocate(HART_STACK_SIZE, PAGE_SIZE) + HART_STACK_SIZE;
	arch_describe_hart(&m->hart, cpu);
	word_store_release(&starting_harts[place], &m->hart);
	if (arch_start_hart(&m->hart))
		return m;
	word_store(&starting_harts[place], NULL);
	report_missing(m);
	return NULL;
}

/* In the firmware it may spin. Here it finds no place in starting_harts, and sleeps for good. */
static void put_hart_to_sleep(int cpu)
{
	struct hart hart = {.arch.firmware_id = cpu_firmware_id(cpu)};

	arch_describe_hart(&hart, cpu);
	arch_start_hart(&hart);
}

static void await_hart(struct m *m)
{
	struct hart **place = &starting_harts[m->hart.id];
	int64_t deadline = time_now() + START_TIMEOUT;

	for (unsigned rounds = 0; word_load(place) && time_now() < deadline;)
		hart_pause(&rounds);
	if (word_swap(place, NULL))
		report_missing(m);
	else
		add_hart(m);
}

/* All at once: those that wait in the firmware spin, and an emulator gives each its full turn. */
static void start_other_harts(void)
{
	struct m *ms[MAX_HARTS - 1];
	int count = 0;

	for (int cpu = -1; (cpu = cpu_next_usable(cpu)) >= 0;) {
		if (cpu_firmware_id(cpu) == first_m.hart.arch.firmware_id)
			continue;
		if (count == options.max_harts - 1)
			put_hart_to_sleep(cpu);
		else if ((ms[count] = start_hart(cpu, count)))
			count++;
	}
	for (int i = 0; i < count; i++)
		await_hart(ms[i]);
}

static void run_program(void *unused)
{
	(void)unused;
	program_run(options.argc, options.argv);
}

void boot_first(const void *tree, uint64_t firmware_id)
{
	m_init(&first_m);
	first_m.hart.arch.firmware_id = firmware_id;
	first_m.hart.arch.fault_stack = first_fault_stack + HART_STACK_SIZE;
	add_hart(&first_m);
	arch_boot_hart(&first_m.hart, &first_m.g0.context);
	arch_start_interrupts();

	dt_start(tree);

	int cpu = cpu_find(firmware_id);
	uint64_t clock_rate = arch_clock_rate();

	if (!clock_rate)
		fatal("the device tree does not give the clock's rate");
	clock_init(clock_rate);
	arch_describe_hart(&first_m.hart, cpu);
	alarm_set(FOREVER);

	memory_start();
	vm_init();
	heap_init();
	stacks_init();

	interrupt_handlers.alarm = alarm_rang;
	interrupt_handlers.finish = finish_interrupt;
	arch_start_devices(cpu);
	console_start();

	options_parse(&options, dt_string(dt_path("/chosen"), "bootargs") ?: "");
	start_other_harts();
	sched_init(&options.sched, run_program);
	packer_init(options.packing);
	m_run();
}

void boot_later(void)
{
	struct m *m = this_m();

	arch_boot_hart(&m->hart, &m->g0.context);
	arch_start_interrupts();
	alarm_set(FOREVER);
	if (!word_cas(&starting_harts[m->hart.id], &m->hart, NULL))
		arch_halt();
	m_run();
}
