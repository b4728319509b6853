/* The scheduler's state as text, in the form of Go's GODEBUG=schedtrace. */
#pragma once

#include "sched/info.h"

/* These return when the next trace is due. */
int64_t schedtrace_start(void);
int64_t schedtrace_print(int64_t now);

/* Without its line end. */
void write_sched_line(struct text *to);
