/* Prints a trace on the console, in the format that docs/tracing.md describes. */
#pragma once

#include "sched/types.h"

/* For a machine that is stopping. Times count from `origin`, and `panic` is a message or empty. */
void trace_print(int64_t origin, enum machine_ending ending, const char *panic);
