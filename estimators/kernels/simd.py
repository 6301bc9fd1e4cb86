"""Write vector code with Python's operators, for loops that numba will not vectorise by itself.

Nothing here computes. Each operation appends an LLVM instruction to the function being compiled,
so a Python `for` unrolls, while `with loop(...)` loops at run time. LLVM maps the vectors to
whatever registers the processor has.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numpy.typing import DTypeLike, NDArray

_CHOSEN = config.CPU_FEATURES  # pyright: ignore[reportAttributeAccessIssue]
_FEATURES = get_host_cpu_features() if _CHOSEN is None else _CHOSEN
# One register on x86. On ARM it is two, of which there are twice as many.
VECTOR_BYTES = 64 if "+avx512f" in _FEATURES else 32


def lanes(dtype: DTypeLike) -> int:
    return VECTOR_BYTES // np.dtype(dtype).itemsize


def vectors(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros with a last axis of lanes added, placed so that no vector straddles cache lines."""
    size = math.prod(shape) * VECTOR_BYTES
    memory = np.zeros(size + VECTOR_BYTES, dtype=np.uint8)
    start = -memory.ctypes.data % VECTOR_BYTES
    return memory[start : start + size].view(dtype).reshape(*shape, lanes(dtype))


def _operator(on_integers: str, on_vectors: str) -> Any:
    def apply(self: "Value", other: "Value | float") -> "Value":
        name = on_vectors if isinstance(self.ir.type, ir.VectorType) else on_integers
        return self.new(getattr(self.builder, name)(self.ir, self.like(other).ir))

    return apply


@dataclass(frozen=True)
class Value:
    """An integer that is not negative, or a vector of floating-point numbers."""

    builder: Any
    ir: Any

    __add__ = _operator("add", "fadd")
    __sub__ = _operator("sub", "fsub")
    __mul__ = _operator("mul", "fmul")
    __truediv__ = _operator("udiv", "fdiv")
    __mod__ = _operator("urem", "frem")

    def __neg__(self) -> "Value":
        return self.new(self.builder.fneg(self.ir))

    def new(self, instruction: Any) -> "Value":
        return Value(self.builder, instruction)

    def like(self, other: "Value | float") -> "Value":
        """A Python number as a constant of this value's type."""
        return other if isinstance(other, Value) else self.new(ir.Constant(self.ir.type, other))

    def times_plus(self, factor: "Value | float", term: "Value | float") -> "Value":
        """`self * factor + term`, in one instruction where the processor has it."""
        kind = self.ir.type
        name = f"llvm.fmuladd.v{kind.count}{kind.element.intrinsic_name}"
        signature = ir.FunctionType(kind, [kind] * 3)
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        operands = [self.ir, self.like(factor).ir, self.like(term).ir]
        return self.new(self.builder.call(function, operands))

    def where(
        self, relation: str, bound: "Value | float", then: "Value", otherwise: "Value | float"
    ) -> "Value":
        """`then` where this value stands in the relation to `bound`, such as "<"."""
        is_vector = isinstance(self.ir.type, ir.VectorType)
        compare = self.builder.fcmp_ordered if is_vector else self.builder.icmp_signed
        holds = compare(relation, self.ir, self.like(bound).ir)
        return self.new(self.builder.select(holds, then.ir, then.like(otherwise).ir))

    def bits_shifted_left(self, places: int) -> "Value":
        kind = self.ir.type
        whole = ir.VectorType(ir.IntType(8 * VECTOR_BYTES // kind.count), kind.count)
        shifted = self.builder.shl(self.builder.bitcast(self.ir, whole), ir.Constant(whole, places))
        return self.new(self.builder.bitcast(shifted, kind))


@dataclass(frozen=True)
class Pointer:
    """A place in an array of vectors or integers. Offsets count whole elements."""

    builder: Any
    ir: Any

    def __add__(self, offset: Value | int) -> "Pointer":
        index = offset.ir if isinstance(offset, Value) else cgutils.intp_t(offset)
        return Pointer(self.builder, self.builder.gep(self.ir, [index], inbounds=True))

    def __getitem__(self, offset: Value | int) -> Value:
        return Value(self.builder, self.builder.load((self + offset).ir, align=4))

    def __setitem__(self, offset: Value | int, value: Value) -> None:
        self.builder.store(value.ir, (self + offset).ir, align=4)


Held = TypeVar("Held", Value, Pointer)


class Variable(Generic[Held]):
    """Something that changes from one turn of a loop to the next. It ends up in a register."""

    def __init__(self, start: Held) -> None:
        self._start: Held = start
        self._slot = cgutils.alloca_once_value(start.builder, start.ir)

    def get(self) -> Held:
        return replace(self._start, ir=self._start.builder.load(self._slot))

    def set(self, value: Held) -> None:
        value.builder.store(value.ir, self._slot)


def unpack(context: Any, builder: Any, kind: Any, argument: Any) -> tuple[Pointer, list[Value]]:
    """The start and shape of an intrinsic's argument: integers, or an array made by `vectors`."""
    parts = context.make_array(kind)(context, builder, argument)
    start = parts.data
    if isinstance(kind.dtype, types.Float):
        vector = ir.VectorType(context.get_value_type(kind.dtype), lanes(kind.dtype.name))
        start = builder.bitcast(start, vector.as_pointer())
    shape = cgutils.unpack_tuple(builder, parts.shape)
    return Pointer(builder, start), [Value(builder, size) for size in shape]


def switch(value: Value, cases: Sequence[int], emit: Callable[[int], None]) -> None:
    """Emit code for each of the cases, and run the one that `value` must equal."""
    builder = value.builder
    never, end = builder.append_basic_block(), builder.append_basic_block()
    branch = builder.switch(value.ir, never)
    builder.position_at_end(never)
    builder.unreachable()
    for case in cases:
        builder.position_at_end(builder.append_basic_block())
        branch.add_case(case, builder.block)
        emit(case)
        builder.branch(end)
    builder.position_at_end(end)


@contextmanager
def loop(start: Value | int, stop: Value) -> Iterator[Value]:
    """A run-time loop over `range(start, stop)`."""
    builder = stop.builder
    bounds = stop.like(start).ir, stop.ir, stop.like(1).ir
    with cgutils.for_range_slice(builder, *bounds) as (index, _):
        yield Value(builder, index)
        last_block = builder.block
    # These loops are short, so the set-up of an unrolled one costs more than it saves.
    module = builder.module
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    identity = module.add_metadata([ir.MetaDataString(module, module.get_unique_name("loop"))])
    identity.operands = (identity, hint)
    last_block.terminator.set_metadata("llvm.loop", identity)
