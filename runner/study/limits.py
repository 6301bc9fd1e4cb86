"""Sizes past which a study is refused at once, rather than left to exhaust the machine."""

from .errors import StudyError

STUDY_BYTES = 1_000_000
METHODS = 50_000  # tuning candidates included
CONTESTANTS = 2_000  # pairwise tests grow with the square of this
CELLS = 500_000
PREDICTIONS = 500_000_000
INNER_PREDICTIONS = 100_000_000  # of all the ensembles' members; they are held in memory


def check(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise StudyError(f"{what.format(f'{count:,}')}; the limit is {limit:,}. {advice}")
