"""Which steps read a dataset's text, its order and its team's estimate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...estimators import EstimatorError
from ...estimators.registry import FEATURISERS
from ...estimators.spec import Part
from ...messages import listed
from ..study.errors import StudyError
from ..study.methods import Method
from ..study.steps import Pipeline, Step
from .problem import Problem

if TYPE_CHECKING:
    from ..user_code.load import Code

Codes = Mapping[str, "Code"]


def raw_texts(step: Step, before: Sequence[Step], problem: Problem, codes: Codes) -> list[str]:
    """The text columns that an outside step gets as they were written."""
    projects = problem.projects
    has_numbers = bool(projects.features) or any(one.use != "none" for one in before)
    return codes[step.origin.key].needs.texts(projects.texts, has_numbers)


def _parts_read(
    pipeline: Pipeline, problem: Problem, codes: Codes
) -> Iterator[tuple[Step, list[Part]]]:
    for place, step in enumerate(pipeline.steps):
        if not step.is_outside:
            yield step, [part for part in step.spec.uses if part in problem.context_digests]
        elif raw_texts(step, pipeline.steps[:place], problem, codes):
            yield step, ["texts"]


def context_facts(method: Method, problem: Problem, codes: Codes) -> list[Any]:
    """What a cell's fingerprint must hold besides the features, the efforts and the recipe."""
    facts = []
    for pipeline in method.pipelines if method.is_fitted else ():
        for step, parts in _parts_read(pipeline, problem, codes):
            facts += [problem.context_digests[part] for part in parts]
            try:
                if not step.is_outside:
                    facts.append(
                        step.spec.depends_on(step.settings, problem.projects.effort, parts)
                    )
            except EstimatorError as error:
                place = f'method "{method.name}" on dataset "{problem.dataset.name}"'
                raise StudyError(f"in {place}, {error}") from None
    return [fact for fact in dict.fromkeys(facts) if fact is not None]


def reads_text(method: Method, problem: Problem, codes: Codes) -> bool:
    read = (_parts_read(pipeline, problem, codes) for pipeline in method.pipelines)
    return any("texts" in parts for steps in read for _, parts in steps)


def text_notes(methods: Iterable[Method], problems: Sequence[Problem], codes: Codes) -> list[str]:
    """What a study should be told, once, of text that goes unread or is not there to be read."""
    fitted = [method for method in methods if method.is_fitted]
    worded = [problem for problem in problems if problem.projects.texts]
    ignoring = [m.name for m in fitted if not all(reads_text(m, one, codes) for one in worded)]
    notes = []
    if ignoring:
        notes.append(
            f"The text is ignored by {listed(ignoring)}. "
            'The preprocessor "tfidf" turns it into features for any learner.'
        )
    wanting = sorted({step.use for m in fitted for step in m.steps if step.use in FEATURISERS})
    if wanting and (bare := [one.dataset.name for one in problems if not one.projects.texts]):
        notes.append(f"There is no text for {listed(wanting)} to read in {listed(bare)}.")
    return notes
