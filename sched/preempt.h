/* Taking the hart from a G that has not given it up. */
#pragma once

/* Ends an interrupt in the general way: queues the Gs that it woke, and switches if it should. */
void finish_thoroughly(void);
