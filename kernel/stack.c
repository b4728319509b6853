#include "kernel/stack.h"
#include "kernel/pack.h"
#include "kernel/shortage.h"
#include "kernel/vm.h"

#define STACK_BATCH 16
#define STACK_DEPOT_BATCHES 16
#define LARGE_BATCH 4
#define LARGE_DEPOT_BATCHES 4

bool stack_promise(void)
{
	if (!pages_can_spare(STACK_COST, NEED_ORDINARY))
		return false;
	pages_promise(STACK_COST);
	return true;
}

void stack_withdraw_promise(void)
{
	pages_promise(-STACK_COST);
}

static struct stack *map_stack(size_t limit, enum need need)
{
	size_t size = round_up(limit, PAGE_SIZE) + STACK_SLACK;

	if (unlikely(shortage_is_dire())) /* unpacked stacks have taken the promised page */
		shortage_pack_now();

	char *start = vm_reserve(size, VM_STACK, need);

	if (!start)
		return NULL;
	if (!vm_populate(start + size - PAGE_SIZE, PAGE_SIZE, need)) {
		vm_release(start);
		return NULL;
	}
	pages_promise(-STACK_COST); /* while it exists, it keeps one promise */
	return (struct stack *)(start + size) - 1;
}

static void *create_pooled(enum pool_id id, enum need need)
{
	return map_stack(id == POOL_STACKS ? G_STACK_DEFAULT : LARGE_STACK, need);
}

static void unmap_stack(enum pool_id id, void *stack)
{
	struct vm_range range;

	(void)id;
	vm_find((uintptr_t)stack, &range);
	pages_promise(STACK_COST);
	pack_wait_for_packer();
	vm_release((void *)range.start);
}

struct stack *stack_create(size_t limit, enum need need)
{
	return limit == LARGE_STACK ? pool_get(POOL_LARGE_STACKS, need) : map_stack(limit, need);
}

/* A stack keeps its pages in the pool, so one that has grown deep does not go there. */
void stack_destroy(struct stack *stack)
{
	struct vm_range range;

	vm_find((uintptr_t)stack, &range);
	if (range.size == LARGE_STACK + STACK_SLACK && range.depth <= G_STACK_DEFAULT)
		pool_put(POOL_LARGE_STACKS, stack);
	else
		unmap_stack(POOL_LARGE_STACKS, stack);
}

/*
 * TLBs may keep those pages, so what stays is more than the G and its interrupts can still touch,
 * and more than a stack in the pool may have.
 */
void stack_shed(struct stack *stack)
{
	uintptr_t lowest = (uintptr_t)__builtin_frame_address(0) - G_STACK_DEFAULT - PAGE_SIZE;

	vm_shrink_to(stack, round_down(lowest, PAGE_SIZE));
}

void stacks_init(void)
{
	pool_init(POOL_STACKS, (struct pool){.create = create_pooled,
					     .destroy = unmap_stack,
					     .batch_size = STACK_BATCH,
					     .depot_room = STACK_DEPOT_BATCHES});
	pool_init(POOL_LARGE_STACKS, (struct pool){.create = create_pooled,
						   .destroy = unmap_stack,
						   .batch_size = LARGE_BATCH,
						   .depot_room = LARGE_DEPOT_BATCHES});
}
