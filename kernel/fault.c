#include "kernel/fault.h"
#include "kernel/image.h"
#include "kernel/pack.h"
#include "kernel/pages.h"
#include "kernel/pagetable.h"
#include "kernel/panic.h"
#include "kernel/pool.h"
#include "kernel/shortage.h"
#include "kernel/stack.h"
#include "kernel/vm.h"

#define NULL_REACH (1 << 20) /* an address below this is a field or an element of NULL */

static void make_room_in_fault(bool may_hold_locks)
{
	arch_flush_tlb(); /* a fault on a page that has been mapped meanwhile could not nest */
	if (!may_hold_locks) {
		pool_reclaim();
		while (shortage_is_dire() && pool_destroy_portion())
			;
	}
	shortage_pack_now();
}

/*
 * A stack can grow or be unpacked anywhere, even inside an allocator, so this waits for no lock
 * that a G can hold. It is masked, or under preempt=call its memcpy could switch Gs on the hart's
 * own stack. Interrupts must stay off until the fault returns, so it ends without hart_unmask().
 */
static void give_page(struct frame *at, uintptr_t address)
{
	struct hart_arch *hart = &this_hart()->arch;
	uintptr_t masked = hart->masked, turned_away = hart->turned_away;

	hart_mask();
	if (shortage_is_dire())
		make_room_in_fault(masked);

	void *page = vm_grow_to(address) ? page_take() : NULL;

	if (!page)
		panic_at(at, "out of memory: a stack cannot grow");
	pack_fill(pagetable_leaf(address), page);
	shortage_request_portion();
	hart->masked = masked;
	hart->turned_away = turned_away;
}

void fault_on_data(struct frame *at, uintptr_t address, const char *access, bool unmapped)
{
	struct vm_range range;

	if (address < NULL_REACH)
		panic_at(at, "null pointer: %s at address %#lx", access, address);
	if (address >= (uintptr_t)image_start && address < (uintptr_t)image_data())
		panic_at(at, "write to read-only memory at %#lx", address);

	bool in_range = unmapped && vm_find(address, &range);

	if (in_range && address >= range.start) {
		if (address < vm_lowest_page(&range) || !pack_thaw(pagetable_leaf(address)))
			give_page(at, address);
		return;
	}
	if (in_range && range.kind == VM_STACK &&
	    at->sp - (range.start - STACK_GAP) < STACK_GAP + range.size)
		panic_at(at, "stack overflow: the limit is %zu KiB",
			 (range.size - STACK_SLACK) >> 10);
	panic_at(at, "bad address: %s at %#lx", access, address);
}

void fault_on_code(struct frame *at)
{
	uintptr_t target = at->pc;

	at->pc = at->ra - 1; /* show who made the call */
	if (target < NULL_REACH)
		panic_at(at, "null pointer: call to address %#lx", target);
	panic_at(at, "bad address: jump to %#lx", target);
}
