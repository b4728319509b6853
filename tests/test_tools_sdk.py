"""The SDK, as a user has it: unpacked from `make dist` somewhere else, with an empty cache."""

import os
import subprocess
from pathlib import Path

import pytest

from hartgo.host import ROOT, execute
from hartgo.toolchain import TOOLCHAINS

MAIN = r"""
#include <math.h>
#include <pthread.h>
#include <stdio.h>
void *work(void *);
int main(int argc, char **argv) {
    FILE *file = fopen("note", "r");
    char note[9] = "none";
    pthread_t thread;
    if (file) fgets(note, sizeof note, file);
    pthread_create(&thread, NULL, work, argc == 2 ? NULL : &argc);
    pthread_join(thread, NULL);
    printf("%s %g", note, cbrt(argc));
    while (*++argv) printf("[%s]", *argv);
    return argc % 8;
}
"""
WORK = "void *work(void *count) { *(volatile int *)count *= 8; return 0; }\n"
MAKEFILE = """
CFLAGS = -O0 -g0 -fPIC -flto -std=c99 -pedantic -Wall -Wextra -Werror -pthread -MD
hello: main.o libwork.a
\t$(CC) -s -rdynamic -Wl,-O1,--as-needed -o $@ main.o -L. -lwork -lm -lpthread -lrt -ldl
libwork.a: libwork.a(work.o)
"""
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.21)
project(hello C)
include(CheckFunctionExists)
check_function_exists(fork HAS_FORK)
if(HAS_FORK)
  message(FATAL_ERROR "there is no fork")
endif()
find_package(Threads REQUIRED)
find_library(MATH m REQUIRED)
add_library(work work.c)
add_executable(hello main.c)
target_link_libraries(hello work Threads::Threads ${MATH})
enable_testing()
add_test(NAME hello COMMAND hello -x y)
set_tests_properties(hello PROPERTIES PASS_REGULAR_EXPRESSION "none 2.88")
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk") / "an odd place"
    folder.mkdir()
    execute("make", "dist", "BOARD=qemu-riscv64", "ARGS=", f"OUT={folder}/sdk.tar.gz", cwd=ROOT)
    execute("tar", "xf", "sdk.tar.gz", cwd=folder)
    return folder / "hartgo-sdk"


@pytest.fixture
def shell(prefix, tmp_path):
    """Runs a command line in a small project, and checks its status."""
    for name, text in {"main.c": MAIN, "work.c": WORK, "Makefile": MAKEFILE, "data/note": "carried",
                       "other/note": "given", "CMakeLists.txt": CMAKE_LISTS}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def run_line(line, status=0):
        variables = {"PATH": f"{prefix}/bin:{os.defpath}", "HOME": str(tmp_path), "CPUS": "2",
                     "TIMEOUT": "60", "SDK": str(prefix)}
        result = subprocess.run(line, shell=True, cwd=tmp_path, env=variables, text=True,
                                stdin=subprocess.DEVNULL, capture_output=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run_line


def test_someone_elses_makefile(shell, tmp_path):
    shell("make CC=hartgo-cc")
    assert shell("hartgo run hello").stdout == "none 2"
    assert shell("hartgo run hello --mem 64M -- 'a b' '' -x", 0).stdout.endswith("[a b][][-x]")
    panic = shell("hartgo run hello -- null", 2).stdout
    assert "null pointer" in panic and " work" in panic
    headers = (tmp_path / "main.d").read_text()
    assert "hartgo-sdk" in headers and str(ROOT) not in headers and "/usr/include" not in headers
    assert not (tmp_path / ".cache").exists()


def test_debug_takes_a_linked_program(shell):
    shell("hartgo-cc -O0 -o hello main.c work.c")
    session = shell("printf 'next\\ninfo gs\\n' | hartgo debug hello").stdout
    assert 'char note[9] = "none";' in session and "G1  running" in session


def test_cmake(shell):
    shell('cmake --toolchain "$SDK/share/hartgo/toolchain.cmake" -B out && cmake --build out')
    assert "100% tests passed" in shell("ctest --test-dir out").stdout


def test_files_are_carried_or_given(shell):
    shell("hartgo-cc main.c work.c --files=data -MMD && rm -r data && grep '^a.out:' a.d")
    assert shell("hartgo run a.out").stdout == "carried 2"
    assert shell("hartgo run a.out --files other").stdout == "given 2"


def test_source_from_a_pipe_keeps_the_abi_and_the_probes(shell):
    source = ("double f(char *); double g(double x) { char a[40000]; return f(a) + x; }"
              " int main(void) { return 7; }")
    code = shell(f"echo '{source}' | hartgo-cc -xc -fno-pie -fcall-saved-fs0 -S - -o -").stdout
    assert code.count("\ng:") == 1 and "sd\tzero," in code and "\tfs0" not in code
    shell(f"echo '{source}' | hartgo-cc -xc - -o seven && hartgo run seven", 7)


def test_answers_for_a_configure_script(shell):
    assert "Free Software Foundation" in shell("hartgo-cc --version").stdout
    assert shell("hartgo-cc -dumpmachine").stdout == TOOLCHAINS["riscv64"].newlib_host + "\n"
    assert shell("echo __hartgo__ __linux__ | hartgo-cc -E -P -").stdout == "1 __linux__\n"


@pytest.mark.parametrize("line, words", [
    ("hartgo-cc --preempt=call main.c", "make install ARGS=preempt=call"),
    ("BOARD=rpi3 hartgo-cc main.c", "no aarch64 kernel"),
    ("hartgo-cc -shared work.c", "no shared libraries"),
    ("hartgo-cc -o main.c main.c", "also an input"),
    ("hartgo-cc main.c --files=main.c", "expected a folder"),
    ("hartgo-cc main.c work.c -lresolv", "cannot find -lresolv"),
    ("hartgo run /bin/sh", "not a program that hartgo-cc linked"),
    ("head -c 99 /bin/sh >cut && hartgo run cut", "damaged"),
    ("hartgo run", "which program"),
])
def test_refusal_names_its_cause(shell, line, words):
    assert words in shell(line, 1).stderr


def test_trace_needs_no_download(shell, tmp_path):
    shell("make CC=hartgo-cc && OUT=seen hartgo trace hello -- x 2>errors", status=2)
    assert "d3js.org" in (tmp_path / "seen/trace.html").read_text()
    shell("hartgo trace --log seen/trace.log --out again && cmp seen/trace.html again/trace.html")
    assert not (tmp_path / ".cache/hartgo/sources").exists()


def test_licences_are_in_the_package(prefix):
    texts = {file.name: file.read_text(errors="replace")
             for file in (prefix / "share/hartgo/licences").iterdir()}
    assert {"hartgo", "newlib", "lwip", "libfdt", "llhttp"} <= set(texts)
    assert "David Gibson" in texts["libfdt-copyright"]


def test_install_replaces_an_sdk_and_nothing_else(tmp_path):
    def install():
        return subprocess.run(["make", "install", "BOARD=qemu-riscv64", f"PREFIX={tmp_path}"],
                              cwd=ROOT, capture_output=True, text=True)

    home = Path(tmp_path, "lib/hartgo")
    (home / "precious").mkdir(parents=True)
    assert "is not an SDK" in install().stderr and (home / "precious").exists()
    (home / "precious").rename(home / "kernels")
    assert install().returncode == 0
    assert execute(tmp_path / "bin/hartgo-cc", "-print-sysroot").startswith(str(home))
