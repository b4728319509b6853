#include "kernel/text.h"
#include "kernel/log.h"

void text_printf(struct text *to, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (to == TO_LOG)
		log_vprintf(format, arguments);
	else if (to->length < to->size)
		to->length += log_vformat(to->buffer + to->length, to->size - to->length, format,
					  arguments);
	else
		to->length += log_vformat(NULL, 0, format, arguments);
	va_end(arguments);
}
