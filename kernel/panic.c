#include "kernel/panic.h"
#include "kernel/log.h"
#include "kernel/panic_hook.h"

#define INTERRUPTED_STATUS 130 /* as from a shell */

void (*panic_describe_g)(void);
void (*machine_last_words)(enum machine_ending ending, const char *panic);

static struct hart *last_hart; /* the one that is stopping the machine */
static bool has_console, in_mid_line, wants_reset;
static int panics;
static enum machine_ending ending;
static char first_panic[160];

/* Of several harts that get here, one goes on. */
static void stop_other_harts(void)
{
	hart_mask();
	if (word_load(&last_hart) == this_hart())
		return;
	if (!word_cas(&last_hart, NULL, this_hart()))
		arch_halt();
	hart_request_of_others(HART_HALT);
}

static void seize_console(void)
{
	if (has_console)
		return;
	has_console = true;
	in_mid_line = log_seize();
}

static void say_last_words(void)
{
	__auto_type say = machine_last_words;

	machine_last_words = NULL; /* it may panic itself */
	if (say)
		say(ending, first_panic);
}

_Noreturn void machine_stop(int status)
{
	stop_other_harts();
	panic_hook_leave();
	seize_console();
	say_last_words();
	/* Boards have no exit device, so how the run ends travels as the console's last line. */
	if (wants_reset) {
		log_printf("\036reboot\n");
		arch_reset();
	} else {
		log_printf("\036exit status %d\n", status);
		arch_power_off();
	}
	log_printf("halted\n");
	arch_halt();
}

_Noreturn void machine_stop_by_key(void)
{
	stop_other_harts();
	ending = ENDED_BY_KEY;
	machine_stop(INTERRUPTED_STATUS);
}

_Noreturn void machine_reset(void)
{
	stop_other_harts();
	wants_reset = true;
	machine_stop(0);
}

static void remember_panic(const char *format, va_list arguments)
{
	va_list copy;

	ending = ENDED_BY_PANIC;
	va_copy(copy, arguments);
	log_vformat(first_panic, sizeof(first_panic), format, copy);
	va_end(copy);
}

static void print_cause(const char *prefix, const char *format, va_list arguments)
{
	stop_other_harts();
	panic_hook_fail(format, arguments);
	if (++panics > 2) /* the report itself keeps faulting */
		machine_stop(PANIC_STATUS);
	if (panics == 1)
		remember_panic(format, arguments);

	const char *hook_failure = panics == 1 ? panic_hook_run() : NULL;

	seize_console();
	log_printf("%s%s", in_mid_line || panics > 1 ? "\n" : "", prefix);
	log_vprintf(format, arguments);
	log_printf("\n");
	if (hook_failure)
		log_printf("hartgo: the panic hook failed too: %s\n", hook_failure);
}

#define PRINT_CAUSE(prefix, format)                                                                \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		print_cause(prefix, format, arguments);                                            \
		va_end(arguments);                                                                 \
	} while (0)

static _Noreturn void print_g_and_stop(struct frame at)
{
	if (panic_describe_g)
		panic_describe_g();
	backtrace_write(TO_LOG, at);
	machine_stop(PANIC_STATUS);
}

void panic(const char *format, ...)
{
	struct frame at = frame_here();

	PRINT_CAUSE("panic: ", format);
	step_to_caller(&at);
	print_g_and_stop(at);
}

void panic_at(const struct frame *at, const char *format, ...)
{
	PRINT_CAUSE("panic: ", format);
	print_g_and_stop(*at);
}

void panic_begin(const char *format, ...)
{
	PRINT_CAUSE("panic: ", format);
}

void fatal(const char *format, ...)
{
	PRINT_CAUSE("hartgo: ", format);
	machine_stop(PANIC_STATUS);
}
