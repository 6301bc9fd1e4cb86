"""Users' estimators: constructing one from a study's `use`, and packing it for the workers."""

import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import cloudpickle

from ...estimators.sklearn_api.inputs import Needs
from ...messages import suggestion
from ..study.errors import RunError, StudyError
from ..study.steps import PYTHON_OBJECT, Role, Step
from .digest import CodeDigest, package_version
from .finder import FINDER, Sources, is_users
from .fitted import learned_attribute
from .state import snapshot


@dataclass(frozen=True)
class Code:
    """An outside estimator, ready to run in any worker."""

    digest: str
    pickled: bytes  # for the trip to a worker only; never stored
    packages: dict[str, str]
    is_random: bool
    needs: Needs
    folders: tuple[str, ...]
    sources: Sources  # the user's modules that had been imported; none for a Python object
    file_names: set[str]
    imports_by_name: bool

    def covers(self, module: str) -> bool:
        """Whether the digest has all that the estimator can use of one of the user's modules."""
        return module in self.sources and not self.imports_by_name

    def load(self) -> tuple[Any, Callable[[], None]]:
        """The estimator, and a function that undoes what a fit has left in the user's code."""
        FINDER.install(self.folders, self.sources)
        for package, version in self.packages.items():
            found = package_version(package) if find_spec(package) else "none"
            if found != version:
                raise RunError(f"A worker has {package} {found}, but this machine has {version}.")
        estimator = pickle.loads(self.pickled)
        return estimator, snapshot(CodeDigest(estimator).mutables)


def pack(steps: Sequence[Step], folders: tuple[str, ...], by_path: bool) -> list[Code | str]:
    """Each step's code, or the reason that it cannot be had.

    With `by_path` this runs in a fresh worker, where a file's present text is what gets imported.
    Otherwise the steps hold Python objects, which are packed as they are in memory.
    """
    if by_path:
        FINDER.install(folders, {})
    packed: list[Code | str] = []
    for step in steps:
        try:
            use = step.use if step.prototype is None else step.prototype
            estimator = _constructed(use, step.settings, step.role)
            packed.append(_packed(estimator, folders, by_path))
        except StudyError as error:
            packed.append(str(error))
        except (Exception, SystemExit) as error:
            packed.append(f'cannot set up "{step.use}": {_located(error)}')
    return packed


def _packed(estimator: Any, folders: tuple[str, ...], by_path: bool) -> Code:
    reach = CodeDigest(estimator)
    for reached in reach.estimators:
        if name := learned_attribute(reached):
            raise StudyError(
                f"holds a {type(reached).__name__} that seems to be fitted already (see its "
                f"{name}), perhaps on the projects that it would be tested on. Give the class, or "
                "an object as its constructor made it. Load a model of other projects inside fit."
            )
    homes = [sys.modules[name] for name in reach.homes - {"__main__"} if name in sys.modules]
    by_value = [] if by_path else homes
    for module in by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        pickled = cloudpickle.dumps(estimator)
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)
    # Release 0.1.0 ignored fit_resample. It also neither watched the files of a user's code nor
    # undid what a fit left in it. So what it stored for such steps must not be reused.
    digest = reach.digest + "+resampled" * hasattr(estimator, "fit_resample")
    digest += "+watched" * bool(reach.homes)
    return Code(
        digest,
        pickled,
        reach.packages,
        reach.is_random,
        Needs.of(estimator, is_users=bool(reach.homes)),
        folders,
        dict(FINDER.sources) if by_path else {},
        reach.file_names,
        reach.imports_by_name,
    )


def _located(error: BaseException) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
    own = [frame for frame in frames if is_users("", frame.filename)]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if len(own) > 1 else ""
    return f"{type(error).__name__}: {error}{place}"


def _constructed(use: Any, settings: dict[str, Any], role: Role | None) -> Any:
    from sklearn.base import BaseEstimator, clone, is_regressor

    from ...estimators.sklearn_api.external import drops_rows, ignored_sampler

    found = _imported(use) if isinstance(use, str) else use
    needs = {"learner": ["fit", "predict"], "preprocessor": ["fit", "transform"], None: ["fit"]}[
        role
    ]
    # Checked before anything is called: `use` is not a way to run an arbitrary function.
    if role != "learner" and drops_rows(found):
        needs = []
    if isinstance(found, BaseEstimator) and role == "learner" and is_regressor(found):
        needs = ["fit"]  # some, such as StackingRegressor, hide `predict` until they are fitted
    if not all(hasattr(found, name) for name in needs):
        raise StudyError(
            f'uses "{use}", which is not a {role or "scikit-learn estimator"}: it must be a class '
            f"or an object with {' and '.join(needs)}."
        )
    values = {name: _argument(settings[name]) for name in sorted(settings)}
    if isinstance(found, type):
        direct = {name: value for name, value in values.items() if "__" not in name}
        estimator: Any = found(**direct)
        values = {name: value for name, value in values.items() if name not in direct}
    else:
        estimator = clone(found, safe=False)  # drops whatever it has learned
    if values:
        estimator.set_params(**values)
    if sampler := ignored_sampler(estimator):
        raise StudyError(
            f"has {sampler} inside a scikit-learn pipeline, which cannot drop training rows and "
            "would ignore its fit_resample. List it among the method's preprocessors instead."
        )
    return estimator


def _argument(value: Any) -> Any:
    """A parameter's value, in which a table with `use` stands for another estimator."""
    if isinstance(value, list):
        items = [_argument(item) for item in value]
        named = len(items) > 1 and isinstance(items[0], str) and hasattr(items[1], "fit")
        return tuple(items) if named else items  # a pipeline's ("name", estimator)
    if isinstance(value, str) and value.startswith(PYTHON_OBJECT):
        return _imported(value)
    if isinstance(value, dict) and "use" in value:
        return _constructed(value["use"], {k: v for k, v in value.items() if k != "use"}, None)
    return value


def _imported(use: str) -> Any:
    name, _, attribute = use.partition(":")
    if use.startswith(PYTHON_OBJECT):
        raise StudyError(
            f"uses {attribute}, which was given as a Python object, and the database holds no "
            "code. In Python, call rerun(study=...) with the study that holds it."
        )
    name = name.removesuffix(".py").replace("/", ".")
    parts = name.split(".")
    if not all(part.isidentifier() and part != "__main__" for part in [*parts, attribute]):
        raise StudyError(f'uses "{use}", which is not of the form "module:Class".')
    spec = find_spec(parts[0])
    if spec is None:
        raise StudyError(
            f'needs the module "{parts[0]}", which is not at hand. '
            f"Put {parts[0]}.py beside the study file, or install its package."
        )
    if parts[0] in sys.stdlib_module_names and not is_users(parts[0], spec.origin):
        raise StudyError(f'uses "{use}", which is not an estimator but a part of Python.')
    module = import_module(name)
    if not hasattr(module, attribute):
        known = [key for key, value in vars(module).items() if hasattr(value, "fit")]
        raise StudyError(
            f'uses "{use}", but {name} has no {attribute}. {suggestion(attribute, known)}'
        )
    return getattr(module, attribute)
