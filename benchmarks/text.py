"""Learning from text: the `storypoints` study, and 100,000 issues."""

import os
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from .harness import Case, Cost, effortdb, scratch

POINTS = np.array([1, 2, 3, 5, 8, 13])
VOCABULARY = 50_000


def run(study: str) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "study.toml").write_text(f'name = "text"\n{study}')
        return effortdb("run", "study.toml", "--jobs", "2", cwd=Path(name))


def dataset(path: Path) -> str:
    return f"[[datasets]]\npath = '{path.resolve()}'\ntarget = 'storypoint'\n"


def storypoints() -> Cost:
    """The catalogue's 14 files, or the copies in the folder STORYPOINTS if that is set."""
    copies = sorted(Path(folder).glob("*.csv")) if (folder := os.getenv("STORYPOINTS")) else []
    return run('extends = "storypoints"\n' + "".join(map(dataset, copies)))


@cache
def made_up(rows: int) -> Path:
    """Issues of about 8 + 100 words in Zipf's proportions, whose titles say a little."""
    random = np.random.default_rng(1)
    letters = random.choice([*"abcdefghijklmnopqrstuvwxyz"], (VOCABULARY, 6))
    words, effects = letters.view("U6").ravel(), random.normal(size=VOCABULARY)
    shares = 1 / (np.arange(VOCABULARY) + 3)

    def texts(mean: int) -> list[np.ndarray]:
        ends = random.geometric(1 / mean, rows).cumsum()
        return np.split(random.choice(VOCABULARY, ends[-1], p=shares / shares.sum()), ends[:-1])

    titles = texts(8)
    scores = [effects[title].mean() for title in titles] + random.normal(0, 0.7, rows)
    columns = {
        "title": [" ".join(words[title]) for title in titles],
        "description": [" ".join(words[text]) for text in texts(100)],
        "storypoint": POINTS[np.searchsorted([-1, -0.4, 0.2, 0.8, 1.5], scores)],
    }
    pd.DataFrame(columns).to_csv(path := scratch("text") / f"{rows}.csv", index=False)
    return path


def large(method: str, rows: int) -> Cost:
    """Reading, training on all but 1%, and storing."""
    validation = 'validation = { scheme = "holdout", test = 0.01 }'
    return run(f"{validation}\n{dataset(made_up(rows))}[[methods]]\n{method}")


def cases() -> Iterator[Case]:
    yield Case("the storypoints study", storypoints)
    methods = {
        "recommended": 'learner = "recommended"',
        "tfidf_svm": 'learner = "tfidf_svm"',
        "tfidf + Ridge": 'preprocessors = ["tfidf"]\nlearner = "sklearn.linear_model:Ridge"',
    }
    for name, method in methods.items():
        for rows in (10_000, 100_000):
            slow = rows > 10_000 and name != "recommended"
            yield Case(f"{name}, {rows:,} issues", partial(large, method, rows), slow=slow)
