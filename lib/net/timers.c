/*
 * Calls lwIP's periodic functions. Its own timer list allocates, so it would lose a timer when
 * memory runs out, and it never rests. Here the quick ticks pause when no connection is busy, and
 * then so do those of each second, if nothing awaits one. An idle network wakes once a minute.
 */
#include "kernel/clock.h"
#include "lib/net/net.h"
#include "lib/net/resolve.h"
#include "lib/net/table.h"

#include <lwip/dhcp.h>
#include <lwip/etharp.h>
#include <lwip/ip4_frag.h>
#include <lwip/sys.h>

#define QUICK_PERIOD (TCP_TMR_INTERVAL * MILLISECOND)
#define MINUTE (DHCP_COARSE_TIMER_SECS * SECOND)

_Static_assert(ARP_TMR_INTERVAL == 1000 && IP_TMR_INTERVAL == 1000, "they run every second");

bool net_timers_are_paused = true;
static int64_t next_quick_tick = FOREVER, next_second, last_second, next_minute = MINUTE;

HIDDEN u32_t sys_now(void)
{
	return time_now() / MILLISECOND;
}

static void pause_seconds_if_idle(void)
{
	if (net_timers_are_paused && !table_needs_seconds() && !resolve_needs_seconds() &&
	    !arp_awaits_answer())
		next_second = next_minute;
}

static void tick_quickly(int64_t now)
{
	static uint64_t ticks;
	const struct dhcp *dhcp = netif_dhcp_data(&ethernet);
	bool awaits_dhcp = dhcp && dhcp->request_timeout;

	if (awaits_dhcp && ++ticks % (DHCP_FINE_TIMER_MSECS / TCP_TMR_INTERVAL) == 0)
		dhcp_fine_tmr();
	net_timers_are_paused = !table_tick() && !awaits_dhcp;
	next_quick_tick = net_timers_are_paused ? FOREVER : now + QUICK_PERIOD;
	pause_seconds_if_idle();
}

/* ARP's entries and unfinished fragments also age by the seconds that had no tick. */
static void tick_second(int64_t now)
{
	int64_t seconds = MIN(MAX((now - last_second) / SECOND, 1), ARP_MAXAGE);

	arp_grow_older(seconds - 1);
	etharp_tmr();
	for (int i = 0; i < MIN(seconds, IP_REASS_MAXAGE / 2); i++)
		ip_reass_tmr();
	resolve_tick_second();
	last_second = now;
	next_second = now + SECOND;
	if (table_tick_second())
		net_timers_resume();
	if (now >= next_minute) {
		next_minute = now + MINUTE;
		dhcp_coarse_tmr();
		net_timers_resume(); /* it may have sent a request */
		net_memory_free_spares();
	}
	pause_seconds_if_idle();
}

void net_timers_resume(void)
{
	if (!net_timers_are_paused)
		return;

	int64_t now = time_now();

	net_timers_are_paused = false;
	next_quick_tick = now + QUICK_PERIOD;
	next_second = MIN(next_second, now + SECOND);
}

int64_t net_timers_run(void)
{
	int64_t now = time_now();

	if (now >= next_quick_tick)
		tick_quickly(now);
	if (now >= next_second)
		tick_second(now);
	return MIN(next_quick_tick, next_second);
}
