"""How hot loops are compiled, and how their cache on disk stays current."""

import ast
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# Casts for kernels. An unsigned index spares numba's test for a negative one, and a signed copy
# of it can share a variable with other integers.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. No fast-math: results must keep their bits."""
    return _compiled(function)


def inner(function: F) -> F:
    """A kernel that only kernels call, and that neither makes nor returns an array.

    Without reference counts or a wrapper for Python, it is quicker both to compile and to call.
    """
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _compiled(function: F, **options: Any) -> F:
    # numba watches only a kernel's own file, yet builds in the kernels and constants that it
    # imports. It names the cached files after the function, so that name covers all of them.
    function.__qualname__ += f"_{_sources_digest(Path(function.__code__.co_filename))}"
    options |= {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", **options)(function))


@cache
def _sources_digest(module: Path) -> str:
    """Of a module and all that it imports from this package, directly or not."""
    sources = [module]
    for source in sources:
        sources += [path for path in _read(source)[1] if path not in sources]
    return hashlib.sha256(b"".join(_read(source)[0] for source in sources)).hexdigest()[:10]


@cache
def _read(module: Path) -> tuple[bytes, list[Path]]:
    text = module.read_bytes()
    return text, list(dict.fromkeys(_relative_imports(module, text)))


def _relative_imports(module: Path, text: bytes) -> Iterator[Path]:
    """Only those at the top level, since compiled code reads nothing but a module's globals."""
    for node in ast.parse(text).body:
        if isinstance(node, ast.ImportFrom) and node.level:
            origin = module.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for target in (origin, *(origin / alias.name for alias in node.names)):
                candidates = target.with_suffix(".py"), target / "__init__.py"
                yield from (path for path in candidates if path.is_file())


@kernel
def load_runtime() -> None:
    """The first kernel that a process calls pays for numba's start, which is most of a second."""
