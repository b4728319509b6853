"""The clean tree: the files as they were handed out or committed, whatever was edited since."""

from __future__ import annotations

import io
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..host import BUILD, ROOT, Failure, digest, locked, say
from .submission import some

RECORD = ".handout.tar.gz"  # a hand-out's copy of itself. It comes before a student's own git
GRADED_WITH = ["board", "boot", "drivers", "include", "kernel", "labs", "lib", "linker.ld", "sched",
               "tools"]
ENTERED = "HARTGO_CLEAN_TREE"  # set for a grader that runs in a clean copy


@dataclass(frozen=True)
class File:
    data: bytes
    is_executable: bool


Tree = dict[str, File]


def read_clean_tree() -> tuple[Tree, str]:
    """The files, and the words for where they come from."""
    if (ROOT / RECORD).exists():
        return unpack((ROOT / RECORD).read_bytes()), "the hand-out"
    if (ROOT / ".git").exists():
        if not shutil.which("git"):
            raise Failure("git is missing, and the clean tree is the last commit; install git")
        archive = subprocess.run(["git", "archive", "HEAD"], cwd=ROOT, stdout=subprocess.PIPE)
        if archive.returncode != 0:
            raise Failure("git cannot give the last commit, which is the clean tree")
        return unpack(archive.stdout), "the last commit"
    say(f"there is neither .git nor {RECORD}, so the files are taken as clean as they are")
    names = [entry.name for entry in ROOT.iterdir() if entry.name not in ("build", "work")]
    return read_tree(ROOT, names), "these files"


def unpack(archive: bytes) -> Tree:
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            return {member.name: File(stream.read(), bool(member.mode & 0o100))
                    for member in tar if member.isfile() and (stream := tar.extractfile(member))}
    except (tarfile.TarError, EOFError):
        raise Failure(f"{RECORD} is damaged; take it from a new copy of the hand-out") from None


def pack(tree: Tree, file: Path, folder: str = "") -> None:
    with tarfile.open(file, "w:gz", compresslevel=6) as tar:
        for name, content in tree.items():
            member = tarfile.TarInfo(os.path.join(folder, name))
            member.size, member.mode = len(content.data), 0o755 if content.is_executable else 0o644
            member.mtime = int(file.stat().st_mtime)
            tar.addfile(member, io.BytesIO(content.data))


def files_under(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    elif place.is_dir() and place.name != "__pycache__":
        for entry in sorted(place.iterdir()):
            yield from files_under(entry)


def read_tree(root: Path, names: list[str]) -> Tree:
    return {str(file.relative_to(root)): File(file.read_bytes(), bool(file.stat().st_mode & 0o100))
            for name in names for file in files_under(root / name)}


def differences(root: Path, tree: Tree) -> list[str]:
    """In the folders that `tree` has."""
    present = read_tree(root, sorted({Path(path).parts[0] for path in tree}))
    return sorted(name for name in {*present, *tree} if present.get(name) != tree.get(name))


def graded_part(tree: Tree) -> Tree:
    return {path: file for path, file in tree.items() if Path(path).parts[0] in GRADED_WITH}


def clean_tree() -> tuple[Tree, bool]:
    """Also returns whether this tree's own files will do. If not, it says which are passed over."""
    tree, origin = read_clean_tree()
    if changed := differences(ROOT, graded_part(tree)):
        say(f"using {origin}, without the changes here to {some(changed)}")
    return tree, not changed


def write_file(path: Path, file: File) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(file.data)
    if file.is_executable:
        path.chmod(0o755)


def clean_copy(tree: Tree, name: str) -> Path:
    """It is kept, with the kernel that gets built in it."""
    root = BUILD / "clean" / name
    with locked(root):
        for path in differences(root, tree):
            (root / path).unlink(missing_ok=True)
            if path in tree:
                write_file(root / path, tree[path])
    return root


def enter_clean_tree() -> str:
    """Returns a name for the clean tree's contents. If this is not one, starts again in a copy."""
    if name := os.environ.get(ENTERED):
        return name
    whole, is_here = clean_tree()
    name = digest(sorted((path, file.data) for path, file in graded_part(whole).items()))
    if is_here:
        return name
    tools = clean_copy(whole, name) / "tools"
    environment = {**os.environ, ENTERED: name, "PYTHONPATH": str(tools)}
    os.execve(sys.executable, [sys.executable, "-m", "hartgo.labs", "grade"], environment)
