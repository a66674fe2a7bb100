"""Array types, and look-up among sorted names."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Names = NDArray[np.str_]


def as_names(names: Iterable[str]) -> Names:
    """Return the names as a NumPy text array, which can be stored without pickling."""
    return np.array(list(names), dtype=np.str_)


def locate(wanted: Names, among: Names) -> Ints:
    """Return each wanted name's position among the sorted names, or -1 where it is absent."""
    if len(among) == 0:
        return np.full(len(wanted), -1)
    positions = np.searchsorted(among, wanted).clip(max=len(among) - 1)
    return np.where(among[positions] == wanted, positions, -1)


@dataclass(frozen=True, eq=False)
class _Same:
    """Equal only for the very same array."""

    names: Names

    def __hash__(self) -> int:
        return id(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.names is self.names


@lru_cache(maxsize=256)
def _located(wanted: _Same, among: _Same) -> Ints:
    return locate(wanted.names, among.names)


def locate_again(wanted: Names, among: Names) -> Ints:
    """`locate`, for arrays that never change and that every fold asks about. The answer must not be changed."""
    return _located(_Same(wanted), _Same(among))
