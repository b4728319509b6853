/* Reads a G, a P or an M from the side. Every listing and report is made from these. */
#pragma once

#include "sched/types.h"

#include <hartgo/inspect.h>

/* In Go's words. NULL if g is not waiting. */
const char *wait_reason(const struct g *g);

/* g must not be freed meanwhile: it is running here, or a visitor of for_each_g() asks. */
void read_g(const struct g *g, struct g_info *info);

/* What each M was running. m->current itself may end and be freed at any moment. */
struct running_gs {
	uint64_t ids[MAX_HARTS]; /* 0 for none */
	uint64_t blocking_ms;	 /* a bit for each M */
};

void find_running_gs(struct running_gs *running);
struct p_info read_p(struct p *p, const struct running_gs *running);
struct m_info read_m(struct m *m, const struct running_gs *running);

/* System Gs do not count. The second is of every G that waits for no P in particular. */
size_t local_queue_length(struct p *p);
size_t global_queue_length(void);
