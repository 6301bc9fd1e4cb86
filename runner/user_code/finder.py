"""Importing a user's own modules from their text.

The text that was fingerprinted is the text that runs, even if the file is edited meanwhile, and
it travels with the work to machines that do not have the file.
"""

import linecache
import sys
import sysconfig
from collections.abc import Container, Iterable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

# module: (its file, or None for a folder without __init__.py; its bytes)
Sources = dict[str, tuple[str | None, bytes]]

_STANDARD = Path(sysconfig.get_path("stdlib"))


def is_users(name: str, file: str | None) -> bool:
    """Whether a module belongs to the user's project, and not to Python or a package."""
    if name.partition(".")[0] == "effortdb" or not (file or "").endswith(".py"):
        return False
    path = Path(file or "")
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not installed and not path.is_relative_to(_STANDARD)


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        FINDER.executed.add((fullname, FINDER.sources[fullname]))
        text = decode_source(FINDER.sources[fullname][1])
        linecache.cache[self.path] = (len(text), None, text.splitlines(True), self.path)
        return compile(text, self.path, "exec", dont_inherit=True)


class _Finder(MetaPathFinder):
    """Serves the sources that it holds, and keeps those of users' modules that it meets."""

    def __init__(self) -> None:
        self.sources: Sources = {}
        self.executed: set[tuple[str, tuple[str | None, bytes]]] = set()

    def install(self, folders: Sequence[str], sources: Sources) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        sys.path[:0] = [folder for folder in folders if folder not in sys.path]
        self.sources.update(sources)

    def loaded(self) -> set[str]:
        return self.sources.keys() & sys.modules.keys()

    def unload(self, names: Iterable[str] | None = None, keep: Container[str] = ()) -> None:
        """Forget these modules, or all, and their text unless it is to be kept."""
        for name in list(self.sources if names is None else names):
            module = sys.modules.pop(name, None)
            package, _, attribute = name.rpartition(".")
            if module and getattr(sys.modules.get(package), attribute, None) is module:
                delattr(sys.modules[package], attribute)
            if name not in keep:
                del self.sources[name]

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self.sources:
            others = (finder for finder in sys.meta_path if finder is not self)
            spec = next(filter(None, (other.find_spec(fullname, path) for other in others)), None)
            if not (spec and spec.origin and is_users(fullname, spec.origin)):
                return spec
            self.sources[fullname] = (spec.origin, Path(spec.origin).read_bytes())
            package = fullname
            while package := package.rpartition(".")[0]:
                self.sources.setdefault(package, (None, b""))
        file = self.sources[fullname][0]
        if file is None:
            return ModuleSpec(fullname, None, is_package=True)
        return spec_from_file_location(fullname, file, loader=_Loader(fullname, file))


FINDER = _Finder()
