import os

import pytest
from hypothesis import settings

from support import reference

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def public_data(monkeypatch):
    """Let the catalogue find the public datasets without downloading them."""
    folder = reference("datasets")
    monkeypatch.setenv("EFFORTDB_DATA", str(folder))
    return folder
