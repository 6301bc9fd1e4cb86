"""Recording, in a worker, which of the user's files a fit imports, opens or looks for.

Python's audit events report whatever is opened through Python, as pandas and NumPy do. They miss
what compiled code opens by itself, so a file whose name stands in the code is watched as well.
"""

import genericpath
import os
import sys
import sysconfig
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import TYPE_CHECKING, Any

from ... import data, estimators
from .files import IN_STUDY, File, FileUse, bytes_digest, state_of, study_folder
from .finder import FINDER, is_users

if TYPE_CHECKING:
    from .load import Code

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_INSTALLED = {"site-packages", "dist-packages", "__pycache__"}
_METADATA = (".dist-info", ".egg-info", ".nbi", ".nbc")  # the last two are numba's cache
_SYSTEM = (
    *("/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/lib64", "/System", "/Library"),
    *("~/.cache", "~/.config", "~/Library/Caches", "$SystemRoot", "$HF_HOME"),
)
_OURS = (*data.__path__, *estimators.__path__, str(Path(__file__).parents[1]))
_PATH_MODULES = {"genericpath", "glob", "ntpath", "os", "pathlib", "posixpath", "tokenize"}
_CALLERS = ("sklearn_api.external", "user_code.load")
_stat = os.stat


class _Recorder:
    """The file use of one method's code, for as long as a worker runs nothing else."""

    def __init__(self, codes: Collection["Code"]) -> None:
        self.digests = {code.digest for code in codes}
        self.use = FileUse()
        self._codes = codes
        self._folder = study_folder([folder for code in codes for folder in code.folders])
        self._guessed: set[File] = set()
        self._modules: set[File] = set()
        self._busy = threading.local()  # set while we look at files ourselves
        foreign = (*_SYSTEM, *_OURS, sys.prefix, sys.base_prefix, sysconfig.get_path("stdlib"))
        self._roots = {Path(os.path.expandvars(root)).expanduser(): False for root in foreign}
        self._roots |= dict.fromkeys((self._folder, Path.cwd()), True)
        for name in {name for code in codes for name in code.file_names}:
            self._guess(name)
            self._guess(self._folder / name, in_study=not Path(name).is_absolute())

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if getattr(self._busy, "is_set", False):
            return
        self._busy.is_set = True
        try:
            with suppress(OSError, TypeError, ValueError):  # such as a descriptor for a name
                self._record(event, arguments)
        finally:
            self._busy.is_set = False

    def _record(self, event: str, arguments: tuple[Any, ...]) -> None:
        name, caller = arguments[0], _caller()
        if event == "open" and arguments[2] & _WRITING:
            self._wrote(name)
        elif event == "open" and arguments[2] & os.O_RDWR:
            self._guess(name)
        elif event == "open" and caller.f_globals.get("__name__") not in _SOURCE_READERS:
            self._read(source_from_cache(name) if str(name).endswith(".pyc") else name)
        elif event in ("os.mkdir", "os.remove", "os.rename"):
            self._wrote(arguments[event == "os.rename"])
        elif event in ("sqlite3.connect", "ctypes.dlopen"):
            self._guess(name)
        elif event == "subprocess.Popen":
            words = arguments[1].split() if isinstance(arguments[1], str) else arguments[1]
            for word in words:
                self._guess(word)
        elif event in ("os.listdir", "os.scandir", "os.stat") and _is_users_frame(caller):
            # Libraries search folders for their own ends, so only the user's searches count.
            self._read(name or ".", is_read=event != "os.stat")

    def finish(self) -> None:
        for name, (path, source) in FINDER.executed:
            if path and not any(code.covers(name) for code in self._codes):
                file = ([path, *self._paths(path)][-1], True)
                self._modules.add(file)
                self.use.note(file, bytes_digest(source))
        FINDER.executed.clear()
        for file in self.use.states.keys() - self._modules:
            state = state_of(*file, self._folder)
            if file in self._guessed and state != self.use.states[file]:
                self.use.written.add(file[0])
            self.use.note(file, state)

    def _read(self, name: Any, is_read: bool = True) -> None:
        for path in self._paths(name):
            self._guessed.discard((path, is_read))
            self._watch((path, is_read))

    def _guess(self, name: Any, in_study: bool = False) -> None:
        """Watch a file that may be read unseen. If it changes, the fit is taken to write it."""
        paths = self._paths(name) if os.path.isfile(name) else []  # noqa: PTH113 (never raises)
        for path in paths[-1:] if in_study else paths:
            if self._watch((path, True)):
                self._guessed.add((path, True))

    def _watch(self, file: File) -> bool:
        if is_new := file not in self.use.states:
            self.use.note(file, state_of(*file, self._folder))
        return is_new

    def _wrote(self, name: Any) -> None:
        path = Path(os.fsdecode(name)).absolute()
        self.use.written.update(self._paths(name), self._paths(path))
        if path.is_relative_to(Path.cwd()):
            self.use.written.add(path.relative_to(Path.cwd()).as_posix())

    def _paths(self, name: Any) -> list[str]:
        """The paths to watch for a file that was asked for by this name, if it is the user's.

        An absolute name in the study's folder may or may not follow when the folder is copied, so
        both places are watched.
        """
        given = Path(os.fsdecode(name))
        path = Path(os.path.abspath(given))  # noqa: PTH100 (links stay as they were named)
        if _INSTALLED.intersection(path.parts) or any(p.endswith(_METADATA) for p in path.parts):
            return []
        nearest = (self._roots[root] for root in (path, *path.parents) if root in self._roots)
        if not next(nearest, True):
            return []
        if not (given.is_absolute() and path.is_relative_to(self._folder)):
            return [given.as_posix()]
        return [given.as_posix(), (IN_STUDY / path.relative_to(self._folder)).as_posix()]


