"""How a benchmark case is described and measured."""

import atexit
import csv
import os
import shutil
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import psutil

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
DRIVER = Path(__file__).with_name("LeaveOneOut.java")


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, child processes included
    megabytes: float | None = None
    wall: float | None = None
    note: str = ""  # such as "sampled: 5 of 500 folds"

    def scaled(self, sampled: int, total: int, what: str = "folds") -> "Cost":
        """The cost of all the work, from a sample of it."""
        if sampled >= total:
            return self
        return Cost(self.cpu * total / sampled, self.megabytes, note=f"{sampled} of {total} {what}")


@dataclass(frozen=True)
class Case:
    """One line of the table. Nothing is measured until the line is asked for."""

    name: str
    ours: Callable[[], Cost]
    peers: Mapping[str, Callable[[], Cost]] = field(default_factory=dict)
    slow: bool = False  # measured only with --full


def call(work: Callable[[], object], *, warm: bool = True, trace: bool = True) -> Cost:
    """The least CPU time of a call in this process, and the peak of what Python allocates in it."""
    if trace:
        tracemalloc.start()
    start = time.process_time()
    work()
    times = [] if warm else [time.process_time() - start]
    peak = tracemalloc.get_traced_memory()[1] / 2**20 if trace else None
    tracemalloc.stop()
    if sum(times) < 2:  # tracing slows Python code, so time again without it
        times = []
    while len(times) < 7 and sum(times) < 0.3:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return Cost(min(times), peak)


def command(words: Sequence[str | Path], cwd: Path | None = None, **environment: str) -> Cost:
    """A whole command with its children; the memory is the peak of their sum, sampled."""
    return _command(words, cwd, environment)[0]


def _command(
    words: Sequence[str | Path], cwd: Path | None, environment: Mapping[str, str]
) -> tuple[Cost, str]:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = psutil.Popen(
            words, cwd=cwd, stdout=out, stderr=err, env={**os.environ, **environment}
        )
        peak, ended = [0], threading.Event()
        threading.Thread(target=_watch, args=(process, peak, ended)).start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
        wall = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if status:
            raise RuntimeError(f"{words} failed:\n{err.read()}")
        return Cost(usage.ru_utime + usage.ru_stime, peak[0] / 2**20 or None, wall), out.read()


def _watch(process: psutil.Process, peak: list[int], ended: threading.Event) -> None:
    """The system's own peak would count the memory that a child inherits from this process."""
    pause = 0.02
    while not ended.wait(pause):
        pause = min(1.1 * pause, 0.25)
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak[0] = max(peak[0], sum(member.memory_info().rss for member in tree))


def weka(
    x: np.ndarray,
    y: np.ndarray,
    specs: Sequence[str],
    folds: int | None = None,
    passes: int = 1,
    warm_up: Sequence[str] = (),
) -> Cost:
    """Weka's leave-one-out over "FILTER | LEARNER" lines: its working thread's CPU time alone.

    The `warm_up` lines and all passes but the last go uncounted, for a warm JVM's figure.
    """
    sampled = min(folds or len(y), len(y))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = ",".join(f"c{column}" for column in range(x.shape[1] + 1))
        table = np.column_stack([x, y])
        np.savetxt(folder / "data.csv", table, "%.17g", ",", header=header, comments="")
        (folder / "specs.txt").write_text("\n".join([*warm_up, *list(specs) * passes]))
        options = ["data.csv", "out.csv", "--specs", "specs.txt", "--folds", str(sampled)]
        process, output = _command(
            ["java", "-cp", _class_path(), DRIVER.stem, *options], folder, {}
        )
    lines = list(csv.DictReader(output.splitlines()))[-len(specs) :]
    seconds = sum(float(line["cpu_seconds"]) for line in lines)
    return Cost(seconds, process.megabytes).scaled(sampled, len(y))


@cache
def _class_path() -> str:
    """Compiled once, since that takes longer than most of Weka's runs."""
    command(["javac", "-cp", WEKA_JAR, "-d", scratch("weka"), DRIVER])
    return os.pathsep.join([WEKA_JAR, str(scratch("weka"))])


def effortdb(*words: str | Path, cwd: Path, **environment: str) -> Cost:
    return command([Path(sys.executable).with_name("effortdb"), *words], cwd, **environment)


@cache
def scratch(name: str) -> Path:
    """A folder that lasts until exit, or that is kept under BENCHMARK_FOLDER if that is set."""
    if kept := os.environ.get("BENCHMARK_FOLDER"):
        (folder := Path(kept, name)).mkdir(parents=True, exist_ok=True)
        return folder
    folder = Path(tempfile.mkdtemp(prefix=f"effortdb-{name}-"))
    atexit.register(shutil.rmtree, folder)
    return folder


def history(rows: int, columns: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Made-up projects: skewed, correlated counts and some ratings, with a log-normal effort."""
    random = np.random.default_rng([seed, rows, columns])
    size = random.normal(5, 1, (rows, 1))
    x = np.round(
        np.exp(size * random.uniform(0.3, 1, columns) + random.normal(0, 0.6, (rows, columns)))
    )
    x[:, 2::3] = random.integers(1, 6, x[:, 2::3].shape)
    ratings = (x[:, 2::3][:, :4] - 3).sum(axis=1)
    return x, np.round(np.exp(size[:, 0] + 2 + 0.1 * ratings + random.normal(0, 0.4, rows)), 1)


def leave_one_out(rows: int, folds: int | None = None) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Training and test rows of every fold, or of that many evenly spaced ones."""
    count = min(folds or rows, rows)
    held = [fold * rows // count for fold in range(count)]
    return [np.delete(np.arange(rows), row) for row in held], [np.array([row]) for row in held]
