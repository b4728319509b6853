#include "drivers/irq.h"
#include "kernel/spinlock.h"
#include "sched/trace.h"

#define MAX_IRQS 1024

static const struct irq_controller *controller;
static spinlock_t lock;

static struct {
	void (*handler)(void *);
	void *arg;
} lines[MAX_IRQS];

static unsigned claimed; /* whose handler is running, and is to be completed after it */

/* One at a time: if more are pending, the hart is interrupted again. */
static void dispatch(void)
{
	unsigned irq = claimed = controller->claim();

	TRACE(trace_device_interrupt(irq));
	if (irq && irq < MAX_IRQS && lines[irq].handler)
		lines[irq].handler(lines[irq].arg);
	if (claimed)
		controller->complete(irq);
}

void irq_start(const struct irq_controller *found)
{
	controller = found;
	interrupt_handlers.device = dispatch;
}

unsigned irq_number(int node, int index)
{
	unsigned irq = controller->number_of(node, index);

	return irq < MAX_IRQS ? irq : 0;
}

unsigned irq_attach(int node, void (*handler)(void *), void *arg)
{
	return irq_attach_number(irq_number(node, 0), handler, arg);
}

unsigned irq_attach_number(unsigned irq, void (*handler)(void *), void *arg)
{
	bool was_masked = hart_save_mask();

	spin_lock(&lock);
	if (irq && !lines[irq].handler) {
		lines[irq].handler = handler;
		lines[irq].arg = arg;
		device_fence();
		controller->enable(irq, true);
	} else {
		irq = 0;
	}
	device_fence();
	spin_unlock(&lock);
	hart_restore_mask(was_masked);
	return irq;
}

static void enable(unsigned irq, bool on)
{
	bool was_masked = hart_save_mask();

	spin_lock(&lock);
	device_fence();
	controller->enable(irq, on);
	device_fence();
	spin_unlock(&lock);
	hart_restore_mask(was_masked);
}

/* A PLIC that is completed while the line is up notes one more interrupt, and never forgets it. */
void irq_hold(void)
{
	if (controller->completes_later)
		claimed = 0;
	else
		enable(claimed, false);
}

void irq_release(unsigned irq)
{
	if (controller->completes_later)
		controller->complete(irq);
	else
		enable(irq, true);
}
