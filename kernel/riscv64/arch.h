/* What the rest of the kernel needs from RISC-V. */
#pragma once

#include "kernel/base.h"

#define csr_read(name)                                                                             \
	({                                                                                         \
		uint64_t value_;                                                                   \
		__asm__ volatile("csrr %0, " #name : "=r"(value_));                                \
		value_;                                                                            \
	})
#define CSR_CHANGE(instruction, name, value)                                                       \
	__asm__ volatile(instruction " " name ", %0" : : "rK"((uint64_t)(value)) : "memory")
#define csr_write(name, value) CSR_CHANGE("csrw", #name, value)
#define csr_set(name, bits) CSR_CHANGE("csrs", #name, bits)
#define csr_clear(name, bits) CSR_CHANGE("csrc", #name, bits)

/* Orders accesses to devices against each other and against memory. */
#define device_fence() __asm__ volatile("fence iorw, iorw" : : : "memory")

/* Before and after DMA. RV64GC has no instruction for it: devices must see the harts' caches. */
static inline void cache_flush(const volatile void *start, size_t size)
{
	(void)start, (void)size;
}

/* Harts */

struct hart_arch {
	uintptr_t masked;
	uintptr_t turned_away; /* interrupts are off in sstatus, until hart_unmask() */
	uintptr_t scratch[2];  /* for trap.S */
	void *fault_stack, *idle_stack;
	uint64_t firmware_id;
	bool has_sstc; /* it can set its timer without the firmware */
};

ALWAYS_INLINE bool hart_is_masked(void)
{
	uintptr_t masked;

	/* One instruction, so that the G cannot move to another hart halfway. */
	__asm__ volatile("ld %0, 0(gp)" : "=r"(masked));
	return masked;
}

void arch_start_interrupts(void);
void arch_set_timer(uint64_t tick);
void arch_send_ipi(struct hart_arch *hart);
void arch_firmware_putchar(char c);
_Noreturn void arch_halt(void);
/* These return if the board cannot do it. */
void arch_power_off(void);
void arch_reset(void);

struct isolation {
	void *g;
};

/*
 * For a panic hook. Leaves the hart with no G, so that a call which needs one faults, and keeps a
 * fault from overwriting the stack that we are on.
 */
ALWAYS_INLINE struct isolation arch_isolate(void *spare_fault_stack)
{
	struct isolation before;

	((struct hart_arch *)hart_pointer)->fault_stack = spare_fault_stack;
	__asm__ volatile("mv %0, tp; li tp, 0" : "=r"(before.g) : : "memory");
	return before;
}

ALWAYS_INLINE void arch_end_isolation(struct isolation before)
{
	__asm__ volatile("mv tp, %0" : : "r"(before.g) : "memory");
}

/*
 * Calls function(argument), which does not switch, and keeps the caller's registers as they are. An
 * ordinary call makes its caller save registers on every path, however seldom the call is reached.
 */
#define rare_call(function, argument)                                                              \
	({                                                                                         \
		register uintptr_t t2_ __asm__("t2") = (uintptr_t)(argument);                      \
		__asm__ volatile("lla t1, %1; jal t0, call_keeping_registers"                      \
				 : "+r"(t2_)                                                       \
				 : "i"(function)                                                   \
				 : "t0", "t1", "memory");                                          \
		t2_;                                                                               \
	})

/* Contexts: see kernel/context.h */

/*
 * The compiler saves the rest, and only what is live. hartgo is built so that calls keep no
 * floating-point register, which leaves just their control word.
 */
struct context {
	uintptr_t sp, pc, fp, fcsr;
};

#define CONTEXT_LIES_IN(type)                                                                      \
	static _Thread_local type descriptor_room_                                                 \
		__attribute__((used, section(".tdata.descriptor")))

ALWAYS_INLINE void context_prepare(struct context *c, void (*entry)(void))
{
	c->pc = (uintptr_t)entry;
	c->fcsr = 0;
}

/* For a caller that has given up s1 to s11: see hart_call_saving_nothing(). */
void context_switch_saving_nothing(struct context *c, uintptr_t sp);
_Noreturn void context_jump(struct context *c, uintptr_t sp);

ALWAYS_INLINE void context_switch(struct context *c, uintptr_t sp)
{
	register struct context *a0 __asm__("a0") = c;
	register uintptr_t a1 __asm__("a1") = sp;

	__asm__ volatile("call context_switch_saving_nothing"
			 : "+r"(a0), "+r"(a1), "+r"(hart_pointer)
			 :
			 : HARTGO_CLOBBERS_BESIDE_A0_A1);
}

/* Backtraces */

/* The registers that lead from a frame to its caller. */
struct frame {
	uintptr_t pc, sp, fp, ra;
};

ALWAYS_INLINE struct frame frame_here(void)
{
	struct frame f = {0};

	__asm__ volatile("auipc %0, 0; mv %1, sp; mv %2, s0"
			 : "=&r"(f.pc), "=&r"(f.sp), "=&r"(f.fp));
	return f;
}

static inline struct frame frame_of(const struct context *c)
{
	return (struct frame){.pc = c->pc - 1, .sp = c->sp, .fp = c->fp};
}

/* If f is an interrupt's entry, turns it into the interrupted frame and returns true. */
bool frame_leave_interrupt(struct frame *f);

/* Page tables: Sv39 */

#define VM_BASE UINT64_C(0xffffffc000000000) /* the upper 256 GiB */

#define PTE_VALID 0x01
#define PTE_READ 0x02
#define PTE_WRITE 0x04
#define PTE_EXECUTE 0x08
#define PTE_ACCESSED_DIRTY 0xc0 /* preset in leaves, as some cores cannot set them */

enum mapping {
	MAP_TABLE = PTE_VALID,
	MAP_CODE = PTE_VALID | PTE_ACCESSED_DIRTY | PTE_READ | PTE_EXECUTE,
	MAP_CONSTANT = PTE_VALID | PTE_ACCESSED_DIRTY | PTE_READ,
	MAP_DATA = PTE_VALID | PTE_ACCESSED_DIRTY | PTE_READ | PTE_WRITE,
	MAP_DEVICE = MAP_DATA,
};

static inline uint64_t pte_make(uintptr_t physical, enum mapping mapping)
{
	return physical >> 2 | mapping;
}

/* A leaf above the last level. */
static inline uint64_t pte_make_large(uintptr_t physical, enum mapping mapping)
{
	return pte_make(physical, mapping);
}

static inline void *pte_target(uint64_t pte)
{
	return (void *)(pte >> 10 << 12);
}

static inline bool pte_is_table(uint64_t pte)
{
	return (pte & (PTE_VALID | PTE_READ)) == PTE_VALID;
}

static inline void arch_flush_tlb(void)
{
	__asm__ volatile("sfence.vma" : : : "memory");
}
