# The commands of hartgo. The work is done by tools/hartgo; docs/building.md explains it.

define HELP
Commands
  make run      install what is missing, build APP and boot it in QEMU (the default)
  make debug    as run, stopped at main in GDB, with commands for Gs, Ps and Ms
  make build    build APP, and print the path of its Image
  make trace    as run, then write trace.html and trace.json to build/trace, or OUT
  make profile  as run, then count the instructions by function
  make image    write an SD card image of APP for BOARD to the file OUT
  make flash    write that image to the card DEVICE, and read it back; BOARD is required
  make test     run every test; with BOARD, the guest tests on that board
  make torture  run random programs that check the scheduler's invariants
  make bench    run the benchmarks, beside their peers' figures
  make compare  run JOBS under every policy, and show a table and Gantt charts
  make figures  run them on both architectures, and record them in docs/
  make check-figures  fail if one is more than 5% above its recorded figure
  make lab      begin LAB, or list the labs
  make grade    test SUBMISSION, or each one in CLASS, and write the scores to OUT
  make handout  write the tree without the labs' solutions to OUT
  make install  install the SDK in PREFIX
  make dist     pack the SDK, and print the path of the archive
  make setup    fetch everything now, so that all commands then work offline
  make lint     check the formatting and run the static analysers
  make format   format the C sources in place
  make clean    remove build/
  make help     print this list

Variables
  APP=tour            a name under apps/, or the path of a .c file or a folder of them
                      lua and zstd are fetched; a program that hartgo-cc linked is taken too
  APP_CFLAGS=         more compiler flags for the app
  ARGS=               boot options; the words after -- are the app's arguments
  BOARD=qemu-riscv64  a name under board/
  BOOT=sd             boot the card's image through the board's firmware
  DEVICE=/dev/sdX     the card for make flash; YES=1 skips the question
  CPUS=4 MEM=256M     harts and memory
  ICOUNT=1            one instruction takes one nanosecond, and runs repeat exactly
  UBSAN=1             undefined behaviour in the app or the kernel is a panic
  PORT=8080           forward 127.0.0.1:PORT to the guest's port 80
  NET=open            let the guest reach the outside
  DISK=disk.img       give the guest this raw image as its disk
  UART_PORT=7000      join 127.0.0.1:UART_PORT to the board's second UART
  FILES=data          fill the file system from this folder
  LOG=console.log     make trace reads this saved console output, and runs nothing
  FUNCTION=main       make profile shows this function by instruction
  FROM=main TO=exit   make profile counts only between these functions
  JOBS='100 10@10'    for make compare; JOBS='random=5 seed=7' draws a list
  POLICY=mine.c       a policy of your own to compare; ONLY='fifo rr' leaves the others out
  SHARING=1           make profile shows the cache lines that move between harts
  PART=counted        what make bench measures: counted, width, scaling or wall
  PEER=command        a peer's benchmark, to run beside PART=wall
  LAB=policy          with run, trace or debug: use your file for this lab, in APP or TEST
  TEST=five_jobs      one of the lab's tests
  SUBMISSION=DIR      where that file is, if not in work/LAB
  CLASS=DIR PRIVATE=DIR  a folder of submissions; a folder of more tests
  SEED=1 BOOTS=32 OPERATIONS=10M WORKERS=1  for make torture: the first seed, and how much
  PREFIX=/usr/local   where the SDK goes
  TIMEOUT=60          stop after this many seconds, with status 124
  NEWLIB_SRC= LWIP_SRC=  unpacked sources to use in place of a download
endef

# Values travel in the environment, unexpanded, so quotes and dollar signs arrive as typed.
VARIABLES := APP APP_CFLAGS ARGS BOARD CPUS MEM ICOUNT PORT NET DISK TIMEOUT NEWLIB_SRC LWIP_SRC
VARIABLES += UBSAN UART_PORT FILES PREFIX DESTDIR OUT BOOT DEVICE YES
VARIABLES += FUNCTION FROM TO SHARING PART PEER LOG
VARIABLES += JOBS POLICY ONLY
VARIABLES += SEED BOOTS OPERATIONS WORKERS
VARIABLES += LAB TEST SUBMISSION CLASS PRIVATE
$(foreach name,$(VARIABLES),$(eval override export $(name) := $$(value $(name))))
MAKEOVERRIDES :=
export PYTHONPATH := $(CURDIR)/tools

.PHONY: figures check-figures torture
.PHONY: debug trace profile run build image flash install dist setup test bench compare lint format clean help python
.SILENT:

run debug trace profile build image flash: python
	exec python3 -m hartgo $@

.PHONY: lab grade handout
lab grade handout: python
	exec python3 -m hartgo.labs $@

install dist: python
	exec python3 -m hartgo.sdk $@

# The tools install the other packages themselves, once they have checked the variables.
python:
	command -v python3 >/dev/null || tools/install-packages run

# Debian's pytest belongs to Debian's interpreter, which need not be first on the PATH.
test:
	tools/install-packages run test image riscv64 aarch64
	exec /usr/bin/python3 -m pytest --numprocesses=2

compare setup torture: python
	exec python3 -m hartgo.$@

bench figures check-figures: python
	exec python3 -m hartgo.bench $@

lint format:
	tools/install-packages run lint
	exec python3 -m hartgo.lint $@

clean:
	rm -rf build

help:
	$(info $(HELP)):
