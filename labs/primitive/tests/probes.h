/*
 * For the tests, the student's file is compiled with this in front of it. Each of these calls then
 * checks the rules of sched/park.h, and is a place where a test can hold the hart up.
 */
#pragma once

#include "labs/primitive/tests/hold.h"

#define PROBE_TEXT(line) #line
#define PROBE_PLACE(line) __FILE__ ":" PROBE_TEXT(line)

#define spin_lock(lock) probed_spin_lock(lock, PROBE_PLACE(__LINE__))
#define spin_unlock(lock) probed_spin_unlock(lock, PROBE_PLACE(__LINE__))
#define hart_unmask() probed_hart_unmask(PROBE_PLACE(__LINE__))
#define set_waiting(reason) probed_set_waiting(reason, PROBE_PLACE(__LINE__))
#define park() probed_park(PROBE_PLACE(__LINE__))
#define ready(g) probed_ready(g, PROBE_PLACE(__LINE__))
