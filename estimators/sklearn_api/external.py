"""Outside estimators, such as scikit-learn's, behind our contract: a plain loop over the folds."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone

from ..folds import Floats, Folds, Ints
from ..preprocessors.tables import with_derived
from ..spec import EstimatorError, Learner, Preprocessor, Settings

# Each feature's name and, for a category, its words.
Columns = Sequence[tuple[str, Sequence[str]]]
# Each generator is held beside its state, so that its id stays its own.
_FIRST_STATES: dict[int, tuple[Any, Any]] = {}


def outside_learner(
    prototype: Any, generators: Sequence[Any], columns: Columns, seed: int
) -> Learner:
    by_name = _picks_columns_by_name(prototype)
    fresh = _factory(prototype, generators, seed)

    def predict(folds: Folds, settings: Sequence[Settings], _: int) -> Floats:
        predicted = np.empty(len(folds.test))
        for fold, (x, y, test) in enumerate(folds.each()):
            if by_name:
                x, test = (_frame(part, folds, fold, columns) for part in (x, test))
            with _naming_the_fold(folds.test_rows(fold)):
                model = fresh()
                model.fit(x, y)
                values = np.asarray(model.predict(test), dtype=np.float64)
                if values.shape not in ((len(test),), (len(test), 1)):
                    raise EstimatorError(
                        f"predict returned the shape {values.shape} for {len(test)} projects"
                    )
            predicted[folds.test_slice(fold)] = values.ravel()
        return np.tile(predicted, (len(settings), 1))

    return Learner(
        summary="", revision=0, predict=predict, is_random=lambda _: True, takes_raw=by_name
    )


def outside_preprocessor(prototype: Any, generators: Sequence[Any], seed: int) -> Preprocessor:
    fresh = _factory(prototype, generators, seed)

    def transform(folds: Folds, settings: Settings) -> Folds:
        parts = []
        for fold, (x, y, test) in enumerate(folds.each()):
            with _naming_the_fold(folds.test_rows(fold)):
                model = fresh()
                if hasattr(model, "fit_transform"):
                    trained = model.fit_transform(x, y)
                else:
                    model.fit(x, y)
                    trained = model.transform(x)
                parts.append((_table(trained, len(x)), _table(model.transform(test), len(test))))
        width = np.array([train.shape[1] for train, _ in parts], dtype=np.int64)
        x = np.zeros((folds.size, len(folds.y), width.max()))
        for fold, (train, test) in enumerate(parts):
            x[fold, folds.train_rows(fold), : width[fold]] = train
            x[fold, folds.test_rows(fold), : width[fold]] = test
        return with_derived(folds, x, width)

    return Preprocessor(summary="", revision=0, transform=transform)


@contextmanager
def _naming_the_fold(test: Ints) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        error.add_note(f"in the fold that holds out project {test[0] + 1}")
        raise


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _factory(prototype: Any, generators: Sequence[Any], seed: int) -> Callable[[], Any]:
    """Makes unfitted copies whose every source of randomness starts anew.

    `generators` are those that the user's code keeps for itself, such as in a module.
    """
    for generator in generators:
        _FIRST_STATES.setdefault(id(generator), (generator, generator.__getstate__()))
    seeded: Any = clone(prototype, safe=False)
    unset = [
        name
        for name, value in _parameters(seeded).items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    if unset:
        seeded.set_params(**dict.fromkeys(unset, seed))
    elif getattr(seeded, "random_state", 0) is None:
        seeded.random_state = seed

    def fresh() -> Any:
        np.random.seed(seed)
        random.seed(seed)
        for generator in generators:
            generator.__setstate__(_FIRST_STATES[id(generator)][1])
        return clone(seeded, safe=False)

    return fresh


def _table(values: Any, rows: int) -> Floats:
    table = np.asarray(values.toarray() if hasattr(values, "toarray") else values, np.float64)
    if table.ndim != 2 or len(table) != rows:
        raise EstimatorError(f"transform returned the shape {table.shape} for {rows} projects")
    if not np.isfinite(table).all():
        raise EstimatorError("transform returned NaN or infinity")
    return table


def _picks_columns_by_name(estimator: Any) -> bool:
    """Whether it holds a ColumnTransformer that needs a data frame to find its columns."""
    for part in (estimator, *_parameters(estimator).values()):
        for *_, chosen in getattr(part, "transformers", ()):
            if callable(chosen) or np.asarray(chosen).dtype.kind == "U":
                return True
    return False


def _frame(x: Floats, folds: Folds, fold: int, columns: Columns) -> Any:
    import pandas as pd

    sources = folds.source[folds.table[fold], : x.shape[1]]
    if sources.tolist() != list(range(len(columns))):
        raise EstimatorError(
            "it picks columns by name, so no preprocessor may rearrange them first"
        )
    return pd.DataFrame(
        {
            name: pd.Series(values).map(dict(enumerate(levels))) if levels else values
            for (name, levels), values in zip(columns, x.T, strict=True)
        }
    )
