"""The built-in measures, one file each in measures/."""

from dataclasses import dataclass
from functools import cache

from .sources import documented, names_in

# A measure that is not listed here comes after these.
ORDER = "mae mdae mmre mdmre mmer pred25 mbre mdbre mibre mdibre lsd sa delta"


@dataclass(frozen=True)
class Measure:
    name: str
    expression: str  # one aggregate over a cell's errors in one repeat
    description: str
    label: str
    better: str = "lower"
    vector: str = "ae"
    digits: str = "null"
    used_in: str = ""  # contests, borda, or both
    ranked_as: str = ""


def measure_names() -> list[str]:
    return [measure.name for measure in built_in()]


@cache
def built_in() -> list[Measure]:
    listed = ORDER.split()
    names = listed + [name for name in names_in("measures") if name not in listed]
    files = {name: documented(f"measures/{name}") for name in names}
    return [
        Measure(name, file.sql, file.description, **{"label": name, **file.notes})
        for name, file in files.items()
    ]
