/* The ways in which the machine stops. */
#pragma once

#include "kernel/hart.h"
#include "kernel/text.h"

#define PANIC_STATUS 2

/* Prints the running G's heading in a panic. */
extern HIDDEN void (*panic_describe_g)(void);

enum machine_ending {
	ENDED_BY_EXIT,
	ENDED_BY_PANIC,
	ENDED_BY_KEY
};

/* Prints what is to follow all other output. `panic` is the message, or empty. */
extern HIDDEN void (*machine_last_words)(enum machine_ending ending, const char *panic);

/* Prints the cause, the running G and its backtrace. */
_Noreturn void panic(const char *format, ...) PRINTF_LIKE(1) __attribute__((cold));
_Noreturn void panic_at(const struct frame *at, const char *format, ...) PRINTF_LIKE(2);

/* For a panic with a report of its own: print it with log_printf(), then call machine_stop(). */
void panic_begin(const char *format, ...) PRINTF_LIKE(1);

/* One line, for a mistake that is not in the program: a bad boot option. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* Stops every hart, sends the rest of the output and the status, and powers off. */
_Noreturn void machine_stop(int status);
/* The same, for Ctrl-C on the console. */
_Noreturn void machine_stop_by_key(void);
/* The same, but the machine starts again. */
HIDDEN _Noreturn void machine_reset(void);

/* Turns a frame into its caller's. False if the tables or the stack do not lead there. */
bool step_to_caller(struct frame *f);

/* NULL if no function has this address in it. */
const char *function_name_at(uintptr_t pc);

/* If `at` is in an interrupt's handling, the frame that was interrupted. Otherwise `at`. */
struct frame frame_before_interrupt(struct frame at);

/* Writes the functions from `at` outward. */
void backtrace_write(struct text *to, struct frame at);

/* A number that is the same for the same calls. */
uint64_t backtrace_hash(struct frame at);
