"""What an outside estimator is given: an array, a sparse matrix, a data frame or plain strings."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..context import NO_CONTEXT, Context
from ..folds import Folds, Ints
from ..spec import EstimatorError


class Needs(NamedTuple):
    """What an estimator's parts and scikit-learn tags show of the input that it expects."""

    picks_by_name: bool = False  # it holds a ColumnTransformer that needs a data frame
    names: frozenset[str] = frozenset()  # the columns that it names
    takes_strings: bool = False  # some part does, as a vectoriser would
    takes_documents: bool = False  # its first step wants one string for each project
    takes_sparse: bool = False
    is_users: bool = False  # it runs the user's own code, which may expect anything

    @classmethod
    def of(cls, estimator: Any, is_users: bool) -> "Needs":
        parts = [estimator, *parameters(estimator).values()]
        picks = [step[-1] for part in parts for step in getattr(part, "transformers", ())]
        named = [np.ravel(pick) for pick in picks if np.asarray(pick).dtype.kind == "U"]
        first = _first_step(estimator)
        return cls(
            picks_by_name=bool(named) or any(map(callable, picks)),
            names=frozenset(str(name) for names in named for name in names),
            takes_strings=any(_tag(part, "string") for part in parts),
            takes_documents=_tag(first, "string") and not _tag(first, "two_d_array"),
            takes_sparse=_tag(estimator, "sparse"),
            is_users=is_users,
        )

    def texts(self, columns: Iterable[str], has_numbers: bool) -> list[str]:
        """Which of a dataset's text columns it gets as they were written."""
        named = [column for column in columns if column in self.names]
        return named or [*columns] * (self.takes_strings or (self.is_users and not has_numbers))


class Inputs(NamedTuple):
    """How to present one dataset to one estimator."""

    needs: Needs
    features: Sequence[tuple[str, Sequence[str]]]  # each one's name and, for a category, its words
    texts: Sequence[str] = ()  # the columns of `context` that it gets
    context: Context = NO_CONTEXT
    # Sparse columns to add, for some rows, as fitted on the training rows that come first.
    words: Callable[[Ints, Ints], Any] | None = None

    @property
    def is_frame(self) -> bool:
        return self.needs.picks_by_name or bool(self.texts)

    def split(self, folds: Folds, fold: int) -> tuple[Any, Any]:
        """A fold's training and test input."""
        train = folds.train_rows(fold)
        rows = np.append(train, folds.test_rows(fold))
        x = folds.features(fold)[rows]
        if self.texts and self.needs.takes_documents:
            x = [self.context.all_text.strings[row] for row in rows.tolist()]
        elif self.is_frame:
            frame = self._frame(x, folds.source[folds.table[fold], : x.shape[1]], rows)
            return frame[: len(train)].copy(), frame[len(train) :].reset_index(drop=True)
        elif self.words:
            from scipy.sparse import csr_array, hstack

            x = csr_array(hstack([csr_array(x), self.words(train, rows)], format="csr"))
        elif not x.shape[1]:
            x = np.zeros((len(rows), 1))  # scikit-learn refuses a table without columns
        return x[: len(train)], x[len(train) :]

    def _frame(self, x: np.ndarray, sources: Ints, rows: Ints) -> Any:
        import pandas as pd

        if sources.tolist() != list(range(len(self.features))):
            raise EstimatorError(
                "it picks columns by name, so no preprocessor may rearrange them first"
            )
        numbers = {
            name: pd.Series(values).map(dict(enumerate(levels))) if levels else values
            for (name, levels), values in zip(self.features, x.T, strict=True)
        }
        texts = {
            name: [self.context.texts[name].strings[i] for i in rows.tolist()]
            for name in self.texts
        }
        return pd.DataFrame(numbers | texts)


def parameters(estimator: Any) -> dict[str, Any]:
    has_them = hasattr(estimator, "get_params") and not isinstance(estimator, type)
    return estimator.get_params() if has_them else {}


def _first_step(estimator: Any) -> Any:
    """The part that meets the input, inside pipelines, unions, searches and target transforms."""
    own = parameters(estimator)
    steps = own.get("steps") or own.get("transformer_list")
    inner = steps[0][1] if isinstance(steps, list) else own.get("estimator", own.get("regressor"))
    return estimator if inner is None else _first_step(inner)


def _tag(part: Any, name: str) -> bool:
    with suppress(AttributeError, TypeError):  # not derived from scikit-learn's classes
        return getattr(part.__sklearn_tags__().input_tags, name)
    return False
