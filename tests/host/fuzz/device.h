/* The machine around a driver: registers that are plain memory, pages and an interrupt. */
#pragma once

#include "drivers/devicetree.h"
#include "drivers/irq.h"
#include "fuzz.h"
#include "sched/netpoll.h"

static uint32_t device_registers[0x500 / 4];
static void (*interrupt_handler)(void *), *interrupt_argument;
static long pages_to_give;

volatile void *dt_map(int node)
{
	(void)node;
	return device_registers;
}

unsigned irq_attach(int node, void (*handler)(void *), void *arg)
{
	(void)node;
	interrupt_handler = handler;
	interrupt_argument = arg;
	return 1;
}

static inline void raise_interrupt(void)
{
	interrupt_handler(interrupt_argument);
}

void poll_signal_in_interrupt(struct poll_event *event)
{
	event->signalled = true;
}

void *page_alloc(enum need need)
{
	(void)need;
	if (!pages_to_give--)
		return NULL;
	return blocks[block_count++] = memset(aligned_alloc(PAGE_SIZE, PAGE_SIZE), 0xa5, PAGE_SIZE);
}

void page_free(void *page)
{
	heap_free(page);
}
