/* How late a real-time G at 1 kHz wakes, at worst: under each of four loads, and then under all. */
#include "bench.h"

#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PERIODS 40 /* under each load */
#define ECHO_PORT 80
#define MESSAGE_SIZE 1400 /* one segment, so that nothing waits for an ACK */

static const struct sockaddr_in any_address = {.sin_family = AF_INET,
					       .sin_port = __builtin_bswap16(ECHO_PORT)};
static atomic_bool stop;
static struct waitgroup loads_done, measured;
static int64_t worst;

static void echo(void *connection)
{
	int fd = (int)(intptr_t)connection;
	char message[MESSAGE_SIZE];

	for (ssize_t size; (size = read(fd, message, sizeof(message))) > 0;)
		if (write(fd, message, size) != size)
			break;
	close(fd);
}

/* With PORT, the host can add traffic through the device. */
static void serve(void *listener)
{
	for (intptr_t fd; (fd = accept((int)(intptr_t)listener, NULL, NULL)) >= 0;)
		spawn(echo, (void *)fd);
}

static void use_network(unsigned round)
{
	static char message[MESSAGE_SIZE];
	struct sockaddr_in server = any_address;
	int fd = socket(AF_INET, SOCK_STREAM, 0), size = 1 + (int)(round * 97 % MESSAGE_SIZE);

	server.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	require(!connect(fd, (struct sockaddr *)&server, sizeof(server)), "a connection");
	for (int i = 0; i < 4; i++)
		require(write(fd, message, size) == size &&
				recv(fd, message, size, MSG_WAITALL) == size,
			"an echo");
	close(fd);
}

/* Most lines go to a buffer, because each byte on the console takes the host microseconds. */
static void print(unsigned round)
{
	char line[300];

	snprintf(line, sizeof(line), "# load %u %*.9g", round, (int)(round % 257), round / 7.0);
	if (round % 32 == 0)
		printf("%s\n", line);
}

static void allocate(unsigned round)
{
	static void *blocks[3000];
	const unsigned count = sizeof(blocks) / sizeof(blocks[0]);

	for (unsigned i = 0; i < count; i++)
		require((blocks[i] = malloc(i % 100 ? 16U << round % 9 : 100 * i + 1)), "a block");
	for (unsigned i = 0; i < count; i++)
		free(blocks[i * 7 % count]);
}

static void yield_once(long unused)
{
	(void)unused;
	g_yield();
}

static void *do_nothing(void *arg)
{
	return arg;
}

static void start_gs(unsigned round)
{
	pthread_t threads[40];

	in_parallel(round % 2 ? 3000 : 30, yield_once, 0);
	for (int i = 0; i < 40; i++)
		require(!pthread_create(&threads[i], NULL, do_nothing, NULL), "a thread");
	for (int i = 0; i < 40; i++)
		pthread_join(threads[i], NULL);
}

static void (*const loads[])(unsigned round) = {use_network, print, allocate, start_gs};

#define LOADS (int)(sizeof(loads) / sizeof(loads[0]))

static void keep_loading(void *index)
{
	for (unsigned round = 0; !stop; round++)
		loads[(intptr_t)index](round);
	waitgroup_done(&loads_done);
}

static void tick(void *unused)
{
	int64_t due = time_now();

	(void)unused;
	for (int i = 0; i < PERIODS; i++) {
		g_sleep_until(due += MILLISECOND);

		int64_t late = time_now() - due;

		worst = late > worst ? late : worst;
	}
	stop = true;
	waitgroup_done(&measured);
}

static void measure_under(intptr_t first_load, int count)
{
	stop = false;
	waitgroup_add(&measured, 1);
	require(!go_with((struct g_options){.realtime = true}, tick, NULL), "memory for a G");
	waitgroup_add(&loads_done, count);
	while (count-- > 0)
		spawn(keep_loading, (void *)(first_load + count));
	waitgroup_wait(&measured);
	waitgroup_wait(&loads_done);
}

static void realtime_lateness(const char *name)
{
	intptr_t listener = socket(AF_INET, SOCK_STREAM, 0);

	require(!bind((int)listener, (const struct sockaddr *)&any_address, sizeof(any_address)) &&
			!listen((int)listener, 16),
		"a listening socket");
	spawn(serve, (void *)listener);
	mark(); /* for a host that wants to connect first */
	for (int load = 0; load < LOADS; load++)
		measure_under(load, 1);
	measure_under(0, LOADS);
	close((int)listener);
	report(name, worst, 1);
}

const struct workload lateness_workloads[] = {
	{"realtime_lateness", .run = realtime_lateness},
	{0},
};
