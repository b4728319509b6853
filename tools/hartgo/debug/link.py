"""What the runner and the GDB that it starts tell each other."""

SOCKET_VARIABLE = "HARTGO_GDB_SOCKET"  # of QEMU's stub
ELF_VARIABLE = "HARTGO_ELF"
IMAGE_VARIABLE = "HARTGO_IMAGE"
NEWS_VARIABLE = "HARTGO_NEWS"  # a descriptor for the two bytes below, each of which is answered

GUEST_RUNS, GUEST_STANDS = b"r", b"s"
