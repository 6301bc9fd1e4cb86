"""A digest of an estimator object and of all the user's code that it can reach.

It follows the names that the code uses, so editing one class leaves its neighbours in the file
alone, and a comment changes nothing. Installed packages count by their version.
"""

import dis
import gc
import hashlib
import random
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module, metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from ...estimators import registry
from .finder import is_users
from .state import CONTAINERS, GENERATORS

_BOOKKEEPING = {
    *("__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__", "__weakref__"),
    *("__annotations__", "__annotate_func__", "__abstractmethods__", "_abc_impl"),
}
_MODULE_BOOKKEEPING = {*vars(ModuleType("")), "__builtins__", "__cached__", "__file__", "__path__"}
_RANDOMNESS = re.compile("rand|rng|seed|shuffl|sampl(?!e_weight)|secrets|uuid|getattr", re.I)
_USES = ("predict", "transform")
_BY_COMPUTED_NAME = {"eval", "exec", "getattr", "globals", "vars"}


@cache
def package_version(package: str) -> str:
    if package == "effortdb":
        learners = map(registry.learner, registry.LEARNERS)
        preprocessors = map(registry.preprocessor, registry.PREPROCESSORS)
        return ".".join(str(estimator.revision) for estimator in (*learners, *preprocessors))
    module = import_module(package)
    if version := getattr(module, "__version__", None):
        return str(version)
    if owners := metadata.packages_distributions().get(package):
        return ",".join(map(metadata.version, sorted(owners)))
    file = getattr(module, "__file__", None)  # such as an extension that the user compiled
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()[:12] if file else ""


def _is_own(name: str) -> bool:
    module = sys.modules.get(name)
    if module is None or name == "__main__":
        return True
    folders = [f"{folder}/__init__.py" for folder in getattr(module, "__path__", ())]
    return any(is_users(name, file) for file in [getattr(module, "__file__", None), *folders])


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _may_be_random(value: Any) -> bool:
    """A class or function that takes a seed or is named for drawing, or a module of such."""
    if isinstance(value, ModuleType):
        return value.__name__.startswith("sklearn") or bool(_RANDOMNESS.search(value.__name__))
    if not callable(value):
        return False
    code = getattr(value.__init__ if isinstance(value, type) else value, "__code__", None)
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if code else ()
    own = f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
    return any(map(_RANDOMNESS.search, (own, *names)))


