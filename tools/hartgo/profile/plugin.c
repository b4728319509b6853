/*
 * A plugin for QEMU that counts each instruction that the guest executes. It runs on the host.
 *
 * Its results go straight into a mapped file, so they survive however QEMU ends. recording.py makes
 * that file, says in it which instructions have a role, and reads it afterwards.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The part of QEMU's interface that we use. Debian 12 does not package its header. */
struct block;
struct instruction;
typedef void execution_callback(unsigned hart, void *data);
typedef void access_callback(unsigned hart, uint32_t access, uint64_t address, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*fn)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct instruction *, execution_callback *fn, int flags,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *, access_callback *fn, int flags,
				      int kinds, void *data);
bool qemu_plugin_mem_is_store(uint32_t access);
size_t qemu_plugin_tb_n_insns(const struct block *);
struct instruction *qemu_plugin_tb_get_insn(const struct block *, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *);
void *qemu_plugin_insn_haddr(const struct instruction *);

#define LOADS_AND_STORES 3

#ifdef BEFORE_QEMU_9
const int qemu_plugin_version = 1;
#else
const int qemu_plugin_version = 2;
#endif

#define MAX_HARTS 65 /* a board may have one that hartgo leaves alone */
#define PAGE_SIZE 4096
#define SLOT_BYTES 2 /* of code. The last slot stands for everything outside the image */

enum role {
	MASKS = 1,
	UNMASKS = 2,
	ENTERS_TRAP = 4,
	ENTERS_FAULT = 8,
	LEAVES_TRAP = 16,
	SLEEPS = 32,
	STARTS_PROGRAM = 64,
	ENDS_PROGRAM = 128,
	OPENS_SPAN = 256,
	CLOSES_SPAN = 512,
};

/* A time in which a hart could take no interrupt. */
struct stretch {
	uint64_t length;
	uint32_t via, end; /* slots: one of its second half, and its last */
};

/* The file's start. For each slot there follow its roles, transfers, longest stretch and counts. */
static struct header {
	uint8_t image_start[32];
	uint64_t slots;
	uint64_t tables; /* of counts: one for each hart if they run in parallel, or else one */
	uint64_t has_spans, watches_sharing;
	uint64_t spans, shortest_span, longest_span;
} * header;
static uint64_t *roles, *transfers, *counts;
static struct stretch *longest_from;

static struct hart {
	uint64_t executed;
	uint64_t *counts;
	bool is_masked, is_in_fault, is_in_stretch;
	uint64_t stretch_began, next_sample; /* values of `executed` */
	uint32_t stretch_start, sample;	     /* slots */
} __attribute__((aligned(64))) harts[MAX_HARTS];

static uint64_t image_address = UINT64_MAX / 2; /* until it is seen */
static _Atomic bool program_runs;

/* Spans, on one hart. It counts in a table of its own, which is kept only if the span closes. */

static uint32_t *touched;
static size_t touched_count;
static bool span_is_open;

static void forget_span(struct hart *hart)
{
	while (touched_count)
		hart->counts[touched[--touched_count]] = 0;
}

static void keep_span(const struct hart *hart)
{
	uint64_t length = 0;

	for (size_t i = 0; i < touched_count; i++) {
		counts[touched[i]] += hart->counts[touched[i]];
		length += hart->counts[touched[i]];
	}
	if (!header->spans++ || length < header->shortest_span)
		header->shortest_span = length;
	if (length > header->longest_span)
		header->longest_span = length;
}

/* Stretches */

static void begin_stretch(struct hart *hart, uint32_t slot)
{
	if (hart->is_in_stretch || !program_runs)
		return;
	hart->is_in_stretch = true;
	hart->stretch_start = hart->sample = slot;
	hart->stretch_began = hart->executed;
	hart->next_sample = hart->executed + 64;
}

static void end_stretch(struct hart *hart, uint32_t slot)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct stretch *longest = &longest_from[hart->stretch_start];
	uint64_t length = hart->executed - hart->stretch_began;

	if (hart->is_in_stretch && program_runs && length > longest->length) {
		pthread_mutex_lock(&lock);
		if (length > longest->length)
			*longest = (struct stretch){length, hart->sample, slot};
		pthread_mutex_unlock(&lock);
	}
	hart->is_in_stretch = false;
}

