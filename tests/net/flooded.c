/* Takes all that the console and one client send, while Gs compute. Prints what each of those got.
 */
#include "check.h"

#include <stdatomic.h>

#define COMPUTERS 3
#define ADLER_MODULUS 65521

static _Atomic long rounds[COMPUTERS];
static struct waitgroup readers;

static void work(long steps)
{
	for (volatile long i = 0; i < steps; i++)
		;
}

/* Progress is counted here, so the time of interrupt handlers is not taken for the G's own. */
static void compute(void *count)
{
	for (;; ++*(_Atomic long *)count)
		work(100);
}

/* It is slower than the host, so the buffers fill and there is always more to do. */
static void add_up(void *arg)
{
	int fd = (intptr_t)arg;
	unsigned char bytes[4096];
	uint64_t total = 0, low = 1, high = 0;

	for (ssize_t size; (size = read(fd, bytes, sizeof(bytes))) > 0; total += size) {
		for (ssize_t i = 0; i < size; i++)
			high += low += bytes[i];
		work(size * (fd ? 10 : 1500));
		low %= ADLER_MODULUS;
		high %= ADLER_MODULUS;
	}
	printf("%s %lu %lu\n", fd ? "network" : "console", total, high << 16 | low);
	waitgroup_done(&readers);
}

/* Takes each G's rounds a second since `start`, and begins the count again. */
static void take_rates(int64_t start, long rates[COMPUTERS])
{
	for (int i = 0; i < COMPUTERS; i++)
		rates[i] = atomic_exchange(&rounds[i], 0) * SECOND / (time_now() - start);
}

int main(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(80)};
	int listener = new_socket();
	long undisturbed[COMPUTERS], flooded[COMPUTERS], usual = 0;

	CHECK(bind(listener, GENERIC(&address), sizeof(address)) == 0 && listen(listener, 1) == 0);
	puts("listening");

	intptr_t client = accept(listener, NULL, NULL);
	int64_t start = time_now();

	for (int i = 0; i < COMPUTERS; i++)
		CHECK(go(compute, &rounds[i]) == 0);
	g_sleep(10 * MILLISECOND);
	take_rates(start, undisturbed);

	start = time_now();
	waitgroup_add(&readers, 2);
	CHECK(go(add_up, (void *)STDIN_FILENO) == 0 && go(add_up, (void *)client) == 0);
	puts("ready");
	waitgroup_wait(&readers);
	take_rates(start, flooded);

	for (int i = 0; i < COMPUTERS; i++)
		usual += undisturbed[i];
	printf("in %ld ms they kept", (time_now() - start) / MILLISECOND);
	for (int i = 0; i < COMPUTERS; i++)
		printf(" %ld", 100 * flooded[i] * COMPUTERS / usual);
	puts(" percent");
}
