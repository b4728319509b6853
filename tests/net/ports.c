/* Prints the first ports that the stack picks, which come from the same secret as TCP's numbers. */
#include "check.h"

int main(void)
{
	int stream = new_socket(), datagram = socket(AF_INET, SOCK_DGRAM, 0);

	CHECK(bind_to(stream, 0) == 0 && bind_to(datagram, 0) == 0);
	printf("%d %d\n", port_of(stream), port_of(datagram));
}
