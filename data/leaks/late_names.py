"""Names which say that a column comes after the work, or from its effort."""

import re

from ..names import first_suggested, suggests, without, words


def named_as_late(name: str, target: str, is_amount: bool, grows: bool = False) -> str | None:
    """What the name says that the column is, if that is not known before the work.

    An amount is a column of numbers other than yes and no, and `grows` if it does so with effort.
    """
    name = without(name, "honest")
    if suggests(name, "past"):
        return None
    if what := first_suggested(name, "even_if_planned"):
        return what
    if suggests(name, "planned", "early"):
        is_later = suggests(name, "planned") and suggests(name, "after_a_plan")
        return "a revised estimate or its error" if is_later else None
    above, *below = re.split(r" (?:per|pro|par|por|/) ", name, maxsplit=1)
    if is_amount and below:
        if suggests(name, "period") and (suggests(name, "work_done") or suggests(above, "effort")):
            return "a rate"
        name = above  # transactions per day are no duration
    if what := first_suggested(name, "unless_planned"):
        return what
    repeats_target = len(target) > 2 and f" {words(target)} " in f" {name} "
    if (suggests(name, "effort") and name not in ("pm", "mm")) or (is_amount and repeats_target):
        return "a part of the effort"
    if is_amount and (what := first_suggested(name, "if_amount")):
        return what
    return "a part of the work or its length" if grows and suggests(name, "vague") else None


def is_plan(name: str) -> bool:
    """Whether the name says planned, estimated or budgeted, and nothing that comes later."""
    return suggests(name, "planned") and not named_as_late(name, "", is_amount=True)
