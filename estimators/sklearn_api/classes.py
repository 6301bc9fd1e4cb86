"""A scikit-learn class for each estimator, built from its spec: the one-fold case of its code."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from traceback import walk_stack
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ...messages import suggestion
from ..encode import encode
from ..folds import Floats, Folds
from ..registry import learner, preprocessor
from ..spec import ColumnError, EstimatorError, Learner, Parameter, Preprocessor
from .class_names import REGISTRIES, Role, class_name, classes

SEED = Parameter(int, 1, "The study's seed; unused unless the learner is random.", 0, 2**32 - 1)
# What scikit-learn's tags say and a spec does not.
NO_NEGATIVE_FEATURES = {"Log", "Log1p", "BambooRows"}
POSITIVE_EFFORTS = {"LogLog", "LP4EE", "Recommended"}
TOO_SIMPLE_TO_SCORE_WELL = {"ZeroR", "Median", "Stump", "LP4EE", "TfidfSVM"}


class _Base(BaseEstimator):
    _title: ClassVar[str]
    _spec: ClassVar[Any]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.positive_only = self._title in NO_NEGATIVE_FEATURES
        tags.target_tags.required = isinstance(self, _Regressor | _Filter)
        tags.target_tags.positive_only = self._title in POSITIVE_EFFORTS
        return tags

    def _keep(self, X: ArrayLike, y: ArrayLike | None) -> None:
        """Check the parameters and the training set, and keep a copy of both."""
        settings = {
            name: self._checked(name, parameter, getattr(self, name))
            for name, parameter in self._spec.parameters.items()
        }
        if self.__sklearn_tags__().target_tags.required:
            x, efforts = self._validate(X, y=y, y_numeric=True)
            efforts = np.array(efforts, dtype=np.float64)
        else:
            x = self._validate(X)
            efforts = np.ones(len(x))
        if self._title in POSITIVE_EFFORTS and efforts.min() <= 0:
            raise EstimatorError(f"{self._title} needs efforts above 0; y holds {efforts.min():g}.")
        self.settings_, self.X_, self.y_ = settings, x.copy(), efforts

    def _checked(self, name: str, parameter: Parameter, value: Any) -> Any:
        try:
            return parameter.checked(name, value.item() if isinstance(value, np.generic) else value)
        except EstimatorError as error:
            raise EstimatorError(f"{self._title} {error}") from None

    def _validate(self, X: Any, **options: Any) -> Any:
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **options)

    def _fold(self, X: ArrayLike) -> Folds:
        """The training set as one fold, whose test rows are `X`."""
        check_is_fitted(self)
        train, new = np.arange(len(self.y_)), self._validate(X, reset=False)
        unknown = np.full(len(new), self.y_[0])
        test = len(train) + np.arange(len(new))
        return Folds.of(np.vstack([self.X_, new]), np.append(self.y_, unknown), [train], [test])

    @contextmanager
    def _naming_columns(self) -> Iterator[None]:
        try:
            yield
        except ColumnError as error:
            fault = "Negative values in" if self._title in NO_NEGATIVE_FEATURES else "Unusable"
            where = error.named(list(getattr(self, "feature_names_in_", ())))
            raise EstimatorError(f"{fault} data passed to {self._title}: {where}") from None


class _Regressor(RegressorMixin, _Base):
    random_state: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        assert tags.regressor_tags
        tags.regressor_tags.poor_score = self._title in TOO_SIMPLE_TO_SCORE_WELL
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check and keep `X[projects, features]` and their efforts; `predict` does the work."""
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        seed = self._checked("random_state", SEED, seed)
        self._keep(X, y)
        self.seed_ = seed
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The estimated effort of each row. Every call trains anew, so pass all rows at once."""
        fold = self._fold(X)
        with self._naming_columns():
            fold = fold if self._spec.takes_raw else encode(fold)
            return self._spec.predict(fold, [self.settings_], self.seed_)[0]


class _Fitted(_Base):
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit on `X[projects, features]`. Only filters read the efforts `y`."""
        self._keep(X, y)
        rows = [np.arange(len(self.y_))]
        fold = self._transformed(Folds.of(self.X_, self.y_, rows, rows))
        self.sources_ = fold.source[0, : fold.width[0]]
        return self

    def _transformed(self, fold: Folds) -> Folds:
        with self._naming_columns():
            return self._spec.transform(encode(fold), self.settings_)


class _Transformer(TransformerMixin, _Fitted):
    def transform(self, X: ArrayLike) -> Floats:
        """The new features of each row, with missing values filled from the training rows."""
        fold = self._transformed(self._fold(X))
        return fold.features(0)[fold.test]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The input's names where each column comes from one feature, and else numbered ones."""
        check_is_fitted(self)
        mixin: Any = ClassNamePrefixFeaturesOutMixin
        if (self.sources_ < 0).any():
            return mixin.get_feature_names_out(self, input_features)
        mixin = OneToOneFeatureMixin
        return mixin.get_feature_names_out(self, input_features)[self.sources_]

    @property
    def _n_features_out(self) -> int:
        return len(self.sources_)


