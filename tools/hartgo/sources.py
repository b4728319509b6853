"""The libraries' pinned sources: downloaded once, checked, and unpacked in the cache."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from .host import Failure, cache, execute, locked, say


@dataclass(frozen=True)
class Archive:
    location: str
    sha256: str


@dataclass(frozen=True)
class Source:
    name: str
    debian: Archive  # a path on any Debian mirror; Debian repacks some, which changes the hash
    release: Archive  # the makers' own URL
    keep: str = "*"  # which of a Debian package's files to unpack


def debian_package(path: str, sha256: str, sha1: str, keep: str = "*") -> Source:
    """Mirrors drop a package once it is superseded. Debian's snapshots keep it, by its SHA-1."""
    name = Path(path).name
    return Source(name.removesuffix(".deb"), Archive(path, sha256),
                  Archive(f"https://snapshot.debian.org/file/{sha1}/{name}", sha256), keep)


NEWLIB = Source(
    "newlib-4.5.0.20241231",
    Archive("pool/main/n/newlib/newlib_4.5.0.20241231.orig.tar.gz",
            "33f12605e0054965996c25c1382b3e463b0af91799001f5bb8c0630f2ec8c852"),
    Archive("https://sourceware.org/pub/newlib/newlib-4.5.0.20241231.tar.gz",
            "33f12605e0054965996c25c1382b3e463b0af91799001f5bb8c0630f2ec8c852"))
LWIP = Source(
    "lwip-2.2.1",
    Archive("pool/main/l/lwip/lwip_2.2.1+dfsg1.orig.tar.xz",
            "83729c274c499d3348e9fbbe043a3113f3fa8953e7efddc7c21c7fcbb1f2b7b1"),
    Archive("https://download.savannah.nongnu.org/releases/lwip/lwip-2.2.1.zip",
            "7b622662dba2383d71f874f2e494b54ae948531559c17acbe75797966d646878"))
DTC = Source(  # holds libfdt
    "dtc-1.7.2",
    Archive("pool/main/d/device-tree-compiler/device-tree-compiler_1.7.2.orig.tar.xz",
            "92d8ca769805ae1f176204230438fe52808f4e1c7944053c9eec0e649b237539"),
    Archive("https://www.kernel.org/pub/software/utils/dtc/dtc-1.7.2.tar.xz",
            "92d8ca769805ae1f176204230438fe52808f4e1c7944053c9eec0e649b237539"))
NGHTTP2 = Source(  # holds llhttp 9.2.1 as C; llhttp's own sources need Node.js to generate it
    "nghttp2-1.64.0",
    Archive("pool/main/n/nghttp2/nghttp2_1.64.0.orig.tar.gz",
            "b452dc69a1fcbc9375389b8b154175d8b7b125cdd713fc426774c2b79a1ebd77"),
    Archive("https://github.com/nghttp2/nghttp2/releases/download/v1.64.0/nghttp2-1.64.0.tar.xz",
            "88bb94c9e4fd1c499967f83dece36a78122af7d5fb40da2019c56b9ccc6eb9dd"))
LUA = Source(
    "lua-5.4.7",
    Archive("pool/main/l/lua5.4/lua5.4_5.4.7.orig.tar.gz",
            "9fbf5e28ef86c69858f6d3d34eccc32e911c1a28b4120ff3e84aaa70cfbf1e30"),
    Archive("https://www.lua.org/ftp/lua-5.4.7.tar.gz",
            "9fbf5e28ef86c69858f6d3d34eccc32e911c1a28b4120ff3e84aaa70cfbf1e30"))
ZSTD = replace(
    debian_package("pool/main/libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz",
                   sha256="0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5",
                   sha1="232037627d9d8bd80033e4316bdb62f737c9968f"), name="zstd-1.5.7")
D3 = debian_package(  # goes into each trace.html
    "pool/main/n/node-d3/node-d3_5.16.0-10_all.deb",
    sha256="01517f8e07c07f1d67db4be91848e4c4ee138c15450ab0c53042c2a4d9c1e163",
    sha1="e09758e5e93ff132ba1fae8c20fa7828f075a762")

POSIX_TEST_SUITE = Source(  # the Open POSIX Test Suite, for tests/test_posix_suite.py
    "posixtestsuite-1.5.2",
    Archive("pool/main/p/posixtestsuite/posixtestsuite_1.5.2.orig.tar.gz",
            "15a2185672127cba851d35ec9d538ff6148defdbb75f99c7e9c50aeba0f94757"),
    Archive("https://snapshot.debian.org/file/7fa215c8e5a53f58d324cef1997edfea52f3d678"
            "/posixtestsuite_1.5.2.orig.tar.gz",
            "15a2185672127cba851d35ec9d538ff6148defdbb75f99c7e9c50aeba0f94757"))


def fetch(source: Source) -> Path:
    """Returns the unpacked tree. It appears by a rename, so it is whole or it is absent."""
    tree = cache() / "sources" / source.name
    with locked(tree):
        if not tree.exists():
            say(f"downloading {source.name}")
            scratch = Path(f"{tree}.partial")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            unpack(source, download(source, scratch), scratch / "unpacked")
            (top_folder,) = (scratch / "unpacked").iterdir()
            top_folder.rename(tree)
            shutil.rmtree(scratch)
    return tree


def unpack(source: Source, archive: Path, folder: Path) -> None:
    """Leaves one top folder in `folder`."""
    if archive.suffix != ".deb":
        shutil.unpack_archive(archive, folder)
        return
    (folder / "root").mkdir(parents=True)
    # ar comes with GCC, whereas dpkg is on Debian's kin alone.
    execute("ar", "x", archive, cwd=archive.parent, failure=f"could not unpack {archive.name}")
    with tarfile.open(next(archive.parent.glob("data.tar*"))) as data:
        data.extractall(folder / "root", (file for file in data if fnmatch(file.name, source.keep)))


def download(source: Source, folder: Path) -> Path:
    """Returns the first archive that arrives with the right hash."""
    attempts: list[tuple[Callable[[str, Path], None], str, str]] = [
        (download_with_apt, mirror + source.debian.location, source.debian.sha256)
        for mirror in debian_mirrors()]
    attempts.append((download_directly, source.release.location, source.release.sha256))
    for get, url, sha256 in attempts:
        file = folder / Path(url).name
        try:
            get(url, file)
            if hashlib.sha256(file.read_bytes()).hexdigest() != sha256:
                raise Failure("its SHA-256 is not the pinned one")
            return file
        except (Failure, OSError) as failure:
            say(f"{url}: {failure}")
            file.unlink(missing_ok=True)
    raise Failure(f"could not download {source.name}")


def debian_mirrors() -> list[str]:
    """Where apt gets this system's release from. There are none on a system without apt."""
    if not shutil.which("apt-get"):
        return []
    listing = execute("sh", "-c", ". /etc/os-release && apt-get indextargets --no-release-info "
                      "--format '$(REPO_URI)' 'Component: main' \"Release: $VERSION_CODENAME\"")
    return list(dict.fromkeys(listing.split()))


def download_with_apt(url: str, file: Path) -> None:
    """apt knows the proxy and the transport that its mirror needs."""
    execute("/usr/lib/apt/apt-helper", "download-file", url, file,
            failure="the mirror did not deliver it", stderr=subprocess.DEVNULL)


def download_directly(url: str, file: Path) -> None:
    from urllib.request import urlopen  # slow to import, and most runs download nothing

    with urlopen(url, timeout=60) as response, file.open("wb") as output:
        shutil.copyfileobj(response, output)
