/* newlib's state for each G: errno, strtok's place, buffers for printing numbers. */
#include "lib/libc.h"
#include "sched/g.h"

#include <reent.h>
#include <string.h>

_Static_assert(sizeof(struct _reent) <= sizeof((struct stack){0}.libc_state), "no room for it");

_sig_func_ptr signal_handlers[NSIG];

static struct _reent *own_state(void)
{
	return (struct _reent *)this_g()->stack->libc_state;
}

static void free_state(void)
{
	_reclaim_reent(own_state());
}

/* Most Gs never ask, so it is set up only now. */
struct _reent *__getreent(void)
{
	if (unlikely(!this_g()->stack)) /* the kernel, between Gs */
		return _GLOBAL_REENT;
	if (unlikely(!g_has_exit_hook(EXIT_LIBC))) {
		g_at_exit(EXIT_LIBC, free_state); /* first: without it, packing drops the state */
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		_REENT_INIT_PTR(own_state());
		own_state()->_sig_func = signal_handlers;
	}
	return own_state();
}
