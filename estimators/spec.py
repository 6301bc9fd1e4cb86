"""What a learner or preprocessor declares about itself."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, cast

import numpy as np

from ..messages import suggestion
from .folds import Floats, Folds

Settings = Mapping[str, Any]
Predict = Callable[..., Floats]  # see `Learner`
Part = Literal["texts", "time", "expert"]  # of a `Context`


class EstimatorError(ValueError):
    """An estimator cannot be set up as asked, or cannot work on the data that it was given."""


class ColumnError(EstimatorError):
    """One column is at fault. Estimators know its position; the caller may know its name."""

    def __init__(self, source: int, problem: str) -> None:
        super().__init__(source, problem)
        self.source, self.problem = source, problem

    def __str__(self) -> str:
        return self.named(())

    def named(self, names: Sequence[str]) -> str:
        if self.source < 0:
            return f"a derived column {self.problem}"
        column = f'"{names[self.source]}"' if names else self.source
        return f"column {column} {self.problem}"


@dataclass(frozen=True)
class Parameter:
    """One setting. A default of None means that the estimator works it out from the data."""

    kind: type[bool] | type[int] | type[float] | type[str]
    default: bool | float | str | None
    summary: str
    low: float = -math.inf
    high: float = math.inf
    exclusive: bool = False  # whether `low` itself is ruled out
    choices: tuple[str, ...] = ()  # the words that it may be; without them, any text
    aliases: Mapping[str, str] = field(default_factory=dict)  # other libraries' words for them

    def checked(self, name: str, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        value = self.aliases.get(value, value) if isinstance(value, str) else value
        if wanted := self._unmet(value):
            raise EstimatorError(f"has {name} = {value!r}; {name} must be {wanted}.")
        return cast(Any, self.kind)(value)

    def _unmet(self, value: Any) -> str | None:
        """What the value should be, if it is not."""
        if self.kind is bool:
            return None if isinstance(value, bool) else "true or false"
        if self.kind is str and not self.choices:
            return None if isinstance(value, str) and value else "text in quotes"
        if self.kind is str:
            return None if value in self.choices else f"one of {', '.join(self.choices)}"
        whole = self.kind is int
        fits = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        number = cast(float, value)
        if not (fits and abs(number) < 2**62):
            return "a whole number" if whole else "a finite number"
        if number < self.low or (self.exclusive and number == self.low):
            return f"above {self.low:g}" if self.exclusive else f"{self.low:g} or more"
        return f"{self.high:g} or less" if number > self.high else None


def _one_pass(rows: int, columns: int, settings: Settings) -> float:
    return 1e-8 * rows * (columns + 1)


@dataclass(frozen=True, kw_only=True)
class Estimator:
    summary: str
    # Part of every cell's fingerprint: raise it whenever results change, even in the last bit.
    revision: int
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    # Rough CPU seconds for one fold and one setting. It sizes work units and the progress bar.
    cost: Callable[[int, int, Settings], float] = _one_pass
    # The parts of a `Context` that it reads. If there are any, the context is its last argument.
    uses: tuple[Part, ...] = ()
    # What else a cell's fingerprint must hold, from the settings, all efforts, and those parts
    # that the dataset has. None adds nothing.
    depends_on: Callable[[Settings, Floats, Sequence[Part]], Any] = lambda *_: None

    def settings(self, given: Settings) -> dict[str, Any]:
        """Every parameter's checked value. An error's text reads on from the estimator's name."""
        if unknown := sorted(given.keys() - self.parameters.keys()):
            hint = suggestion(unknown[0], self.parameters) if self.parameters else "It takes none."
            raise EstimatorError(f'has no parameter "{unknown[0]}". {hint}')
        return {
            name: parameter.checked(name, given.get(name, parameter.default))
            for name, parameter in self.parameters.items()
        }


@dataclass(frozen=True, kw_only=True)
class Learner(Estimator):
    """`predict(folds, settings, seed)` returns one row per setting, in the order of `folds.test`.

    A prediction's bits never depend on which other folds, test rows or settings share the call.
    Every fold starts its random stream from `seed`, as Weka does.
    """

    predict: Predict
    # Whether the seed can change its estimates. If not, one fit serves every repeat of a fold.
    is_random: Callable[[Settings], bool] = lambda settings: False
    # Whether it wants category codes and NaN left in, when no preprocessor comes before it.
    takes_raw: bool = False
    needs_positive_effort: bool = False  # as one that takes its logarithm does


def without_settings(estimates: Callable[[Folds], Floats]) -> Predict:
    """The `predict` of a learner that has no parameters and is not random."""
    return lambda folds, settings, seed: np.tile(estimates(folds), (len(settings), 1))


@dataclass(frozen=True, kw_only=True)
class Preprocessor(Estimator):
    """`transform(folds, settings)` fits on each fold's training rows and returns new folds.

    It may change the tables and drop training rows, but never efforts or test rows.
    """

    transform: Callable[..., Folds]
    # Whether it selects features, so that `source` of its result is worth recording.
    is_filter: bool = False
    # Roughly how much wider it makes a table. It sizes the batches of folds.
    added_columns: Callable[[Settings], int] = lambda settings: 0
