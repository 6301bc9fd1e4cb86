"""What each estimator's scikit-learn class is called. Presets share their module's class."""

from typing import Literal

from ..registry import FEATURISERS, LEARNERS, PREPROCESSORS

Role = Literal["learner", "preprocessor"]

REGISTRIES: dict[Role, dict[str, tuple[str, dict]]] = {
    # These classes take features alone. For text, scikit-learn has vectorisers of its own.
    "learner": {name: one for name, one in LEARNERS.items() if name != "expert"},
    "preprocessor": {name: one for name, one in PREPROCESSORS.items() if name not in FEATURISERS},
}
# Any other class is its module's name in title case.
_ACRONYMS = (
    "ZeroR KNN SLReg PLSR KStar MLP SVR CART OLS LogLog ATLM LP4EE Log1p PCA CFS LC RReliefF"
)
_SPELLINGS = {name.lower(): name for name in _ACRONYMS.split()}
_SPELLINGS |= {"none": "Unchanged", "tfidf_svm": "TfidfSVM"}


def class_name(role: Role, name: str) -> str:
    module = REGISTRIES[role][name][0]
    if (role, module) == ("preprocessor", "bamboo"):  # the learner has the plain name
        return "BambooRows"
    return _SPELLINGS.get(module, module.title().replace("_", ""))


def classes() -> dict[str, tuple[Role, str]]:
    """Each class, with the registry name whose defaults it takes: the one with fewest presets."""
    found: dict[str, tuple[Role, str]] = {}
    for role, registry in REGISTRIES.items():
        for name in sorted(registry, key=lambda name: len(registry[name][1])):
            found.setdefault(class_name(role, name), (role, name))
    return found
