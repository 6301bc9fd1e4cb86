"""Any edit to code that an estimator can reach changes its digest, and nothing else does."""

import pytest

from effortdb.runner.parallel.workers import Workers
from effortdb.runner.study.steps import Step
from effortdb.runner.user_code.load import pack

# Each defines `f`, whose behaviour depends on N.
REACHABLE = {
    "constant": "K = N\ndef f(): return K",
    "default": "def f(k=N): return k",
    "closure": "f = (lambda k: lambda: k)(N)",
    "attribute": "def f(): return f.k\nf.k = N",
    "array": "import numpy\nK = numpy.array([N])\ndef f(): return K",
    "pattern": "import re\nK = re.compile('N')\ndef f(): return K",
    "proxy": "import types\nK = types.MappingProxyType({0: N})\ndef f(): return K",
    "view": "K = {0: N}.values()\ndef f(): return K",
    "ufunc": "import numpy\nf = numpy.frompyfunc(lambda x: x * N, 1, 1)",
    "cached": "import functools\n@functools.cache\ndef f(): return N",
    "jitted": "import numba\n@numba.njit\ndef f(): return N",
    "dispatch": "import functools\n@functools.singledispatch\ndef f(x): return 0\n"
    "f.register(int, lambda x: N)",
    "partial": "import functools as t\ndef g(k): return k\n"
    "f = t.update_wrapper(t.partial(g, N), g)",
    "metaclass": "class M(type):\n    k = N\nclass f(metaclass=M): pass",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass f:\n    k: int = N",
    "enumeration": "import enum\nclass f(enum.Enum):\n    A = N",
    "generator": "import numpy\nK = numpy.random.default_rng(N)\ndef f(): return K.random()",
    "distribution": "from scipy.stats import loguniform\nfrom copy import deepcopy\n"
    "K = deepcopy(loguniform(N, 9))\ndef f(): return K",
    "global_generators": "from random import gauss\nfrom numpy.random import normal\n"
    "from scipy.stats import norm\ndef f(): return gauss(N, 1) + normal() + norm.cdf(0)",
    "lock": "import logging, threading\nK = threading.Lock(), logging.getLogger('a')\n"
    "def f(): return K, N",
}
MODEL = """
class Model:
    def fit(self, x, y): return f
    def predict(self, x): return x
"""


@pytest.fixture(scope="module")
def digests(tmp_path_factory):
    """Each kind's digest: as written, again in another process and folder, and after an edit."""
    found = []
    for number, remark in (("1", ""), ("1", "# A remark.\nunused = 5\n"), ("2", "")):
        folder = tmp_path_factory.mktemp("code")
        for kind, text in REACHABLE.items():
            (folder / f"with_{kind}.py").write_text(remark + text.replace("N", number) + MODEL)
        steps = [Step("learner", f"with_{kind}:Model", {}, "") for kind in REACHABLE]
        with Workers() as workers:
            found.append(workers.call(pack, steps, (str(folder),), True))
    return dict(zip(REACHABLE, zip(*found, strict=True), strict=True))


@pytest.mark.parametrize("kind", REACHABLE)
def test_a_digest_repeats_until_reachable_code_is_edited(digests, kind):
    first, again, edited = (code.digest for code in digests[kind])
    assert first == again != edited
