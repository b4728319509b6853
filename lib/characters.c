/*
 * getc, putc and their kin. A byte that only passes through the stream's buffer needs just the
 * mutex of its lock, and so takes less than half of what newlib's do.
 */
#include "lib/libc.h"

static NOINLINE int get_thoroughly(FILE *stream)
{
	flockfile(stream);

	int byte = getc_unlocked(stream);

	funlockfile(stream);
	return byte;
}

static NOINLINE int put_thoroughly(int byte, FILE *stream)
{
	flockfile(stream);
	byte = putc_unlocked(byte, stream);
	funlockfile(stream);
	return byte;
}

/* False if the caller has it already, from flockfile. */
ALWAYS_INLINE bool take_mutex(const FILE *stream)
{
	if (word_load(&stream->_lock->owner) == hart_thread_pointer)
		return false;
	mutex_lock(&stream->_lock->mutex);
	return true;
}

REPLACEABLE int fgetc(FILE *stream)
{
	int byte = EOF;

	if (take_mutex(stream)) {
		if (stream->_r > 0) {
			stream->_r--;
			byte = *stream->_p++;
		}
		mutex_unlock(&stream->_lock->mutex);
	}
	return byte != EOF ? byte : get_thoroughly(stream);
}

REPLACEABLE int fputc(int byte, FILE *stream)
{
	bool fits = false;

	if (take_mutex(stream)) {
		/* With line buffering, _w counts down from 0 to _lbfsize. */
		fits = stream->_w > 0 || (stream->_w > stream->_lbfsize && (char)byte != '\n');
		if (fits) {
			stream->_w--;
			*stream->_p++ = byte;
		}
		mutex_unlock(&stream->_lock->mutex);
	}
	return fits ? (unsigned char)byte : put_thoroughly(byte, stream);
}

REPLACEABLE int getc(FILE *stream) __attribute__((alias("fgetc")));
REPLACEABLE int putc(int byte, FILE *stream) __attribute__((alias("fputc")));

REPLACEABLE int getchar(void)
{
	return getc(stdin);
}

REPLACEABLE int putchar(int byte)
{
	return putc(byte, stdout);
}
