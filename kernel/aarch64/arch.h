/* What the rest of the kernel needs from AArch64. */
#pragma once

#include "kernel/base.h"

#define sysreg_read(name)                                                                          \
	({                                                                                         \
		uint64_t value_;                                                                   \
		__asm__ volatile("mrs %0, " #name : "=r"(value_));                                 \
		value_;                                                                            \
	})
#define sysreg_write(name, value)                                                                  \
	__asm__ volatile("msr " #name ", %x0" : : "rZ"((uint64_t)(value)) : "memory")
/* What follows runs after what came before, and with the system registers' new values. */
#define instruction_fence() __asm__ volatile("isb" : : : "memory")

/* Orders accesses to devices against each other and against memory. */
#define device_fence() __asm__ volatile("dsb sy" : : : "memory")

/* Harts */

struct hart_arch {
	uintptr_t masked;
	uintptr_t turned_away; /* interrupts are off in DAIF, until hart_unmask() */
	uintptr_t scratch[2];  /* for trap.S */
	void *fault_stack, *idle_stack;
	uint64_t firmware_id;  /* the affinity fields of MPIDR_EL1 */
	uint64_t ipi_address;  /* how the interrupt controller knows it */
	uint64_t spin_address; /* where it waits for a place to start, or 0 if PSCI starts it */
};

ALWAYS_INLINE bool hart_is_masked(void)
{
	uintptr_t masked;

	/* One instruction, so that the G cannot move to another hart halfway. */
	__asm__ volatile("ldr %0, [x18]" : "=r"(masked));
	return masked;
}

void arch_start_interrupts(void);
void arch_set_timer(uint64_t tick);
void arch_send_ipi(struct hart_arch *hart);
void arch_firmware_putchar(char c);
_Noreturn void arch_halt(void);
_Noreturn void arch_power_off(void);
_Noreturn void arch_reset(void);

struct isolation {
	uint64_t g, stack_choice;
};

/*
 * For a panic hook. Leaves the hart with no G, so that a call which needs one faults. A fault
 * within a fault goes below it on the same stack, so the spare is not needed.
 */
ALWAYS_INLINE struct isolation arch_isolate(void *spare_fault_stack)
{
	struct isolation before = {sysreg_read(tpidr_el0), sysreg_read(spsel)};

	(void)spare_fault_stack;
	sysreg_write(tpidr_el0, 0);
	return before;
}

/* The caller sets the stack pointer next. */
ALWAYS_INLINE void arch_end_isolation(struct isolation before)
{
	sysreg_write(tpidr_el0, before.g);
	sysreg_write(spsel, before.stack_choice);
}

/*
 * Calls function(argument), which does not switch, and keeps the caller's registers as they are. An
 * ordinary call makes its caller save registers on every path, however seldom the call is reached.
 */
#define rare_call(function, argument)                                                              \
	({                                                                                         \
		register uintptr_t x17_ __asm__("x17") = (uintptr_t)(argument);                    \
		__asm__ volatile("adrp x16, %1; add x16, x16, :lo12:%1\n"                          \
				 "adr x15, 1f; b call_keeping_registers; 1:"                       \
				 : "+r"(x17_)                                                      \
				 : "S"(function)                                                   \
				 : "x15", "x16", HARTGO_VECTOR_REGISTERS, "cc", "memory");         \
		x17_;                                                                              \
	})

/* Contexts: see kernel/context.h */

/*
 * The compiler saves the rest, and only what is live. hartgo is built so that calls keep no
 * floating-point register, which leaves just FPCR and FPSR. They share a word.
 */
struct context {
	uintptr_t sp, pc, fp, fpsr_fpcr;
};

/* The first thread-local variable lies 16 bytes or more past the thread pointer. */
#define CONTEXT_LIES_IN(type)                                                                      \
	static _Thread_local _Alignas(type) char                                                   \
		descriptor_room_[sizeof(type) - (_Alignof(type) > 16 ? _Alignof(type) : 16)]       \
		__attribute__((used, section(".tdata.descriptor")))

ALWAYS_INLINE void context_prepare(struct context *c, void (*entry)(void))
{
	c->pc = (uintptr_t)entry;
	c->fpsr_fpcr = 0;
}

/* For a caller that has given up x19 to x28: see hart_call_saving_nothing(). */
void context_switch_saving_nothing(struct context *c, uintptr_t sp);
_Noreturn void context_jump(struct context *c, uintptr_t sp);

ALWAYS_INLINE void context_switch(struct context *c, uintptr_t sp)
{
	register struct context *x0 __asm__("x0") = c;
	register uintptr_t x1 __asm__("x1") = sp;

	__asm__ volatile("bl context_switch_saving_nothing"
			 : "+r"(x0), "+r"(x1), "+r"(hart_pointer)
			 :
			 : HARTGO_CLOBBERS_BESIDE_X0_X1);
}

/* Backtraces */

/* The registers that lead from a frame to its caller. */
struct frame {
	uintptr_t pc, sp, fp, ra;
};

ALWAYS_INLINE struct frame frame_here(void)
{
	struct frame f = {0};

	__asm__ volatile("adr %0, .; mov %1, sp; mov %2, x29"
			 : "=&r"(f.pc), "=&r"(f.sp), "=&r"(f.fp));
	return f;
}

static inline struct frame frame_of(const struct context *c)
{
	return (struct frame){.pc = c->pc - 1, .sp = c->sp, .fp = c->fp};
}

/* If f is an interrupt's entry, turns it into the interrupted frame and returns true. */
bool frame_leave_interrupt(struct frame *f);

/* Page tables: 39 bits, as two halves of 38 that share the root table */

#define VM_BASE UINT64_C(0xffffffc000000000) /* the upper 256 GiB */

#define PTE_VALID 0x001
#define PTE_NOT_BLOCK 0x002 /* a table, or in the last level a page */
#define PTE_DEVICE 0x004    /* picks MAIR_EL1's second kind of memory */
#define PTE_READ_ONLY 0x080
#define PTE_SHARED 0x300   /* the harts' caches keep it coherent */
#define PTE_ACCESSED 0x400 /* preset in leaves, as these cores cannot set it */
#define PTE_NO_EXECUTE (UINT64_C(3) << 53)
#define PTE_ADDRESS UINT64_C(0x0000fffffffff000)
#define PTE_PAGE (PTE_VALID | PTE_NOT_BLOCK | PTE_SHARED | PTE_ACCESSED)

enum mapping {
	MAP_TABLE = PTE_VALID | PTE_NOT_BLOCK,
	MAP_ANYTHING = PTE_PAGE, /* only while booting */
	MAP_CODE = PTE_PAGE | PTE_READ_ONLY,
	MAP_CONSTANT = PTE_PAGE | PTE_NO_EXECUTE | PTE_READ_ONLY,
	MAP_DATA = PTE_PAGE | PTE_NO_EXECUTE,
	MAP_DEVICE = PTE_PAGE | PTE_NO_EXECUTE | PTE_DEVICE,
};

static inline uint64_t pte_make(uintptr_t physical, enum mapping mapping)
{
	return physical | mapping;
}

/* A leaf above the last level. */
static inline uint64_t pte_make_large(uintptr_t physical, enum mapping mapping)
{
	return pte_make(physical, mapping) & ~(uint64_t)PTE_NOT_BLOCK;
}

static inline void *pte_target(uint64_t pte)
{
	return (void *)(pte & PTE_ADDRESS);
}

static inline bool pte_is_table(uint64_t pte)
{
	return (pte & (PTE_VALID | PTE_ACCESSED)) == PTE_VALID;
}

static inline void arch_flush_tlb(void)
{
	__asm__ volatile("dsb ish; tlbi vmalle1; dsb nsh; isb" : : : "memory");
}

/* Caches: see cache.S */

/* Writes a range out to RAM and forgets it, for and after whoever bypasses the caches. */
void cache_flush(const volatile void *start, size_t size);
