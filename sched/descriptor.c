#include "sched/descriptor.h"
#include "sched/account.h"

#define BATCH 32
#define DEPOT_BATCHES 64
#define MAX_GS 1900000 /* their stacks fill the address space */

CONTEXT_LIES_IN(struct g);

void (*descriptor_forget)(struct g *g);
struct g *descriptor_marks[2];

/* Every descriptor, in use or in the pool. */
static struct {
	spinlock_t lock;
	link_t list;
	size_t count;
} all = {.list = LIST_EMPTY(all.list)};

static void set_defaults(struct g *g)
{
	word_store(&g->traits, sched.common_traits);
	word_store(&g->nice, 0);
	word_store(&g->own_rank, rank_of(0, false));
	word_store(&g->rank, g->own_rank);
	word_store(&g->has_extras, sched.common_traits != 0);
	g->has_own_stack = false;
	g->pins = 0;
	g->thread = NULL;
	g->exit_hooks = 0;
	if (gs_are_timed())
		*task_of(g) = (struct task){.g = g, .weight = NICE_0_WEIGHT};
}

void descriptor_clear_extras(struct g *g)
{
	spin_lock(&all.lock); /* a trace may be reading them */

	char *name = word_swap(&g->name, NULL);

	set_defaults(g);
	spin_unlock(&all.lock);
	heap_free(name);
}

static void *create(enum pool_id id, enum need need)
{
	size_t size =
		gs_are_timed() ? task_offset() + sizeof(struct task) : thread_local_layout.size;

	(void)id;
	if (word_load(&all.count) >= MAX_GS || !stack_promise())
		return NULL;

	struct g *g = heap_alloc_aligned(size, thread_local_layout.alignment, need);

	if (!g) {
		stack_withdraw_promise();
		return NULL;
	}
	/* A descriptor goes back to the pool in this state, so go() need not set it again. */
	g->stack = NULL;
	g->status = G_DEAD;
	g->name = NULL;
	g->waiter.g = g;
	g->waiter.contested = g->waiter.closed = false;
	g->timer.home = 0;
	g->timer.fn = NULL;
	g->awaited_mutex = NULL;
	g->is_heir = false;
	set_defaults(g);
	word_store_release(&g->seal, descriptor_seal(g));

	spin_lock(&all.lock);
	list_append(&all.list, &g->all_link);
	count_up(&all.count, 1);
	spin_unlock(&all.lock);
	return g;
}

static void unlist(struct g *g)
{
	for (size_t i = 0; i < ARRAY_SIZE(descriptor_marks); i++)
		if (descriptor_marks[i] == g)
			descriptor_marks[i] = descriptor_after(g);
	list_remove(&g->all_link);
}

static void destroy(enum pool_id id, void *descriptor)
{
	struct g *g = descriptor;

	(void)id;
	descriptor_forget(g);
	spin_lock(&all.lock);
	unlist(g);
	count_up(&all.count, -1);
	spin_unlock(&all.lock);
	heap_free(g);
	stack_withdraw_promise();
}

void descriptors_init(void)
{
	pool_init(POOL_GS, (struct pool){.create = create,
					 .destroy = destroy,
					 .batch_size = BATCH,
					 .depot_room = DEPOT_BATCHES,
					 .spares = BATCH / 2});
}

void descriptors_lock(void)
{
	spin_lock(&all.lock);
}

bool descriptors_try_lock(void)
{
	return spin_try_lock(&all.lock);
}

size_t descriptor_count(void)
{
	return word_load(&all.count);
}

struct g *descriptor_after(const struct g *g)
{
	link_t *next = g ? g->all_link.next : all.list.next;

	return next == &all.list ? NULL : container_of(next, struct g, all_link);
}

void descriptors_unlock(void)
{
	spin_unlock(&all.lock);
}

void for_each_g(void (*visit)(struct g *g, void *context), void *context, bool locked)
{
	if (locked)
		spin_lock(&all.lock);
	list_for_each(link, &all.list)
	{
		struct g *g = container_of(link, struct g, all_link);

		if (word_load_acquire(&g->status) != G_DEAD)
			visit(g, context);
	}
	if (locked)
		spin_unlock(&all.lock);
}

void g_walk_begin(struct g_walk *walk)
{
	*walk = (struct g_walk){.place.status = G_DEAD, .end.status = G_DEAD};
	spin_lock(&all.lock);
	list_append(all.list.next, &walk->place.all_link); /* that is, before the first */
	list_append(&all.list, &walk->end.all_link);
	spin_unlock(&all.lock);
}

bool g_walk_step(struct g_walk *walk, void (*visit)(struct g *g, void *context), void *context)
{
	struct g *g = &walk->place;

	spin_lock(&all.lock);
	do
		g = container_of(g->all_link.next, struct g, all_link);
	while (g != &walk->end && word_load_acquire(&g->status) == G_DEAD);
	unlist(&walk->place);
	if (g == &walk->end) {
		unlist(&walk->end);
	} else {
		list_append(g->all_link.next, &walk->place.all_link);
		visit(g, context);
	}
	spin_unlock(&all.lock);
	return g != &walk->end;
}

void g_walk_skip_towards(struct g_walk *walk, uint64_t id)
{
	spin_lock(&all.lock);

	link_t *next = walk->place.all_link.next;

	for (int i = 0; i < 2 * BATCH && next != &walk->end.all_link &&
			word_load(&container_of(next, struct g, all_link)->id) != id;
	     i++)
		next = next->next;
	unlist(&walk->place);
	list_append(next, &walk->place.all_link);
	spin_unlock(&all.lock);
}
