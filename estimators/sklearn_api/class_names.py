"""What each estimator's scikit-learn class is called. Presets share their module's class."""

from typing import Literal

from ..registry import LEARNERS, PREPROCESSORS

Role = Literal["learner", "preprocessor"]

REGISTRIES: dict[Role, dict[str, tuple[str, dict]]] = {
    "learner": LEARNERS,
    "preprocessor": PREPROCESSORS,
}
# Any other module gives its name in title case.
_SPELLINGS = {
    "learner": {
        name.lower(): name
        for name in (
            *("ZeroR", "KNN", "SLReg", "PLSR", "KStar", "MLP"),
            *("SVR", "OLS", "LogLog", "ATLM", "LP4EE"),
        )
    },
    "preprocessor": {
        "none": "Unchanged",
        "bamboo": "BambooRows",
        **{name.lower(): name for name in ("Log1p", "PCA", "CFS", "LC", "RReliefF")},
    },
}


def class_name(role: Role, name: str) -> str:
    module = REGISTRIES[role][name][0]
    return _SPELLINGS[role].get(module, module.title().replace("_", ""))


def classes() -> dict[str, tuple[Role, str]]:
    """Each class, with the registry name whose defaults it takes: the one with fewest presets."""
    found: dict[str, tuple[Role, str]] = {}
    for role, registry in REGISTRIES.items():
        for name in sorted(registry, key=lambda name: len(registry[name][1])):
            found.setdefault(class_name(role, name), (role, name))
    return found
