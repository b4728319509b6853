#pragma once

/* Prints every G's report. No spinlock is held. It needs no G, so an interrupt may call it. */
void dump_all_gs(void);
