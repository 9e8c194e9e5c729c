"""The one way that inner loops are compiled, and where the compiled code is kept."""

import atexit
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import EnumMeta
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.core import event
from numba.extending import is_jitted

from scenery_build.runtime.files import user_cache_folder
from scenery_build.runtime.kernel_types import KernelTypes

Function = TypeVar("Function", bound=Callable[..., Any])

_NEW_FOR_S, _KEPT_FOR_S = 60, 30 * 86_400
_SCIPY_BLAS = "scipy.linalg.cython_blas"
_keys: dict[str, str] = {}  # by module
_types = KernelTypes()
event.register("numba:compile", _types)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compiles with numba and caches on disk. No fast-math: neighbouring buckets must agree to the last bit."""
    config: Any = numba.config
    users_locators = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{KernelCacheLocator.__name__}"
    try:
        compiled = numba.njit(cache=True, error_model="numpy")(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = users_locators
    _types.watch(compiled, _folder_of(function.__module__))
    return cast(Function, compiled)


def load_kernels() -> None:
    """All that are imported and were ever compiled. Before a fork, this spares each worker a fifth of a second."""
    _types.load_all()


@contextmanager
def scipy_hidden() -> Iterator[None]:
    """At its first kernel, numba imports SciPy's BLAS if it can. That takes a tenth of a second, and we use none."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(_SCIPY_BLAS, None)
    try:
        yield
    finally:
        if modules[_SCIPY_BLAS] is None:
            del modules[_SCIPY_BLAS]


class KernelCacheLocator:
    """Tells numba where to keep a kernel: in a folder named for all the code and constants that went into it.

    numba by itself watches only a kernel's own file, and would keep code with an old copy of what that file imports.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._line, module = function.__code__.co_firstlineno, function.__module__
        if module not in _keys:
            _keys[module] = _module_key(function)
        self._key = _keys[module]
        self._folder = _folder_of(module)
        _take_turns_if_new(self._folder)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _source_path: str) -> Self:
        return cls(function)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._key

    def get_disambiguator(self) -> str:
        return str(self._line)


@cache
def kernel_folder() -> Path:
    """In the user's cache folder; or, if that cannot be written, a private one that lasts as long as this run."""
    try:
        folder = user_cache_folder() / "kernels"
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        folder = Path(tempfile.mkdtemp(prefix="scenery-build-kernels-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def _folder_of(module: str) -> Path:
    return kernel_folder() / f"{module.partition('.')[2]}-{_keys[module]}"


@cache
def _take_turns_if_new(folder: Path) -> None:
    """Turns would only slow a run whose kernels are all compiled."""
    if not folder.is_dir():
        _remove_old_editions(folder)
        folder.mkdir(parents=True, exist_ok=True)
    if time.time() - folder.stat().st_mtime < _NEW_FOR_S:
        from scenery_build.runtime.compile_lock import take_turns_to_compile

        take_turns_to_compile(folder.parent)


def _remove_old_editions(folder: Path) -> None:
    """Of the same module. Recent ones stay, since two installs may share the cache."""
    for other in folder.parent.glob(f"{folder.name.rpartition('-')[0]}-*"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _KEPT_FOR_S:
                shutil.rmtree(other)


def _module_key(first_kernel: Callable[..., Any]) -> str:
    """A digest of the module's source, and of each value that it had imported or set before its first kernel."""
    digest = xxhash.xxh3_64(Path(first_kernel.__code__.co_filename).read_bytes())
    digest.update(f"{numba.__version__} {np.__version__}".encode())
    for name, value in sorted(first_kernel.__globals__.items()):
        if not name.startswith("__"):
            digest.update(repr(_compiled_in(value)).encode())
    return digest.hexdigest()


def _compiled_in(value: Any) -> object:
    """What numba would freeze into a kernel that used this global."""
    if is_jitted(value):
        return _keys.get(value.py_func.__module__)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, EnumMeta):
        return [*value.__members__.values()]
    if isinstance(value, tuple):
        return [*map(_compiled_in, value)]
    if isinstance(value, type):
        return value.__module__, getattr(value, "_fields", None)
    return value if isinstance(value, int | float | str | np.generic) else None
