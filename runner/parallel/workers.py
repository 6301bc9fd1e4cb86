"""Worker processes that may crash, hang or be killed without harm to anything but their task.

A pool from the standard library or joblib breaks as a whole when one process dies, cannot stop a
single task, and outlives a killed parent. Here each worker has its own pair of pipes instead.
"""

import ctypes
import faulthandler
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from ..study.errors import WorkerDied

_MESSAGE = b"\0"  # anything else on a worker's pipe is a traceback from faulthandler
_SET_PARENT_DEATH_SIGNAL = 1
_ONE_THREAD = dict.fromkeys(
    (f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")), "1"
)
_replies: IO[bytes] | None = None


class Workers:
    """Runs calls in child processes, starting one for each call that finds none idle."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder = folder
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        process = self._acquire()
        assert process.stdin and process.stdout
        with suppress(OSError):
            _send(process.stdin, request)
        reply = _receive(process.stdout)
        if isinstance(reply, str):
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            with self._lock:  # whatever killed this one may be killing the idle ones too
                idle, self._idle = self._idle, []
            for other in idle:
                self._end(other)
            raise WorkerDied(self._end(process), reply)
        with self._lock:
            self._idle.append(process)
        value, error = pickle.loads(reply)
        if error:
            raise error
        return value

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in list(self._all):
            self._end(process)

    def start_ahead(self) -> None:
        """Start one worker now, so that it loads its libraries while the caller plans."""
        with self._lock:
            self._idle.append(self._start(warm=True))

    def _acquire(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise WorkerDied(0, "")
            while self._idle and self._idle[-1].poll() is not None:
                self._end(self._idle.pop())
            return self._idle.pop() if self._idle else self._start(warm=False)

    def _start(self, warm: bool) -> "subprocess.Popen[bytes]":
        code = (
            "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
            f"sys.path[:] = {sys.path!r}; import {__name__} as w; w.serve({warm})"
        )
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, "LOKY_MAX_CPU_COUNT": "1", "PYTHONHASHSEED": "0"},
            cwd=self._folder,
            # Ctrl-C is the parent's to handle. The second line says so on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._all.add(process)
        return process

    def _end(self, process: "subprocess.Popen[bytes]") -> int:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)  # with whatever it started
        process.kill()
        status = process.wait()
        self._all.discard(process)
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                pipe.close()
        return status


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_MESSAGE + len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | str:
    """A whole message or, if the other side has gone, whatever it wrote as it died."""
    text = bytearray()
    try:
        # On Windows, faulthandler also reports native exceptions that the code goes on to handle.
        while (byte := pipe.read(1)) not in (_MESSAGE, b""):
            text += byte
        head = pipe.read(8)
        message = pipe.read(size := int.from_bytes(head))
    except (OSError, ValueError):  # closed by another thread
        return ""
    return message if len(head) == 8 and len(message) == size else text.decode(errors="replace")


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """End this worker, with a traceback, if the block lasts too long. Even inside C code."""
    if seconds and _replies:
        faulthandler.dump_traceback_later(seconds, exit=True, file=_replies)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def serve(warm: bool) -> None:
    """A worker's main loop."""
    global _replies
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # an estimator's prints must reach neither the pipe nor the results
    sys.stdout = sys.stderr  # which escapes what its encoding lacks
    faulthandler.enable(_replies, all_threads=False)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        while isinstance(request := _receive(requests), bytes):
            inbox.put(request)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)  # the parent has gone, even if it was killed outright
        os._exit(0)

    if sys.platform == "linux":  # for C code that never lets the thread below run
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    threading.Thread(target=listen, daemon=True).start()
    if warm:
        from ...estimators.kernels.jit import load_runtime

        load_runtime()
    while True:
        request = inbox.get()
        try:
            function, arguments = pickle.loads(request)
            reply = function(*arguments), None
        except Exception as error:
            reply = None, error
        sys.stdout.flush()
        _send(_replies, pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))
