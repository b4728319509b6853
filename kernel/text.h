/* Lets one piece of code write a report either to the kernel's log or into a buffer. */
#pragma once

#include "kernel/base.h"

struct text {
	char *buffer;
	size_t size;
	size_t length; /* of all that was written, whether it fitted or not */
};

#define TO_LOG ((struct text *)NULL)

/* Called masked. For TO_LOG it is log_printf(), with that function's rules. */
void text_printf(struct text *to, const char *format, ...) PRINTF_LIKE(2);
