/* Which stacks are packed. kernel/pack.h has the protocol. */
#pragma once

#include "kernel/shortage.h"

/* At boot, on the first hart, after sched_init(). */
void packer_init(enum packing_mode mode);
