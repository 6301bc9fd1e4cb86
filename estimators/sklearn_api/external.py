"""Outside estimators, such as scikit-learn's, behind our contract: a plain loop over the folds."""

import random
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone

from ..folds import Floats, Folds, Ints, end_to_end
from ..preprocessors.tables import with_derived
from ..spec import EstimatorError, Learner, Preprocessor, Settings
from .inputs import Inputs, parameters

MOST_VALUES = 100_000_000  # in a sparse result that is to be spelt out
Reset = Callable[[], None]  # undoes what a fit has left outside the estimator, such as in its class


def outside_learner(
    prototype: Any,
    reset: Reset,
    inputs: Inputs,
    seed: int,
    searched: list[Settings] | None = None,
) -> Learner:
    """`searched` gains, for each fit, what a search inside the estimator chose."""
    fresh = _factory(prototype, reset, seed)

    def predict(folds: Folds, settings: Sequence[Settings], _: int) -> Floats:
        predicted = np.empty(len(folds.test))
        for fold in range(folds.size):
            (x, test), y = inputs.split(folds, fold), folds.y[folds.train_rows(fold)]
            with _naming_the_fold(folds.test_rows(fold)), fresh() as model:
                model.fit(x, y)
                values = np.asarray(model.predict(test), dtype=np.float64)
                if values.shape not in ((count := _rows(test),), (count, 1)):
                    raise EstimatorError(
                        f"predict returned the shape {values.shape} for {count} projects"
                    )
            predicted[folds.test_slice(fold)] = values.ravel()
            if searched is not None:
                searched.append(_best_parameters(model))
        return np.tile(predicted, (len(settings), 1))

    return Learner(
        summary="", revision=0, predict=predict, is_random=lambda _: True, takes_raw=inputs.is_frame
    )


def outside_preprocessor(prototype: Any, reset: Reset, inputs: Inputs, seed: int) -> Preprocessor:
    fresh = _factory(prototype, reset, seed)

    def transform(folds: Folds, settings: Settings) -> Folds:
        parts, kept = [], []
        for fold in range(folds.size):
            (x, test), y = inputs.split(folds, fold), folds.y[folds.train_rows(fold)]
            with _naming_the_fold(folds.test_rows(fold)), fresh() as model:
                train, test, places = _preprocessed(model, x, y, test)
            parts.append((train, test))
            kept.append(folds.train_rows(fold)[places])
        train_rows, train_start = end_to_end(kept)
        thinned = folds._replace(train=train_rows, train_start=train_start)
        if not hasattr(prototype, "transform"):
            return thinned
        width = np.array([train.shape[1] for train, _ in parts], dtype=np.int64)
        x = np.zeros((folds.size, len(folds.y), width.max()))
        for fold, (train, test) in enumerate(parts):
            x[fold, folds.train_rows(fold), : width[fold]] = train
            x[fold, folds.test_rows(fold), : width[fold]] = test
        return with_derived(thinned, x, width)

    return Preprocessor(summary="", revision=0, transform=transform)


def _preprocessed(model: Any, x: Any, y: Floats, test: Any) -> tuple[Floats, Floats, Ints]:
    """The new training and test features, and the places of the training rows that stay."""
    transform = getattr(model, "transform", np.asarray)
    places = np.arange(len(y))
    if drops_rows(model):
        sample, efforts = model.fit_resample(x.copy(), y.copy())
        train = _table(transform(x.copy()), len(y))
        places = _places(_table(sample, len(efforts)), np.ravel(efforts), [train, x], y)
    elif hasattr(model, "fit_transform"):
        train = _table(model.fit_transform(x, y), len(y))
    else:
        model.fit(x, y)
        train = _table(transform(x), len(y))
    return train, _table(transform(test), _rows(test)), places


def _places(sample: Floats, efforts: Floats, tables: Sequence[Floats], y: Floats) -> Ints:
    """Where the rows of a sample stand in the first of the tables that has them all."""
    if not len(sample):
        raise EstimatorError("fit_resample kept no training project")
    for table in tables:
        unused = defaultdict(list)
        for place, key in reversed(list(enumerate(_row_keys(table, y)))):
            unused[key].append(place)
        places = [unused[key].pop() for key in _row_keys(sample, efforts) if unused[key]]
        if len(places) == len(sample):
            return np.sort(places)
    raise EstimatorError(
        "fit_resample returned rows that are repeated, new or changed, but a preprocessor may only "
        "drop training projects. Resample inside your learner's fit instead"
    )


def _row_keys(x: Floats, y: Floats) -> list[bytes]:
    # In single precision, since a transform's last bits may depend on the rows beside a row.
    return [row.tobytes() for row in np.column_stack([x, y]).astype(np.float32)]


def drops_rows(estimator: Any) -> bool:
    return hasattr(estimator, "fit_resample")


def ignored_sampler(estimator: Any) -> str | None:
    """The name of a step with `fit_resample` in a scikit-learn pipeline, which never calls it."""
    for part in (estimator, *parameters(estimator).values()):
        if getattr(getattr(part, "fit", None), "__module__", "").startswith("sklearn."):
            for name, step in parameters(part).items():
                if "__" not in name and drops_rows(step):
                    return type(step).__name__
    return None


@contextmanager
def _naming_the_fold(test: Ints) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        error.add_note(f"in the fold that holds out project {test[0] + 1}")
        raise


def with_parameters(prototype: Any, settings: Settings) -> Any:
    estimator: Any = clone(prototype, safe=False)
    if settings and not hasattr(estimator, "set_params"):
        raise EstimatorError("a search needs set_params: derive it from sklearn's BaseEstimator")
    return estimator.set_params(**settings) if settings else estimator


def _best_parameters(model: Any) -> dict[str, Any]:
    """Those of a search object, even inside a pipeline or a TransformedTargetRegressor."""
    parts = [*getattr(model, "named_steps", {}).values(), getattr(model, "regressor_", None)]
    inner = [_best_parameters(part) for part in parts if part is not None]
    return dict(ChainMap(dict(getattr(model, "best_params_", {})), *inner))


def _factory(prototype: Any, reset: Reset, seed: int) -> Callable[[], AbstractContextManager[Any]]:
    """Makes unfitted copies whose every source of randomness starts anew. None leaves a trace."""
    seeded: Any = clone(prototype, safe=False)
    unset = [
        name
        for name, value in parameters(seeded).items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    if unset:
        seeded.set_params(**dict.fromkeys(unset, seed))
    elif getattr(seeded, "random_state", 0) is None:
        seeded.random_state = seed

    @contextmanager
    def fresh() -> Iterator[Any]:
        np.random.seed(seed)
        random.seed(seed)
        try:
            yield clone(seeded, safe=False)
        finally:
            reset()

    return fresh


def _rows(x: Any) -> int:
    return len(x) if isinstance(x, list) else x.shape[0]


def _table(values: Any, rows: int) -> Floats:
    if hasattr(values, "toarray") and rows * values.shape[1] > MOST_VALUES:
        raise EstimatorError(
            f"transform returned {values.shape[1]:,} sparse columns, too many to spell out for the "
            "next step. Put both steps in one scikit-learn Pipeline, and make that the learner"
        )
    table = np.asarray(values.toarray() if hasattr(values, "toarray") else values, np.float64)
    if table.ndim != 2 or len(table) != rows:
        raise EstimatorError(f"transform returned the shape {table.shape} for {rows} projects")
    if not np.isfinite(table).all():
        raise EstimatorError("transform returned NaN or infinity")
    return table
