#include "sched/types.h"

#include <limits.h>

void m_nap(void)
{
	unsigned rounds = INT_MAX; /* as if it had spun for long */

	hart_mask();
	hart_pause(&rounds);
	hart_unmask();
}
