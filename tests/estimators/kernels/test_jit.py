import shutil
import subprocess
import sys

from support import ROOT

FILES = {
    "constants.py": "STEP = 1",
    "inner/__init__.py": "",
    "inner/step.py": "from ..constants import STEP\nfrom ..jit import kernel\n"
    "@kernel\ndef step(x): return x + STEP",
    "outer.py": "from .inner import step\nfrom .jit import kernel\n"
    "@kernel\ndef twice(x): return step.step(step.step(x))",
    "unrelated.py": "",
}
CALL = "from made_up.outer import twice; print(twice(0), len(twice.stats.cache_hits))"


def test_compiled_code_follows_every_source_that_it_was_built_from(tmp_path):
    """numba's own cache went on running a kernel or constant of another file after an upgrade."""
    package = tmp_path / "made_up"
    (package / "inner").mkdir(parents=True)
    shutil.copy(ROOT / "estimators" / "kernels" / "jit.py", package)

    def result_and_cache_hits(edits):
        for name, text in edits.items():
            (package / name).write_text(text)
        words = [sys.executable, "-B", "-c", CALL]
        return subprocess.check_output(words, cwd=tmp_path, text=True).split()

    assert result_and_cache_hits(FILES) == ["2", "0"]
    assert result_and_cache_hits({"unrelated.py": "STEP = 9"}) == ["2", "1"]
    assert result_and_cache_hits({"constants.py": "STEP = 5"}) == ["10", "0"]