static void follow_masking(struct hart *hart, uint32_t slot, uint64_t role)
{
	if (!hart->is_in_fault) /* which leaves the mask as it found it */
		hart->is_masked = (hart->is_masked || role & MASKS) && !(role & UNMASKS);
	hart->is_in_fault = (hart->is_in_fault || role & ENTERS_FAULT) && !(role & LEAVES_TRAP);
	if (role & SLEEPS ||
	    (role & (UNMASKS | LEAVES_TRAP) && !hart->is_masked && !hart->is_in_fault))
		end_stretch(hart, slot);
	if (role & (MASKS | ENTERS_TRAP | SLEEPS))
		begin_stretch(hart, slot);
}

/* Sharing, in caches without a limit. A line stays in a cache until another hart writes to it. */

#define LINE_SIZE 64
#define LINES (1 << 22) /* a line that finds its place taken is new to all harts */

static struct line {
	uint64_t number;
	_Atomic uint64_t holders; /* a bit for each hart */
} * lines;

static void follow_access(unsigned id, uint32_t access, uint64_t address, void *slot)
{
	uint64_t number = address / LINE_SIZE, own = UINT64_C(1) << id % 64;
	struct line *line = &lines[(number ^ number / LINES) % LINES];
	uint64_t holders = line->number == number ? line->holders : 0;
	uint64_t new_holders = qemu_plugin_mem_is_store(access) ? own : holders | own;

	if (new_holders == holders)
		return;
	line->number = number;
	line->holders = new_holders;
	if (holders && program_runs)
		__atomic_fetch_add(&transfers[(uintptr_t)slot], 1, __ATOMIC_RELAXED);
}

/* QEMU calls these before an instruction. */

static void count(unsigned id, void *data)
{
	struct hart *hart = &harts[id];
	uint32_t slot = (uintptr_t)data;

	if (!hart->counts[slot]++ && touched)
		touched[touched_count++] = slot;
	if (++hart->executed == hart->next_sample && hart->is_in_stretch) {
		hart->sample = slot;
		hart->next_sample += hart->executed - hart->stretch_began;
	}
}

static void play_role_and_count(unsigned id, void *data)
{
	struct hart *hart = &harts[id];
	uint32_t slot = (uintptr_t)data;
	uint64_t role = roles[slot];

	if (role & (STARTS_PROGRAM | ENDS_PROGRAM))
		program_runs = role & STARTS_PROGRAM;
	follow_masking(hart, slot, role);
	if (role & CLOSES_SPAN && span_is_open)
		keep_span(hart);
	if (role & (OPENS_SPAN | CLOSES_SPAN)) {
		forget_span(hart);
		span_is_open = role & OPENS_SPAN;
	}
	count(id, data);
}

/* The image may be loaded anywhere, so it is known by its first bytes. */
static void translate(uint64_t id, struct block *block)
{
	(void)id;
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		uint64_t address = qemu_plugin_insn_vaddr(instruction);
		const void *bytes = qemu_plugin_insn_haddr(instruction);

		if (address % PAGE_SIZE == 0 && bytes &&
		    !memcmp(bytes, header->image_start, sizeof(header->image_start)))
			image_address = address;

		uint64_t slot = (address - image_address) / SLOT_BYTES;

		if (slot >= header->slots)
			slot = header->slots - 1;
		qemu_plugin_register_vcpu_insn_exec_cb(
			instruction, roles[slot] ? play_role_and_count : count, 0, (void *)slot);
		if (lines)
			qemu_plugin_register_vcpu_mem_cb(instruction, follow_access, 0,
							 LOADS_AND_STORES, (void *)slot);
	}
}

/* Its one argument is "results=FILE". */
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	int file = argc == 1 ? open(argv[0] + strlen("results="), O_RDWR) : -1;

	(void)info;
	header = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (header == MAP_FAILED) {
		perror("hartgo's profiler cannot map its results");
		return 1;
	}
	close(file);
	roles = (uint64_t *)(header + 1);
	transfers = roles + header->slots;
	longest_from = (struct stretch *)(transfers + header->slots);
	counts = (uint64_t *)(longest_from + header->slots);

	uint64_t *tables = counts;

	if (header->has_spans) {
		tables = calloc(header->slots, sizeof(*tables));
		touched = calloc(header->slots, sizeof(*touched));
		if (!tables || !touched)
			abort();
	}
	if (header->watches_sharing && !(lines = calloc(LINES, sizeof(*lines))))
		abort();
	for (size_t hart = 0; hart < MAX_HARTS; hart++)
		harts[hart].counts = tables + hart % header->tables * header->slots;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
