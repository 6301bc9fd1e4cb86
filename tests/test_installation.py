"""The package works once it is built and installed, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig

from support import ROOT

SOURCES = ("cli", "data", "estimators", "messages", "reports", "runner", "schema")


def test_the_demo_runs_from_a_built_wheel(tmp_path):
    source, site, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    for folder in SOURCES:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    shipped = {
        path.relative_to(source) for name in SOURCES for path in (source / name).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source],
        check=True,
        capture_output=True,
    )
    shutil.unpack_archive(next((source / "dist").glob("*.whl")), site, "zip")
    assert [path for path in shipped if not (site / "effortdb" / path).exists()] == []
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"effortdb"}

    # Without `site`, Python does not see the editable install that the other tests use.
    libraries = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    elsewhere.mkdir()
    done = subprocess.run(
        [sys.executable, "-S", "-m", "effortdb.cli", "run", "demo", "--report", "out"],
        cwd=elsewhere,
        env=os.environ | {"PYTHONPATH": libraries},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "synthetic" in done.stdout
    assert all(
        (elsewhere / "out" / name).exists()
        for name in ("index.html", "report.tex", "tables", "figures")
    )
    assert list(site.rglob("*.nbi")), "the workers compiled the checkout's code, not the wheel's"