_SOURCE_READERS = ("linecache", FINDER.__module__)  # modules are recorded as they are executed
_EVENTS = {
    *("open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename"),
    *("sqlite3.connect", "ctypes.dlopen", "subprocess.Popen"),
}
_last: _Recorder | None = None
_active: _Recorder | None = None


@contextmanager
def watching(codes: Collection["Code"]) -> Iterator[FileUse | None]:
    """What the block does with the user's files. Only for a worker, since the hook stays."""
    global _last, _active
    if not codes:
        yield None
        return
    if _last is None:
        _install()
    if _last is None or _last.digests != {code.digest for code in codes}:
        # A module may remember what it has read, or spare another's import, and so hide a file.
        if _last is None or _last.use.states or any(code.imports_by_name for code in codes):
            FINDER.unload()
        FINDER.executed.clear()
        _last = _Recorder(codes)
    _active = _last
    try:
        yield _last.use
    finally:
        _active = None
        _last.finish()


def _install() -> None:
    sys.addaudithook(_on_event)
    os.stat = _watched_stat
    for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        functions.update([_watched_stat] if _stat in functions else ())
    for name in ("exists", "isdir", "isfile"):  # on Windows they go round `os.stat`
        setattr(os.path, name, getattr(genericpath, name))


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if _active and event in _EVENTS and _is_for_an_estimator():
        _active.on_event(event, arguments)


def _watched_stat(path: Any, **options: Any) -> os.stat_result:
    """`os.stat` raises no audit event, yet a fit may well depend on whether a file exists."""
    if _active and _is_users_frame(_caller()):
        _active.on_event("os.stat", (path,))
    return _stat(path, **options)


def _is_for_an_estimator() -> bool:
    """Whether the user's estimator is being loaded or fitted, and not a step of ours."""
    modules = (frame.f_globals.get("__name__") or "" for frame, _ in walk_stack(sys._getframe()))
    is_ours = threading.current_thread() is threading.main_thread()  # we start no other
    return not is_ours or any(module.endswith(_CALLERS) for module in modules)


def _caller() -> FrameType:
    """The frame that asked for a file, beyond this module and Python's helpers for paths."""
    frame = sys._getframe()
    while frame.f_back and (
        (module := frame.f_globals.get("__name__") or "") == __name__
        or module.partition(".")[0] in _PATH_MODULES
    ):
        frame = frame.f_back
    return frame


def _is_users_frame(frame: FrameType) -> bool:
    name = frame.f_globals.get("__name__") or "__main__"
    return name == "__main__" or is_users(name, frame.f_code.co_filename)
