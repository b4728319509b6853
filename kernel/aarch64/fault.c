/* Tells the kinds of fault apart, for kernel/fault.c. */
#include "kernel/fault.h"
#include "kernel/pack.h"
#include "kernel/panic.h"
#include "layout.h"

/* The fields of ESR_EL1, the syndrome. */
#define CLASS_OF(syndrome) ((syndrome) >> 26 & 0x3f)
#define STATUS_OF(syndrome) ((syndrome)&0x3f)
#define WAS_WRITE BIT(6)

enum class {
	CLASS_UNDEFINED = 0x00,
	CLASS_FETCH = 0x21,
	CLASS_FETCH_MISALIGNED = 0x22,
	CLASS_DATA = 0x25,
	CLASS_STACK_MISALIGNED = 0x26,
	CLASS_BUS_ERROR = 0x2f,
	CLASS_BREAKPOINT = 0x3c,
};

#define LAST_STATUS_FROM_MMU 0x0f
#define STATUS_MISALIGNED 0x21

/* The frame that trap.S pushes. tools/hartgo/debug reads it too. */
struct trap_frame {
	uintptr_t pc, spsr, ra, fp;
	char other_registers[FRAME_SIZE - FRAME_INTEGERS];
};

#define CHECK_OFFSET(type, field, offset) _Static_assert(offsetof(type, field) == (offset), #field)
CHECK_OFFSET(struct hart, arch.masked, HART_MASKED);
CHECK_OFFSET(struct hart, arch.turned_away, HART_TURNED_AWAY);
CHECK_OFFSET(struct hart, arch.scratch, HART_SCRATCH);
CHECK_OFFSET(struct hart, arch.fault_stack, HART_FAULT_STACK);
CHECK_OFFSET(struct hart, arch.idle_stack, HART_IDLE_STACK);
CHECK_OFFSET(struct hart, arch.firmware_id, HART_FIRMWARE_ID);
CHECK_OFFSET(struct context, sp, CONTEXT_SP);
CHECK_OFFSET(struct context, pc, CONTEXT_PC);
CHECK_OFFSET(struct context, fp, CONTEXT_FP);
CHECK_OFFSET(struct context, fpsr_fpcr, CONTEXT_FPSR_FPCR);
CHECK_OFFSET(struct trap_frame, spsr, FRAME_SPSR);
CHECK_OFFSET(struct trap_frame, ra, FRAME_RA);
CHECK_OFFSET(struct trap_frame, fp, FRAME_FP);

extern HIDDEN char trap_interrupt_return[];

/* Called by trap.S on the hart's fault stack. If it returns, the instruction runs again. */
void trap_fault(const struct trap_frame *trap)
{
	uintptr_t sp =
		trap->spsr & SPSR_ON_SP_EL1 ? (uintptr_t)trap + FRAME_SIZE : sysreg_read(sp_el0);
	struct frame at = {.pc = trap->pc, .sp = sp, .fp = trap->fp, .ra = trap->ra};
	uintptr_t address = sysreg_read(far_el1);
	uint64_t syndrome = sysreg_read(esr_el1);

	switch (CLASS_OF(syndrome)) {
	case CLASS_DATA:
		if (STATUS_OF(syndrome) == STATUS_MISALIGNED)
			panic_at(&at, "misaligned access at %#lx", address);
		fault_on_data(&at, address, syndrome & WAS_WRITE ? "write" : "read",
			      STATUS_OF(syndrome) <= LAST_STATUS_FROM_MMU);
		return;
	case CLASS_FETCH:
	case CLASS_FETCH_MISALIGNED:
		fault_on_code(&at);
	case CLASS_STACK_MISALIGNED:
		panic_at(&at, "misaligned stack pointer %#lx", sp);
	case CLASS_UNDEFINED:
		panic_at(&at, "illegal instruction");
	case CLASS_BREAKPOINT:
		panic_at(&at, "trap instruction: __builtin_trap() or undefined behaviour");
	case CLASS_BUS_ERROR:
		panic_at(&at, "bus error: a device refused an earlier access");
	default:
		panic_at(&at, "unexpected trap, with syndrome %#lx", syndrome);
	}
}

bool frame_leave_interrupt(struct frame *f)
{
	struct trap_frame trap;

	if (f->pc + 1 != (uintptr_t)trap_interrupt_return ||
	    !stack_read(&trap, (const void *)f->sp, sizeof(trap)))
		return false;
	*f = (struct frame){.pc = trap.pc, .sp = f->sp + FRAME_SIZE, .fp = trap.fp, .ra = trap.ra};
	return true;
}