class CodeDigest:
    def __init__(self, estimator: Any) -> None:
        self.packages: dict[str, str] = {}
        self.homes: set[str] = set()  # the user's modules that define something reached
        self.mutables: list[Any] = []  # all that is reached and that a fit could change
        self.estimators: list[Any] = []
        self._strings: set[str] = set()
        self._docstrings: set[str | None] = set()
        self._hash = hashlib.sha256()
        self._seen: dict[int, tuple[int, Any]] = {}
        self._modules: dict[str, ModuleType] = {}
        self._names: set[str] = set()
        self._reaches_seed = False
        self._visit(estimator)
        self._visit_module_attributes()
        self._add(sorted(self.packages.items()))
        self.digest = self._hash.hexdigest()

    @property
    def is_random(self) -> bool:
        """False only where nothing that it can reach could draw a random number."""
        known = self.packages.keys() <= {"numpy", "sklearn"}
        named = any(map(_RANDOMNESS.search, self._names))
        has_generator = any(isinstance(value, GENERATORS) for value in self.mutables)
        return not known or named or self._reaches_seed or has_generator or self.imports_by_name

    @property
    def imports_by_name(self) -> bool:
        """Whether the code may reach modules that this digest cannot know of."""
        return bool(self._names & {"import_module", "__import__", "modules"})

    @property
    def file_names(self) -> set[str]:
        """Whatever could be a file's name in the strings that are reached, such as in SQL."""
        texts = [text for text in self._strings - self._docstrings if len(text) < 2000]
        words = {word for text in texts for word in (text, *re.split(r"[\s'\"(),;=]+", text))}
        return {word for word in words if re.fullmatch(r"[^\n\0]*\w\.[a-zA-Z]\w{0,11}", word)}

    def _add(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode())

    def _visit(self, value: Any) -> None:
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            self._add(value)
            self._strings.update([value] if type(value) is str else ())
        elif type(value) is tuple:
            self._add("tuple", len(value))
            for item in value:
                self._visit(item)
        elif type(value) in (set, frozenset):
            self._add("set", sorted(CodeDigest(item).digest for item in value))
            self.mutables += [value] if type(value) is set else []
        elif id(value) in self._seen:
            self._add("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = (len(self._seen), value)  # held, so that its id stays its own
            self._reaches_seed |= _may_be_random(value)
            self.mutables += [value] if isinstance(value, CONTAINERS) else []
            self._visit(self._parts(value))

    def _parts(self, value: Any) -> tuple[Any, ...]:
        if type(value) is list:
            return ("list", *value)
        if type(value) is dict:
            return ("dict", *value.items())
        if isinstance(value, ModuleType):
            if self._owned(value.__name__):
                self._modules[value.__name__] = value
                self.mutables.append(vars(value))
            return ("module", value.__name__)
        if isinstance(value, CodeType):
            names = (value.co_names, value.co_varnames, value.co_freevars)
            return (value.co_code, value.co_exceptiontable, value.co_consts, names)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            if not self._owned(value.__module__):
                return (value.__module__, value.__qualname__)
            self.mutables.append(value)
            members = sorted(item for item in vars(value).items() if item[0] not in _BOOKKEEPING)
            return (value.__qualname__, type(value), value.__bases__, *members)
        if isinstance(value, property):
            return (value.fget, value.fset)
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, staticmethod | classmethod):
            return (type(value), value.__func__)
        return self._instance(value)

    def _instance(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if value is random.random.__self__ or value is np.random.rand.__self__:  # type: ignore
            return (kind,)  # these two are seeded before every fit
        if isinstance(value, GENERATORS):
            if isinstance(value, random.SystemRandom):
                return (kind,)
            self.mutables.append(value)
        if hasattr(kind, "rvs") and hasattr(value, "_random_state"):  # SciPy's copy of NumPy's
            return (kind, getattr(value, "name", None), getattr(value, "_ctor_param", None))
        self._note_instance(value)
        wrapped = getattr(value, "__wrapped__", None) if callable(value) else None
        if wrapped and kind.__module__.startswith("numba."):  # its state is what it has compiled
            return (kind, wrapped)
        try:
            reducer = cloudpickle.Pickler.dispatch_table.get(kind)
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            reduced = ""
        if isinstance(reduced, str):  # known by name, or opaque like a lock; it may hold functions
            self._owned(getattr(value, "__module__", None) or "builtins")
            held = (item for item in gc.get_referents(value) if isinstance(item, FunctionType))
            return (kind, reduced, wrapped, *held)
        return (wrapped, *(tuple(it) if isinstance(it, Iterator) else it for it in reduced))

    def _note_instance(self, value: Any) -> None:
        kind = type(value)
        is_estimator = hasattr(kind, "fit") and any(hasattr(kind, it) for it in _USES)
        if is_estimator:
            self.estimators.append(value)
        if isinstance(value, PurePath):
            self._strings.add(str(value))
        # Other libraries' objects, such as loggers, are theirs to keep as they like.
        holds_data = kind.__module__.partition(".")[0] in ("argparse", "pandas", "types")
        if hasattr(value, "__dict__") and (is_estimator or holds_data or _is_own(kind.__module__)):
            self.mutables.append(vars(value))

    def _owned(self, module: str) -> bool:
        package = module.partition(".")[0]
        if _is_own(module):
            self.homes.add(module)
            return True
        # Cython makes modules on the fly to hold its own types, and those have no spec.
        if package not in sys.stdlib_module_names and sys.modules[module].__spec__:
            self.packages[package] = package_version(package)
        return False

    def _function(self, function: FunctionType) -> tuple[Any, ...]:
        closure, cells = [], []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not yet assigned
                closure.append(cell.cell_contents)
                cells.append(cell)
        scope = function.__globals__
        if not self._owned(scope.get("__name__", "__main__")):
            # A library's decorator may be holding one of the user's functions.
            held = (item for item in closure if isinstance(item, FunctionType))
            variants = getattr(function, "registry", None)  # those of singledispatch
            return (scope.get("__name__"), function.__qualname__, variants, *held)
        self.mutables += [scope, *cells]
        self._docstrings.add(function.__doc__)
        used, imported = set(), []
        for code in _nested(function.__code__):
            self._names.update(code.co_names)
            steps = list(dis.get_instructions(code))
            used |= {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
            imported += self._imports(code, steps, scope.get("__package__"))
        if used & {"eval", "exec", "globals"}:
            used |= scope.keys() - _MODULE_BOOKKEEPING
        named = [(name, scope[name]) for name in sorted(used) if name in scope]
        defaults = (function.__defaults__, function.__kwdefaults__, vars(function))
        return (function.__code__, defaults, tuple(closure), *named, *imported)

    def _imports(
        self, code: CodeType, steps: list[dis.Instruction], package: str | None
    ) -> Iterator[ModuleType]:
        """The modules that a function imports when it is called."""
        names = []
        steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
        for index, step in enumerate(steps):
            if step.opname == "IMPORT_NAME":
                level, members = steps[index - 2].argval, steps[index - 1].argval or ()
                with suppress(ImportError):
                    name = resolve_name("." * level + step.argval, package)
                    names += [name, *(f"{name}.{member}" for member in members)]
        if {"import_module", "__import__"} & set(code.co_names):
            names += [constant for constant in code.co_consts if isinstance(constant, str)]
        for name in names:
            with suppress(ImportError, ValueError, AttributeError):
                if find_spec(name):
                    yield import_module(name)

    def _visit_module_attributes(self) -> None:
        """Of a user's module that is used whole, visit what any reached code could name."""
        done: set[tuple[str, str]] = set()
        while True:
            everything = bool(self._names & _BY_COMPUTED_NAME)
            found = {
                (name, attribute)
                for name, module in self._modules.items()
                for attribute in vars(module)
                if attribute not in _MODULE_BOOKKEEPING and (everything or attribute in self._names)
            }
            if found <= done:
                return
            for name, attribute in sorted(found - done):
                self._visit((name, attribute, vars(self._modules[name])[attribute]))
            done |= found
