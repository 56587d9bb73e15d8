"""How kernels are compiled and cached."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract"},  # A multiply and an add may fuse; sums may not be reordered.
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INLINED: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
_stamps: dict[str, int] = {}


class _QuickCache(FunctionCache):
    """Numba imports its whole compiler and SciPy before it loads a cached function, which takes
    half of our start-up. Code without reference counts runs without them."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls, and caches it on disk where that is possible.

    A kernel allocates nothing: its caller hands it every array. Without reference counts it
    compiles faster, and passing arrays to a `step` costs nothing.
    """
    # Numba notices edits to a kernel's own file only, so the cache's name covers its imports.
    function.__qualname__ += f"-{_stamp(function):08x}"
    compiled: Any = numba.njit(**_OPTIONS)(function)
    # Where neither the install nor the user's cache is writable, compile at each start.
    with suppress(RuntimeError):
        compiled._cache = _QuickCache(function)
    return compiled


def step(function: Function) -> Function:
    """Compiles a function that only kernels call, into each of them."""
    _stamp(function)
    compiled: Any = numba.njit(**_OPTIONS, **_INLINED)(function)
    return compiled


def _stamp(function: Callable[..., Any]) -> int:
    """A checksum of the function's file and of the code and constants that it imports."""
    if function.__module__ not in _stamps:
        imported = [
            value if isinstance(value, int | float) else _imported_stamp(value)
            for value in function.__globals__.values()
        ]
        own = _file_stamp(function.__code__.co_filename)
        _stamps[function.__module__] = zlib.crc32(repr(imported).encode(), own)
    return _stamps[function.__module__]


def _imported_stamp(value: object) -> int:
    module = str(getattr(value, "__module__", getattr(value, "__name__", "")))
    if module in _stamps or not module.startswith("umore."):
        return _stamps.get(module, 0)
    return _file_stamp(str(sys.modules[module].__file__))


@cache
def _file_stamp(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())
