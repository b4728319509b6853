/* Tells the kinds of fault apart, for kernel/fault.c. */
#include "kernel/fault.h"
#include "kernel/pack.h"
#include "kernel/panic.h"
#include "layout.h"

enum cause {
	CAUSE_FETCH_MISALIGNED = 0,
	CAUSE_FETCH_ACCESS = 1,
	CAUSE_ILLEGAL_INSTRUCTION = 2,
	CAUSE_BREAKPOINT = 3,
	CAUSE_LOAD_MISALIGNED = 4,
	CAUSE_LOAD_ACCESS = 5,
	CAUSE_STORE_MISALIGNED = 6,
	CAUSE_STORE_ACCESS = 7,
	CAUSE_FETCH_PAGE = 12,
	CAUSE_LOAD_PAGE = 13,
	CAUSE_STORE_PAGE = 15,
};

/* The frame that trap.S pushes. tools/hartgo/debug reads it too. */
struct trap_frame {
	uintptr_t pc, ra, sp, fp;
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
CHECK_OFFSET(struct context, fcsr, CONTEXT_FCSR);
CHECK_OFFSET(struct trap_frame, ra, FRAME_RA);
CHECK_OFFSET(struct trap_frame, sp, FRAME_SP);
CHECK_OFFSET(struct trap_frame, fp, FRAME_FP);

extern HIDDEN char trap_interrupt_return[];

/* Called by trap.S on the hart's fault stack. If it returns, the instruction runs again. */
void trap_fault(const struct trap_frame *trap)
{
	struct frame at = {.pc = csr_read(sepc), .sp = trap->sp, .fp = trap->fp, .ra = trap->ra};
	uintptr_t address = csr_read(stval);
	uint64_t cause = csr_read(scause);

	switch (cause) {
	case CAUSE_LOAD_PAGE:
	case CAUSE_LOAD_ACCESS:
		fault_on_data(&at, address, "read", cause == CAUSE_LOAD_PAGE);
		return;
	case CAUSE_STORE_PAGE:
	case CAUSE_STORE_ACCESS:
		fault_on_data(&at, address, "write", cause == CAUSE_STORE_PAGE);
		return;
	case CAUSE_FETCH_PAGE:
	case CAUSE_FETCH_ACCESS:
	case CAUSE_FETCH_MISALIGNED:
		fault_on_code(&at);
	case CAUSE_LOAD_MISALIGNED:
	case CAUSE_STORE_MISALIGNED:
		panic_at(&at, "misaligned access at %#lx", address);
	case CAUSE_ILLEGAL_INSTRUCTION:
		panic_at(&at, "illegal instruction");
	case CAUSE_BREAKPOINT:
		panic_at(&at, "trap instruction: __builtin_trap() or undefined behaviour");
	default:
		panic_at(&at, "unexpected trap, with scause %lu", cause);
	}
}

bool frame_leave_interrupt(struct frame *f)
{
	struct trap_frame trap;

	if (f->pc + 1 != (uintptr_t)trap_interrupt_return ||
	    !stack_read(&trap, (const void *)f->sp, sizeof(trap)))
		return false;
	*f = (struct frame){.pc = trap.pc, .sp = f->sp + FRAME_SIZE, .fp = f->fp, .ra = trap.ra};
	return true;
}
