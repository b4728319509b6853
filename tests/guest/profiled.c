/* Work whose instructions can be counted by eye. With an argument, it then waits. */
#include <hartgo.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))

static _Thread_local uintptr_t word;
static struct waitgroup done;

static KEPT void hundred_instructions(void)
{
	__asm__ volatile(".rept 99; nop; .endr"); /* and the return */
}

static KEPT void atomic_and_two_fences(void)
{
	__atomic_fetch_add(&word, 1, __ATOMIC_RELAXED);
	word_fence();
	word_fence();
}

static KEPT void masked_for_long(void)
{
	hart_mask();
	for (int i = 0; i < 1000; i++)
		hundred_instructions();
	hart_unmask();
}

/* Its faults together are longer than the stretch above, and each is a stretch of its own. */
static KEPT void grow_stack(size_t size)
{
	volatile char frame[size];

	frame[0] = 0;
	word = frame[0];
}

static void work(void *unused)
{
	(void)unused;
	for (int i = 0; i < 50000; i++) {
		hundred_instructions();
		atomic_and_two_fences();
	}
	waitgroup_done(&done);
}

int main(int argc, char **argv)
{
	(void)argv;
	waitgroup_add(&done, 2);
	for (int i = 0; i < 2; i++)
		if (go(work, NULL))
			return 1;
	waitgroup_wait(&done);
	masked_for_long();
	grow_stack(4 << 20);
	puts("finished");
	if (argc > 1)
		g_sleep(3600 * SECOND);
	return 3;
}
