"""Notes the types that each kernel is compiled for, so that a later run can load it once for all its workers."""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash
from numba.core import event
from numba.core.errors import NumbaError

from scenery_build.errors import OutputError
from scenery_build.runtime.files import write_atomically

# A note that is damaged, or names a class that has changed since, is passed over. A call still loads its kernel.
_STALE_NOTE = OSError, EOFError, ImportError, AttributeError, pickle.UnpicklingError, NumbaError


class KernelTypes(event.Listener):
    """Listens to numba's compiler. A kernel that another calls is compiled into that one, and is not noted."""

    def __init__(self) -> None:
        self._folders: dict[Any, Path] = {}  # by kernel
        self._depth = 0

    def watch(self, kernel: Any, folder: Path) -> None:
        """Its notes lie beside its compiled code."""
        self._folders[kernel] = folder

    def load_all(self) -> None:
        """Loads each watched kernel for the types that any run has compiled it for."""
        notes = {folder: sorted(folder.glob("*.types")) for folder in set(self._folders.values())}
        for kernel, folder in list(self._folders.items()):
            for note in (note for note in notes[folder] if note.name.startswith(f"{kernel.__name__}-")):
                with suppress(*_STALE_NOTE):
                    kernel.compile(pickle.loads(note.read_bytes()))

    def on_start(self, _: event.Event) -> None:
        self._depth += 1

    def on_end(self, compiled: event.Event) -> None:
        self._depth -= 1
        kernel, types = compiled.data["dispatcher"], tuple(compiled.data["args"])
        if not self._depth and kernel in self._folders and types in kernel.signatures:
            name = f"{kernel.__name__}-{xxhash.xxh3_64_hexdigest(repr(types).encode())}.types"
            with suppress(OutputError):
                write_atomically(self._folders[kernel] / name, pickle.dumps(types))
