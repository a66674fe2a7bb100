"""Numba kernels whose cache survives a move of the sources, and notices edits to their helpers."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, UserWideCacheLocator
from numba.core.runtime import rtsys
from numba.np.unsafe.ndarray import to_fixed_tuple
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])
as_tuple: Any = to_fixed_tuple
"""In a kernel, `as_tuple(array, n)` holds the first n values in registers."""


@cache
def cache_folder(source_folder: Path) -> Path:
    """Return the cache for one folder's kernels, which may use lanes, and call each other but no other kernel."""
    sources = (path.read_bytes() for path in sorted(source_folder.glob("*.py")))
    kernels = b"".join(source for source in sources if b"steinermark.core.kernels" in source)
    if b"steinermark.core.lanes" in kernels:
        kernels += Path(__file__).with_name("lanes.py").read_bytes()
    root = Path(os.environ.get("STEINERMARK_KERNELS") or user_cache_path("steinermark") / "kernels")
    return root / hashlib.sha256(kernels + numba.__version__.encode()).hexdigest()[:16]


class DigestLocator(UserWideCacheLocator):
    """Keys the cache on the sources' content and not on where they lie."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)
        self._cache_path = str(cache_folder(Path(source).parent))


class QuickCache(FunctionCache):
    """Loads a compiled kernel without first importing the compiler's own library, as Numba would.

    That import is a third of a short task's time. Only compiling needs it, and compiling does it anyway.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Compile a function. There is no fast-math, so results are the same on every processor."""
    # Numba picks a locator as it decorates, so other packages' functions keep their own.
    config: Any = numba.config
    previous = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.DigestLocator,UserWideCacheLocator,InTreeCacheLocator"
    try:
        dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
        dispatcher._cache = QuickCache(function)
        return cast(Function, dispatcher)
    finally:
        config.CACHE_LOCATOR_CLASSES = previous


def step(function: Function) -> Function:
    """Compile an inner step, which only kernels call. It allocates nothing, and so counts no references."""
    inner: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, **inner)(function))
