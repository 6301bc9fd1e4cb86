"""The generator documented for `java.util.Random`, so that a seed means what it does in Weka."""

import numpy as np

from ..folds import Ints

_MULTIPLIER = 0x5DEECE66D
_MASK = 2**48 - 1


class JavaRandom:
    """A linear congruential generator with 48 bits of state."""

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def _bits(self, count: int) -> int:
        self._state = (self._state * _MULTIPLIER + 11) & _MASK
        return self._state >> (48 - count)

    def next_int(self, bound: int) -> int:
        """A whole number from 0 to `bound - 1`."""
        if bound & (bound - 1) == 0:
            return bound * self._bits(31) >> 31
        # Draws from the last, incomplete run of `bound` numbers would favour small results.
        limit = 2**31 - 2**31 % bound
        while (bits := self._bits(31)) >= limit:
            pass
        return bits % bound

    def next_double(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return ((self._bits(26) << 27) + self._bits(27)) / 2**53

    def shuffled(self, n: int) -> Ints:
        """The positions 0 to `n - 1`, in the order that Weka's shuffle leaves `n` rows in."""
        order = list(range(n))
        for last in range(n - 1, 0, -1):
            other = self.next_int(last + 1)
            order[last], order[other] = order[other], order[last]
        return np.array(order, dtype=np.int64)