class _Sampler(_Transformer):
    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The transformed training rows that stay, and their efforts: train a learner on them."""
        x, efforts = self.fit(X)._validate(X, y=y, y_numeric=True)
        rows = [np.arange(len(x))]
        fold = self._transformed(Folds.of(x, efforts, rows, rows))
        return fold.features(0)[fold.train], fold.y[fold.train]

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None, **options: Any) -> Floats:
        """Every row, transformed. Refused to a Pipeline, which would train on all of them."""
        if any(frame.f_code.co_name == "_fit_transform_one" for frame, _ in walk_stack(None)):
            raise EstimatorError(
                f"{self._title} drops training rows, which a scikit-learn Pipeline cannot do. "
                "Call its fit_resample, or list it among a study's preprocessors."
            )
        return self.fit(X, y).transform(X)


class _Filter(SelectorMixin, _Fitted):
    def _get_support_mask(self) -> Any:
        check_is_fitted(self)
        return np.isin(np.arange(self.X_.shape[1]), self.sources_)


@cache
def class_named(title: str) -> type:
    role, name = classes()[title]
    spec = learner(name) if role == "learner" else preprocessor(name)
    parameters = dict(spec.parameters)
    if isinstance(spec, Learner):
        base, parameters["random_state"] = _Regressor, SEED
    else:
        base = _Filter if spec.is_filter else _Sampler if title == "BambooRows" else _Transformer
    members = {"__init__": _constructor(title, parameters), "_title": title, "_spec": spec}
    # Pickle finds the class again through the package's lazy attribute.
    about = {"__module__": "effortdb.estimators", "__doc__": _docstring(title, spec, parameters)}
    return type(title, (base,), members | about)


def _constructor(title: str, parameters: dict[str, Parameter]) -> Any:
    def __init__(self: Any, **given: Any) -> None:
        if unknown := sorted(given.keys() - parameters.keys()):
            hint = suggestion(unknown[0], parameters)
            raise TypeError(f'{title} has no parameter "{unknown[0]}". {hint}')
        for name, parameter in parameters.items():
            setattr(self, name, given.get(name, parameter.default))

    argument = inspect.Parameter
    keywords = [
        argument(name, argument.KEYWORD_ONLY, default=parameter.default)
        for name, parameter in parameters.items()
    ]
    signature = inspect.Signature([argument("self", argument.POSITIONAL_OR_KEYWORD), *keywords])
    __init__.__dict__["__signature__"], __init__.__qualname__ = signature, f"{title}.__init__"
    return __init__


def _docstring(title: str, spec: Learner | Preprocessor, parameters: dict[str, Parameter]) -> str:
    lines = [spec.summary, "", "A missing value (NaN) is handled as in a study."]
    if title == "BambooRows":
        lines += ["Only `fit_resample` drops rows; `transform` takes logs. A Pipeline is refused."]
    lines += ["", "Parameters", "----------"] if parameters else []
    for name, parameter in parameters.items():
        lines += [f"{name} : {parameter.kind.__name__}, default={parameter.default}"]
        lines += [f"    {parameter.summary}"]
    lines += ["", "Attributes", "----------", "X_, y_ : ndarray", "    The training set."]
    if isinstance(spec, Preprocessor):
        lines += ["sources_ : ndarray", "    The feature behind each output; -1 for a mixture."]
    use = "predict" if isinstance(spec, Learner) else "transform"
    return "\n".join(
        [
            *lines,
            *("", "Examples", "--------", f">>> from effortdb.estimators import {title}"),
            f">>> model = {title}().fit([[10, 1], [20, 3], [40, 2]], [120, 250, 610])",
            f">>> len(model.{use}([[30, 2], [15, 1]]))",
            "2",
        ]
    )


def make_learner(name: str, **parameters: Any) -> Any:
    """The scikit-learn regressor for a study's learner, such as `make_learner("knn", k=3)`."""
    return _make("learner", name, parameters)


def make_preprocessor(name: str, **parameters: Any) -> Any:
    """The scikit-learn transformer for a study's preprocessor or filter, such as "freq5bin"."""
    return _make("preprocessor", name, parameters)


def _make(role: Role, name: str, parameters: dict[str, Any]) -> Any:
    registry = REGISTRIES[role]
    if name not in registry:
        raise EstimatorError(f'There is no {role} "{name}". {suggestion(str(name), registry)}')
    return class_named(class_name(role, name))(**registry[name][1] | parameters)
