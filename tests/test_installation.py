"""The package works once it is built and installed, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from support import ROOT, absent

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
    assert all((site / "effortdb" / name / "py.typed").exists() for name in SOURCES)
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


@pytest.mark.parametrize("pinned", [True, False])
@pytest.mark.parametrize(
    "platform",
    [
        "x86_64-pc-windows-msvc",
        "aarch64-apple-darwin",
        "x86_64-apple-darwin",
        "aarch64-manylinux_2_28",
    ],
)
def test_every_dependency_has_a_wheel(platform, pinned):
    """Nobody needs a compiler, even on the oldest Python that we support."""

    def resolved(*options):
        command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet"]
        command += ["--python-version", "3.11.0", "--python-platform", platform, "--no-header"]
        command += ["--extra", "cluster", "--extra", "embed", "--no-annotate", *options]
        command += ["--constraint", "constraints.txt"] * pinned
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if "Failed to fetch" in done.stderr:
            absent("the package index")
        assert done.returncode == 0, done.stderr
        return done.stdout

    # pip takes the newest version even if it must build it, so that version must be the same.
    assert "numba==" in (wheels := resolved("--only-binary", ":all:"))
    assert wheels == resolved()
