"""Digests of our own source, so that a result is kept only while the code that made it is unchanged."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xxhash

from scenery_build.runtime.files import shipped

_PACKAGE = Path(__file__).resolve().parents[1]
# The source is searched and not imported, since a run with nothing to do should not wait for numba.
_IMPORT = re.compile(rb"from (scenery_build[\w.]*) import (\([^)]*|.*)")
_TABLE = re.compile(rb'"(configs/[\w./-]*)')


class _ModuleSource(NamedTuple):
    digest: int  # of its text, and of the shipped tables that it names
    imports: frozenset[str]


@cache
def code_digest(*modules: str) -> str:
    """Of these modules, all of ours that they import at any depth, and the files under `configs/` that those name."""
    found: dict[str, _ModuleSource] = {}
    waiting = set(modules)
    while waiting:
        name = waiting.pop()
        found[name] = _source_of(name)
        waiting |= found[name].imports - found.keys()
    digests = sorted((name, source.digest) for name, source in found.items())
    return xxhash.xxh3_64_hexdigest(repr(digests).encode())


@cache
def _source_of(module: str) -> _ModuleSource:
    text = _path_of(module).read_bytes()
    digest, imports = xxhash.xxh3_64(text), set()
    for table in (shipped(name.decode()) for name in _TABLE.findall(text)):
        for path in filter(Path.is_file, [table, *sorted(table.rglob("*"))]):
            digest.update(path.read_bytes())
    for package, names in _IMPORT.findall(text):
        imports.add(package := package.decode())
        if _path_of(package).name == "__init__.py":
            members = (f"{package}.{name}" for name in re.findall(r"\w+", names.decode()))
            imports.update(member for member in members if _path_of(member).exists())
    return _ModuleSource(digest.intdigest(), frozenset(imports - {_PACKAGE.name}))


@cache
def _path_of(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
