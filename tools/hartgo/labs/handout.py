"""`make handout`: the clean tree, less the solutions."""

from __future__ import annotations

import tempfile
from fnmatch import fnmatch
from pathlib import Path

from ..host import BUILD, Failure
from ..settings import expand_path
from .lab import all_labs, shown, variable
from .tree import RECORD, File, Tree, clean_tree, pack, write_file

WITHHELD = ["labs/*/solution/*", "tests/test_labs*.py", "work/*"]  # those tests quote the solutions
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz")


def without_solutions(tree: Tree) -> Tree:
    """Where the kernel's own file is a lab's solution, the starter takes its place."""
    kept = {path: file for path, file in tree.items()
            if not any(fnmatch(path, pattern) for pattern in WITHHELD)}
    for lab in all_labs():
        if str(lab.path) in kept:
            if not (starter := tree.get(f"labs/{lab.name}/starter/{lab.path.name}")):
                raise Failure(f"{shown(lab.starter)} is not committed")
            kept[str(lab.path)] = starter
    return kept


def make_handout() -> int:
    out = expand_path(variable("OUT") or f"{BUILD}/hartgo-handout.tar.gz")
    is_archive = out.name.endswith(ARCHIVE_SUFFIXES)
    if not is_archive and out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise Failure(f"{shown(out)} exists; OUT is a new folder, or a file that ends in .tar.gz")
    if out.suffix in (".zip", ".tar"):
        raise Failure(f"bad OUT={out.name}: expected a new folder, or a file that ends in .tar.gz")
    tree = without_solutions(clean_tree()[0])
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".hartgo-") as scratch:
        record, product = Path(scratch, RECORD), Path(scratch, "handout")
        pack(tree, record)
        tree[RECORD] = File(record.read_bytes(), is_executable=False)
        if is_archive:
            pack(tree, product, "hartgo")
        else:
            for path, file in tree.items():
                write_file(product / path, file)
        product.replace(out)
    print(shown(out))
    return 0
