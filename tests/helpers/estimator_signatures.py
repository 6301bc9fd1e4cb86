"""The stub that shows editors the scikit-learn classes, which are built at run time. Write it with:

python tests/helpers/estimator_signatures.py
"""

import inspect
import json
import textwrap
from pathlib import Path

from effortdb import estimators
from effortdb.estimators.sklearn_api.class_names import classes

FILE = Path(__file__).parents[2] / "estimators" / "sklearn_api" / "signatures.pyi"
HEAD = """# For editors. Written by tests/helpers/estimator_signatures.py from the registry.
# fmt: off
# ruff: noqa: E501
from typing import Literal

from numpy.random import RandomState

from .classes import _Filter, _Regressor, _Sampler, _Transformer
from .classes import make_learner as make_learner
from .classes import make_preprocessor as make_preprocessor
"""


def argument(kind, name, default):
    if name == "random_state":
        annotation = "int | RandomState | None"
    elif (parameter := kind._spec.parameters[name]).choices:
        annotation = f"Literal{json.dumps([*parameter.choices, *parameter.aliases])}"
    else:
        annotation = parameter.kind.__name__ + " | None" * (default is None)
    return f"{name}: {annotation} = {json.dumps(default) if isinstance(default, str) else default}"


def stub(title):
    kind = getattr(estimators, title)
    given = inspect.signature(kind).parameters.values()
    arguments = ", ".join(
        ["self", *["*"] * bool(given), *(argument(kind, p.name, p.default) for p in given)]
    )
    notes = "".join(f"\n{name}: {one.summary}" for name, one in kind._spec.parameters.items())
    about = f"{kind._spec.summary}\n{notes}\n" if notes else kind._spec.summary
    body = f'"""{about}"""\ndef __init__({arguments}) -> None: ...'
    return f"\nclass {title}({kind.__base__.__name__}):\n{textwrap.indent(body, '    ')}\n"


def current():
    return HEAD + "".join(map(stub, sorted(classes())))


if __name__ == "__main__":
    FILE.write_text(current(), encoding="utf-8")
