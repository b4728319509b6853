/* httpd's requests. They must get the same verdicts however they are cut into segments. */
#include "fuzz.h"

#include <poll.h>
#include <sys/socket.h>

static const uint8_t *unsent;
static size_t segment_size;

static ssize_t next_segment(void *buffer, size_t size)
{
	size = MIN(MIN(size, segment_size), (size_t)(input_end - unsent));
	memcpy(buffer, unsent, size);
	unsent += size;
	return (ssize_t)size;
}

#define recv(fd, buffer, size, flags) next_segment(buffer, size)
#define poll(fds, count, timeout) ((void)(fds), (void)(timeout), 1)
#undef __STDC_HOSTED__ /* or Clang's <stdatomic.h> passes on to hartgo's */
#undef MIN
#undef MAX
#include "apps/httpd/request.c" /* NOLINT(bugprone-suspicious-include) */

void flush_responses(struct connection *connection)
{
	(void)connection;
}

void respond_continue(struct connection *connection)
{
	(void)connection;
}

/* A digest of what a server would do, up to the request that ends the connection. */
static uint64_t verdicts(size_t size)
{
	struct connection connection = {.timeout = 3600 * SECOND};
	uint64_t digest = 0;

	unsent = input;
	segment_size = size;
	do {
		int status = read_request(&connection);

		CHECK(status == NO_REQUEST || status == HTTP_STATUS_OK || status / 100 == 4);
		digest = digest * 1009 + status;
		if (status != HTTP_STATUS_OK)
			break;
		digest = digest * 8 + request_is_for(&connection, "/") * 4 +
			 request_is_for(&connection, "/sched") * 2 + connection.request.is_head;
	} while (connection.request.keeps_alive);
	return digest;
}

static void try_input(void)
{
	CHECK(verdicts(SIZE_MAX) == verdicts(1 + input_left() % 7));
}
