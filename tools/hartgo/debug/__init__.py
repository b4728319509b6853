"""`make debug`. command.py starts QEMU and GDB; the other modules run inside GDB."""
