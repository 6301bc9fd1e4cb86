"""The leak guard: finds the columns that give effort away, alone or with others."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..names import suggests
from ..spelling import quote
from .evidence import Floats, FormulaTest, median, rounding, spread
from .late_names import named_as_late
from .recomputed import recomputed
from .search import Terms, line, near_sums, sparse_sum, subset_sums

_WIDE = 120  # formulas of three or more columns are sought among this many

Curve = Callable[[Floats], Floats]
_CURVES: dict[str, tuple[Curve, Curve, Curve]] = {  # of the column, of effort, and back to effort
    "a linear function": (np.positive, np.positive, np.positive),
    "a logarithm": (np.positive, np.log, np.exp),
    "a shifted logarithm": (np.positive, np.log1p, np.expm1),
    "a power": (np.log, np.log, np.exp),
}


def find_leaks(
    names: Sequence[str], x: Floats, effort: Floats, target: str, plans: Collection[int] = ()
) -> dict[int, str]:
    """The columns of `x` that give `effort` away, each with the reason.

    Of a formula that also holds one of the `plans`, such as an estimate, another column goes.
    """
    with np.errstate(all="ignore"):
        guard = _Guard(names, x, plans)
        guard.search(effort, quote(target))
        guard.recompute(effort, quote(target))
    return guard.leaks


@dataclass(frozen=True)
class _Factor:
    """A column as it may enter a product."""

    column: int
    text: str
    values: Floats  # positive or NaN
    slack: Floats  # its rounding, as a share of each value
    is_plain: bool


class _Guard:
    def __init__(self, names: Sequence[str], x: Floats, plans: Collection[int]) -> None:
        self.names, self.x, self.plans = names, x, plans
        self.blanks_as_zero = np.nan_to_num(x)
        self.rounding = np.array([rounding(column) for column in x.T])
        self.varied = [i for i, v in enumerate(x.T) if np.count_nonzero(np.isfinite(v)) > 2]
        self.leaks: dict[int, str] = {}

    def remaining(self) -> list[int]:
        return [i for i in self.varied if i not in self.leaks]

    def search(self, effort: Floats, target: str, *, deeper: bool = True) -> None:
        test = FormulaTest(effort)
        partial: list[int] = []
        for i in self.remaining():
            share, what = self.alone(test, i)
            if share:
                self.leaks[i] = f"{what} of {target}" + (
                    f" in {share:.0%} of the rows" if share < 0.9 else ""
                )
                partial += [i] if share < 0.9 else []
        self.sums(test, target, partial)
        self.products(test, target, 2)
        for rate in self.likely_rates():
            self.rate_of_sum(test, target, rate)
        for i in partial[:3] if deeper else ():  # a second effort column has rates of its own
            self.search(_positive(self.x[:, i]), quote(self.names[i]), deeper=False)
        self.products(test, target, 3)

    def recompute(self, effort: Floats, target: str) -> None:
        pool = self.remaining()
        # A ratio that is mostly 1 is not rounded to whole numbers, so each value counts once.
        steps = np.array([rounding(np.unique(self.x[:, i])) for i in pool])
        # Where either of two columns gives the other, the one that follows effort more stays.
        for at, other, formula in list(recomputed(self.x[:, pool], effort, steps)):
            column, base = pool[at], pool[other]
            if base not in self.leaks:
                how = formula.format(effort=target, base=quote(self.names[base]))
                self.leaks.setdefault(column, f"it is {how}")

    def alone(self, test: FormulaTest, i: int) -> tuple[float, str]:
        values, effort, tried = self.x[:, i], test.target, len(self.varied)
        slack = [self.rounding[i] / np.abs(values)]
        if share := test.fits(values, slack, tried) or test.often_equals(values):
            return share, "a copy"
        if share := test.fits(values * median(effort / values), slack, tried, fitted=1):
            return share, "a multiple"
        for what, (own, forward, back) in _CURVES.items() if _keeps_order(values, effort) else ():
            intercept, slope = line(forward(effort), own(values))
            value, shifted = (
                back((own(values + step) - intercept) / slope) for step in (0, self.rounding[i])
            )
            looseness = 1 if own is forward else 2.5  # no expert gives an estimate as a logarithm
            if share := test.fits(value, [np.abs(shifted / value - 1)], tried, 2, looseness):
                return share, what
        return 0.0, ""

    def sums(self, test: FormulaTest, target: str, also: Sequence[int] = ()) -> None:
        """Of a sum every addend goes, and so do the addends' own addends."""
        pool = self.closest(test, [*self.remaining(), *also])
        for terms, factor in self.sum_candidates(test, pool):
            if any(i in self.leaks and i not in also for i, _ in terms):
                continue
            terms = self.needed_terms(test, terms, factor, len(pool), None)
            if len(terms) < 2:
                continue
            # Of an estimate and its overrun, only the overrun was worked out from effort.
            # A small addend called "Plan" is the planning phase, and no estimate of the whole.
            spared = [i for i in self.plans if median(self.x[:, i] / test.target) > 0.5]
            addends = [i for i, _ in terms if i not in spared] or [i for i, _ in terms]
            leaking = [i for i in addends if self.is_signed(i)] or addends
            for i in leaking:
                self.leaks.setdefault(i, f"{self.written(terms)} gives {target}")
            for i in leaking if len(leaking) > 1 else ():
                self.sums(FormulaTest(_positive(self.x[:, i])), quote(self.names[i]))
            self.subtotals(leaking, target)
            self.sums(test, target)  # effort may be broken down in a second way
            return

    def subtotals(self, addends: list[int], target: str) -> None:
        for i in self.remaining() if len(addends) > 2 else ():
            test = FormulaTest(_positive(self.x[:, i]))
            if terms := self.sum_among(test, addends):
                self.leaks[i] = f"{self.written(terms)}, a part of {target}"

    def sum_among(self, test: FormulaTest, pool: list[int], rate: _Factor | None = None) -> Terms:
        """The columns of `pool`, two or more, whose sum (times the rate) gives the target."""
        goal = test.target / rate.values if rate else test.target
        terms, factor = sparse_sum(goal, self.blanks_as_zero[:, pool])
        terms = [(pool[i], sign) for i, sign in terms]
        terms = terms and self.needed_terms(test, terms, factor, len(pool), rate)
        return terms if len(terms) > 1 else []

    def sum_candidates(self, test: FormulaTest, pool: list[int]) -> Iterator[tuple[Terms, float]]:
        if len(pool) < 2:
            return
        values = self.blanks_as_zero[:, pool]
        # Often only some projects have a breakdown, so the rows of the largest parts are tried too.
        filled = (values > 0) & (values <= test.target[:, None])
        gappy = np.flatnonzero((values == 0).mean(axis=0) > 0.15)
        weights = [-np.sum(values[filled[:, i], i] / test.target[filled[:, i]]) for i in gappy]
        for used in (True, *filled.T[gappy[np.argsort(weights, kind="stable")[:3]]]):
            terms, factor = sparse_sum(np.where(used, test.target, math.nan), values)
            yield [(pool[i], sign) for i, sign in terms], factor
        rows = np.flatnonzero(np.isfinite(test.target))[:20]
        shares = values[rows] / test.target[rows, None]
        # A short table leaves a regression too free, so the likeliest addends are tried in turn.
        if len(test.target) < 3 * len(pool) + 30:
            parts = np.flatnonzero(((shares >= 0) & (shares <= 1.001)).mean(axis=0) >= 0.7)
            order = {
                i: (not suggests(self.names[pool[i]], "phase"), -median(share[share > 0]))
                for i, share in zip(parts.tolist(), shares.T[parts], strict=True)
            }
            likely = sorted(order, key=order.__getitem__)[:15]
            for terms in subset_sums(shares[:, likely], test.honest_error, 3):
                yield [(pool[likely[i]], sign) for i, sign in terms], 1.0
        for terms in near_sums(np.ones(len(rows)), shares, 2, test.honest_error, 10):
            yield [(pool[i], sign) for i, sign in terms], 1.0

    def needed_terms(
        self, test: FormulaTest, terms: Terms, factor: float, among: int, rate: _Factor | None
    ) -> Terms:
        """Those of `terms` that are needed, if their sum (times the rate) gives the target."""

        def total(terms: Terms) -> Floats:
            parts = self.blanks_as_zero[:, [i for i, _ in terms]]
            value = np.where(parts.any(axis=1), parts @ [sign for _, sign in terms], math.nan)
            return value * rate.values if rate else value

        def misfit(terms: Terms) -> float:
            error = np.abs(total(terms) * factor / test.target - 1)
            return float(np.sqrt(np.fmin(error, test.honest_error)).sum())

        factor = 1.0 if abs(factor - 1) < 0.02 else median(test.target / total(terms))
        for term in list(terms):
            fewer = [other for other in terms if other != term]
            if fewer and misfit(fewer) <= misfit(terms):
                terms = fewer
        value = total(terms) * factor
        parts = np.abs(self.blanks_as_zero[:, [i for i, _ in terms]]).sum(axis=1)
        slack = rate.slack if rate else sum(self.rounding[i] for i, _ in terms) / parts
        tried = math.comb(among, len(terms)) * 2 ** sum(sign < 0 for _, sign in terms)
        return terms if test.fits(value, [slack], tried, fitted=int(factor != 1)) else []

    def products(self, test: FormulaTest, target: str, size: int) -> None:
        """Of a product the rate goes."""
        pool = self.remaining() if size == 2 else self.closest(test, self.remaining())
        factors = [f for i in pool for f in self.factors(i) if f.is_plain or size == 2]
        if len(factors) < size:
            return
        logs = np.log(np.column_stack([test.target, *(factor.values for factor in factors)]))
        # Steps from row to row are free of the constant. The fullest rows come first.
        logs = logs[np.argsort(np.isnan(logs).sum(axis=1), kind="stable")]
        logs = logs[np.isfinite(logs[:, 0])]
        if size == 2:
            logs = logs[:: len(logs) // max(17, min(200, 10**7 // len(factors) ** 2)) + 1]
        steps = np.diff(logs if size == 2 else logs[:17], axis=0)
        for terms in near_sums(steps[:, 0], steps[:, 1:], size, 4 * test.honest_error, 60):
            members = [factors[i] for i, _ in terms]
            if len({factor.column for factor in members} - set(self.leaks)) < size:
                continue
            value = np.prod([factors[i].values ** sign for i, sign in terms], axis=0)
            slack, tried = [factor.slack for factor in members], (2 * len(factors)) ** size / size
            # Of three, the one with the fewest values is a rating or a head count.
            varied = sorted(members, key=lambda factor: len(np.unique(factor.values)))[-2:]
            rate = max(varied, key=self.rate_likeness)
            # Effort follows an honest product of widely varying columns only loosely.
            looseness = 2.5 if min(spread(np.log(f.values)) for f in members) > 0.2 else 1
            for fitted, guess in enumerate((value, value * median(test.target / value))):
                if not test.fits(guess, slack, tried, fitted, looseness):
                    continue
                # Hours per head or a cost vary widely, but their digits show what they are.
                for other in varied:
                    is_size = self.rate_likeness(other)[0] < 0
                    if not is_size and test.was_rounded(guess, other.slack, rate.slack):
                        rate = other
                ordered = sorted(terms, key=lambda term: -term[1])
                formula = " ".join(f"{'x' if s > 0 else '/'} {factors[i].text}" for i, s in ordered)
                formula = f"1 {formula}".removeprefix("1 x ")
                self.leaks[rate.column] = f"{formula} gives {target}"
                break

    def likely_rates(self) -> Iterator[_Factor]:
        """The columns most like rates, each both ways up. A wide table gets fewer, for speed."""
        plain = [f for i in self.remaining() for f in self.factors(i) if f.is_plain]
        rates = [f for f in plain if len(np.unique(f.values)) > 6]
        rates.sort(key=lambda f: (self.rate_likeness(f)[0], self.rounding[f.column] < 0.5))
        for rate in rates[::-1][: max(3, 300 // (len(plain) + 1))]:
            yield replace(rate, text=f"x {rate.text}")
            yield replace(rate, text=f"/ {rate.text}", values=1 / rate.values)

    def rate_of_sum(self, test: FormulaTest, target: str, rate: _Factor) -> None:
        """A rate whose size is in the table only as its parts."""
        pool = self.closest(test, [i for i in self.remaining() if i != rate.column])
        if rate.column in self.leaks or len(pool) < 2:
            return
        if terms := self.sum_among(test, pool, rate):
            parts = self.written(terms)
            self.leaks[rate.column] = f"({parts}) {rate.text} gives {target}"

    def written(self, terms: Terms) -> str:
        ordered = sorted(terms, key=lambda term: (-term[1], term[0]))
        parts = [f"{'+' if sign > 0 else '-'} {quote(self.names[i])}" for i, sign in ordered]
        return " ".join(parts if len(parts) < 9 else [*parts[:7], "+ ..."]).removeprefix("+ ")

    def factors(self, i: int) -> Iterator[_Factor]:
        values, name = self.x[:, i], quote(self.names[i])
        forms: dict[str, Curve] = {name: np.positive}
        if self.is_signed(i):  # an overrun, as a fraction or in per cent
            forms[f"(1 + {name})"] = lambda v: 1 + v
            forms[f"(1 - {name})"] = lambda v: 1 - v
            forms[f"(100 + {name})"] = lambda v: 100 + v
            forms[f"(100 - {name})"] = lambda v: 100 - v
        may_be_log = self.rounding[i] < 0.01 and np.nanmax(np.abs(values)) < 16
        if suggests(self.names[i], "log") or (may_be_log and len(np.unique(values)) > 9):
            forms[f"exp({name})"] = np.exp
            forms[f"10^{name}"] = lambda v: 10**v
        for text, form in forms.items():
            value = _positive(form(values))
            if np.nanmax(value, initial=0) > np.nanmin(value, initial=math.inf):
                slack = np.abs(form(values + self.rounding[i]) / value - 1)
                yield _Factor(i, text, value, slack, text == name)

    def rate_likeness(self, factor: _Factor) -> tuple[int, float]:
        """How much a factor looks worked out from effort: by name, then by varying little."""
        hints = {"rate": 2, "cost": 3, "duration": 1, "size": -1}
        name = self.names[factor.column]
        by_name = next((rank for hint, rank in hints.items() if suggests(name, hint)), 0)
        if factor.column in self.plans:
            by_name = -1
        elif by_name <= 0 and named_as_late(name, "", is_amount=True):
            by_name = 1
        is_count = self.rounding[factor.column] == 0.5
        narrowness = -math.log(spread(np.log(factor.values)) + 1e-9) - 0.4 * is_count
        return 4 if self.is_signed(factor.column) and by_name >= 0 else by_name, narrowness

    def is_signed(self, i: int) -> bool:
        return bool(20 * (self.x[:, i] < 0).sum() > (self.x[:, i] > 0).sum())

    def closest(self, test: FormulaTest, pool: list[int]) -> list[int]:
        """In a very wide table, the columns that follow effort most closely."""
        if len(pool) <= _WIDE:
            return pool
        high = test.target > median(test.target)
        agreement = [abs(np.mean((v > median(v)) == high) - 0.5) for v in self.x[:, pool].T]
        return sorted(pool[i] for i in np.argsort(agreement, kind="stable")[-_WIDE:])


def _keeps_order(values: Floats, effort: Floats) -> bool:
    """Whether the column mostly rises, or mostly falls, with effort. This saves fitting curves."""
    ordered, step = values[np.argsort(effort, kind="stable")], len(values) // 30 + 1
    changes = ordered[step:] - ordered[:-step]
    rises, falls = np.sum(changes > 0), np.sum(changes < 0)
    return len(values) < 100 or bool(min(rises, falls) <= 0.4 * (rises + falls))


def _positive(values: Floats) -> Floats:
    return np.where(np.isfinite(values) & (values > 0), values, math.nan)
