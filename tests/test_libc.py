"""The C library."""

import re

from cases import check_cases, on_1_2_and_4_harts
from conftest import environment
from hartgo.host import execute
from hartgo.kernel import prepare_kernel
from hartgo.settings import read_settings

ISO_HEADERS = ("assert complex ctype errno fenv inttypes locale math setjmp signal stdio stdlib "
               "string threads time wchar wctype").split()
NOT_IN_NEWLIB = set("cacoshl cacosl cargl casinhl casinl catanhl catanl ccoshl ccosl cexpl clogl "
                    "cpowl cprojl csinhl csinl csqrtl ctanhl ctanl".split())
BEYOND_ISO = set("arc4random getentropy isatty mallinfo malloc_stats malloc_trim mallopt "
                 "posix_memalign pvalloc sleep sysconf usleep valloc".split())


@on_1_2_and_4_harts
def test_library(run, cpus):
    check_cases(run, "libc", cpus=cpus, options="slice=200us")


def test_copying_and_comparing(run):
    check_cases(run, "strings")


def test_every_iso_function_links(run, tmp_path):
    app, declarations = tmp_path / "app.c", tmp_path / "declarations"
    app.write_text("".join(f"#include <{header}.h>\n" for header in ISO_HEADERS))
    kernel = prepare_kernel(read_settings(environment(app)))
    execute(kernel.toolchain.tool("gcc"), *kernel.toolchain.flags(), *kernel.app_include_flags(),
            "-std=c11", "-fsyntax-only", "-aux-info", declarations, app)
    declared = set(re.findall(r"extern [^(]*\b([a-z]\w*) \(", declarations.read_text()))
    names = sorted(declared - NOT_IN_NEWLIB | BEYOND_ISO)
    assert len(names) > 450 and {"rename", "system", "timespec_get", "wcstold"} < declared

    app.write_text("".join(f"void {name}(void);\n" for name in names)
                   + f"void (*volatile all[])(void) = {{{', '.join(names)}}};\n"
                   + "int main(void) { return !all[0]; }\n")
    assert run(app, cflags="-fno-builtin").status == 0


def test_program_may_define_a_posix_name_itself(run, tmp_path):
    app = tmp_path / "app.c"
    app.write_text("int sleep = 3, isatty = 4; int main(void) { return sleep + isatty; }")
    assert run(app).status == 7
