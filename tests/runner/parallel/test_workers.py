"""Worker processes, killed while idle and under the conditions that Windows sets."""

import os
import signal
import sys

import psutil
import pytest
from studies import is_alive, until

from effortdb.runner.parallel.workers import Workers
from effortdb.runner.study.errors import WorkerDied


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with Workers() as workers:
        yield workers


def test_a_worker_killed_while_idle_is_no_death_of_the_next_call(workers):
    first = psutil.Process(workers.call(os.getpid))
    first.kill()
    until(lambda: not is_alive(first))
    assert workers.call(os.getpid) != first.pid


def test_after_a_death_the_work_goes_to_a_new_process(workers):
    for _ in range(3):
        workers.start_ahead()
    earlier = {child.pid for child in psutil.Process().children(recursive=True)}
    with pytest.raises(WorkerDied, match="status 3"):
        workers.call(os._exit, 3)
    assert workers.call(os.getpid) not in earlier


def test_a_native_exception_that_the_code_handles_does_no_harm(workers):
    # Windows reports it to faulthandler all the same.
    code = "import faulthandler; faulthandler.dump_traceback(workers._replies)"
    if sys.platform == "win32":
        code = "import ctypes\ntry: ctypes.string_at(1)\nexcept OSError: pass"
    assert workers.call(exec, f"from effortdb.runner.parallel import workers\n{code}", {}) is None
    assert workers.call(abs, -2) == 2


def test_an_estimator_may_print_what_the_consoles_encoding_lacks(workers):
    assert workers.call(print, "α") is None


def test_a_worker_leaves_ctrl_c_to_its_parent(workers):
    assert workers.call(signal.raise_signal, signal.SIGINT) is None
