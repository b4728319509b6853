/* Finds UARTs in the device tree. */
#include "drivers/uart.h"
#include "drivers/devicetree.h"

#include <string.h>

static const struct uart_driver *const drivers[] = {
	&designware_driver, &ns16550_driver, &sifive_uart_driver, &pl011_driver, &mini_uart_driver};

const struct uart_driver *uart_driver_for(int node)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!fdt_node_check_compatible(device_tree, node, drivers[i]->compatible))
			return drivers[i];
	return NULL;
}

int uart_console_node(void)
{
	const char *path = dt_string(dt_path("/chosen"), "stdout-path") ?: "serial0";

	return dt_path(path);
}

int uart_numbered(int number)
{
	char alias[] = "serialN";

	*strchr(alias, 'N') = (char)('0' + number);

	int node = dt_path(alias);

	return node >= 0 && dt_is_enabled(node) && uart_driver_for(node) ? node : -1;
}
