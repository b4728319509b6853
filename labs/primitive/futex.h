/* A futex: Gs wait for a word of memory to change, and need no object besides that word. */
#pragma once

#include <hartgo.h>
#include <stdatomic.h>

#pragma GCC visibility push(default)

/*
 * If *word is `expected`, parks until futex_wake() chooses this G, and returns 0. Otherwise returns
 * -EAGAIN at once. To a futex_wake() on any hart, the comparison and the parking are one step.
 */
int futex_wait(atomic_int *word, int expected);

/* Wakes up to `most` of the Gs that wait on `word`, the longest waiter first. Returns how many. */
int futex_wake(atomic_int *word, int most);

#pragma GCC visibility pop
