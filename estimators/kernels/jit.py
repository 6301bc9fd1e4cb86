"""How hot loops are compiled, and how their cache on disk stays current."""

import ast
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. No fast-math: results must keep their bits."""
    # numba watches only a kernel's own file, yet builds in the kernels and constants that it
    # imports. It names the cached files after the function, so that name covers all of them.
    function.__qualname__ += f"_{_sources_digest(Path(function.__code__.co_filename))}"
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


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
