"""Simulated histories of several kinds, with the faults that real ones have."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from effortdb.estimators.folds import CATEGORY, NUMBER, ORDINAL, Floats

Columns = list[tuple[int, Floats]]  # each column's kind and values
Drawn = tuple[Columns, Floats, float]  # columns, median log effort, spread of the noise


def _ratings(random: Generator, rows: int, count: int) -> Floats:
    shared = random.normal(size=(rows, 2)) @ random.normal(0, 0.45, (2, count))
    return np.clip(np.round(3 + shared + random.normal(0, 0.8, (rows, count))), 1, 5)


def _category(random: Generator, rows: int, levels: int) -> Floats:
    return random.choice(levels, rows, p=random.dirichlet(np.ones(levels))).astype(float)


def _counts(random: Generator, rows: int, count: int) -> Floats:
    """Correlated counts of things to build, some of which are often zero."""
    scale = random.normal(0, random.uniform(0.6, 1.3), (rows, 1)) + random.uniform(2, 5, count)
    counts = np.round(np.exp(scale + random.normal(0, random.uniform(0.4, 1), (rows, count))))
    return counts * (random.random((rows, count)) > random.choice([0, 0, 0.1, 0.5], count))


def drivers(random: Generator, rows: int) -> Drawn:
    """Lines of code and many cost drivers, written as ratings or as multipliers."""
    size = random.normal(3, random.uniform(0.9, 1.6), rows)
    count = random.integers(6, 20)
    ratings = _ratings(random, rows, count)
    steps = random.uniform(0.04, 0.18, count) * random.choice([-1, 1], count)
    shown = np.exp((ratings - 3) * steps) if random.random() < 0.5 else ratings
    effect = (ratings - 3) @ (steps * random.normal(1, 0.6, count))
    columns = [(NUMBER, np.exp(size)), *((ORDINAL, column) for column in shown.T)]
    return columns, size * random.uniform(0.85, 1.2) + effect, random.uniform(0.25, 0.55)


def function_points(random: Generator, rows: int) -> Drawn:
    """Counts, their weighted total and an adjusted total."""
    counts = _counts(random, rows, random.integers(2, 8))
    weights = random.uniform(3, 10, counts.shape[1])
    total, factor = counts @ weights + 5, random.uniform(0.75, 1.25, rows)
    work = counts @ (weights * np.exp(random.normal(0, 0.6, len(weights)))) + 5
    columns = [(NUMBER, column) for column in (*counts.T, total, factor, total * factor)]
    overhead = random.choice([0, 0.3]) * np.median(work)
    effort = random.uniform(0.7, 1.2) * np.log(work * factor + overhead)
    return columns, effort, random.uniform(0.35, 0.85)


def parts(random: Generator, rows: int) -> Drawn:
    """Counts whose efforts add up, and no total."""
    counts = _counts(random, rows, random.integers(2, 8))
    work = counts / (counts.mean(axis=0) + 1) @ random.dirichlet(np.ones(counts.shape[1]))
    return [(NUMBER, c) for c in counts.T], np.log(work + 0.05), random.uniform(0.25, 0.7)


def expert(random: Generator, rows: int) -> Drawn:
    """An expert's estimate, which knows most of what the other columns do not."""
    size = random.normal(5, 1, rows)
    effort = 0.8 * size + random.normal(0, 0.6, rows)
    columns = [(NUMBER, np.exp(size)), (NUMBER, np.exp(effort * random.uniform(0.9, 1.05)))]
    return columns, effort, random.uniform(0.15, 0.45)


def survey(random: Generator, rows: int) -> Drawn:
    """A size and a long questionnaire, of which a few answers matter."""
    size = random.normal(6, random.uniform(0.6, 1.2), rows)
    ratings = _ratings(random, rows, random.integers(5, 25))
    effect = (ratings[:, :3] - 3) @ random.normal(0, 0.2, 3)
    columns = [(NUMBER, np.exp(size)), *((NUMBER, column) for column in ratings.T)]
    return columns, size * random.uniform(0.6, 1.1) + effect, random.uniform(0.35, 0.7)


def product_lines(random: Generator, rows: int) -> Drawn:
    """Families of look-alike projects, each with a productivity and a slope of its own."""
    family = random.integers(0, 8, rows)
    size = random.normal(0, 0.7, 8)[family] + random.normal(0, 0.8, rows)
    ratings = _ratings(random, 8, 6)[family] + random.choice([-1, 0, 0, 0, 0, 1], (rows, 6))
    effort = random.normal(0, 0.5, 8)[family] + size * random.normal(0.95, 0.15, 8)[family]
    columns = [(NUMBER, np.exp(size)), *((ORDINAL, column) for column in ratings.T)]
    return columns, effort, random.uniform(0.2, 0.5)


def power_law(random: Generator, rows: int) -> Drawn:
    """Unrelated amounts that multiply, some of which lower the effort."""
    count = random.integers(2, 6)
    logs = random.normal(3, random.uniform(0.3, 1.1, count), (rows, count))
    powers = np.append(random.uniform(0.6, 1.1), random.normal(0.1, 0.4, count - 1))
    return [(NUMBER, c) for c in np.exp(logs).T], logs @ powers, random.uniform(0.2, 0.6)


def scores(random: Generator, rows: int) -> Drawn:
    """No size at all: centred scores or narrow indices, as after a preprocessor."""
    values = random.normal(size=(rows, random.integers(1, 9)))
    effects = random.normal(0, 0.8, values.shape[1]) * 0.5 ** np.arange(values.shape[1])
    shown = values + random.choice([0, 10])
    return [(NUMBER, c) for c in shown.T], values @ effects, random.uniform(0.2, 0.6)


def weak(random: Generator, rows: int) -> Drawn:
    """Counts that say little or nothing."""
    counts = _counts(random, rows, random.integers(1, 6))
    effort = random.choice([0, 0.25]) * np.log1p(counts[:, 0])
    return [(NUMBER, column) for column in counts.T], effort, random.uniform(0.3, 1)


KINDS: dict[str, Callable[[Generator, int], Drawn]] = {
    kind.__name__: kind
    for kind in (
        drivers,
        function_points,
        parts,
        expert,
        survey,
        product_lines,
        power_law,
        scores,
        weak,
    )
}


def simulated(kind: str, rows: int, seed: int) -> tuple[Floats, Floats, list[int]]:
    """Features, efforts and column kinds, with categories, noise columns, gaps and outliers."""
    random = np.random.default_rng([seed, list(KINDS).index(kind)])
    columns, effort, spread = KINDS[kind](random, rows)
    for _ in range(random.integers(0, 4)):
        levels = random.integers(2, 12)
        codes = _category(random, rows, levels)
        effort = (
            effort + random.normal(0, random.choice([0, 0.15, 0.45]), levels)[codes.astype(int)]
        )
        columns.append((CATEGORY, codes))
    for _ in range(random.choice([0, 0, 1, 4])):
        noise = random.normal(size=rows)
        columns.append(
            (NUMBER, [noise, np.exp(noise), np.round(2000 + 3 * noise)][random.integers(3)])
        )
    x = np.column_stack([values for _, values in columns])
    x[
        random.random(x.shape) < random.choice([0, 0, 0, 0, 0, 0.03, 0.2], x.shape[1]) * (seed % 2)
    ] = np.nan
    outliers = random.random(rows) < random.choice([0, 0.03, 0.08])
    noise = random.normal(0, np.where(outliers, 1.3, spread))
    return x, np.exp(3 + effort + noise), [kind for kind, _ in columns]
