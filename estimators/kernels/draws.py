"""Random numbers without a state: the nth of a stream is a hash of its key and n (SplitMix64).

A node of a tree therefore draws the same numbers whichever other nodes are grown.
"""

from .jit import inner, signed, unsigned

_STEP = unsigned(0x9E3779B97F4A7C15)
_FIRST, _SECOND = unsigned(0xBF58476D1CE4E5B9), unsigned(0x94D049BB133111EB)


@inner
def substream(key: int, number: int) -> int:
    """63 random bits, which also serve as the key of another stream."""
    bits = unsigned(key) + unsigned(number + 1) * _STEP
    bits = (bits ^ (bits >> unsigned(30))) * _FIRST
    bits = (bits ^ (bits >> unsigned(27))) * _SECOND
    return signed((bits ^ (bits >> unsigned(31))) >> unsigned(1))


@inner
def below(key: int, number: int, bound: int) -> int:
    """A whole number from 0 to `bound - 1`, for a bound under 2**31."""
    return (substream(key, number) >> 31) * bound >> 32


@inner
def fraction(key: int, number: int) -> float:
    """A number from 0 up to, but not including, 1."""
    return (substream(key, number) >> 10) * 2.0**-53
