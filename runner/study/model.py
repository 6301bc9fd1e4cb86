"""The keys of a study file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _shorthand(key: str) -> BeforeValidator:
    """Let a bare value stand for a table that holds only `key`."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def _as_values(value: Any) -> Any:
    """A list, unless it is a range: a table that does not stand for an estimator."""
    return value if isinstance(value, dict) and "use" not in value else _as_list(value)


Name = Annotated[str, Field(min_length=1, max_length=300)]
Names = Annotated[list[str], BeforeValidator(_as_list)]
Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0, le=1e9)]
Grid = dict[str, Annotated[Any, BeforeValidator(_as_values)]]


class Keys(BaseModel):
    """A table of a study file."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class StepTable(Keys):
    """A preprocessor or learner. Every other key is one of its parameters."""

    model_config = ConfigDict(extra="allow")
    use: Any  # a name of ours, "module:Class", or in Python an estimator object
    label: str | None = None
    tune: Grid = {}


Step = Annotated[StepTable, _shorthand("use")]
Steps = Annotated[list[Step], BeforeValidator(_as_list)]


class DatasetTable(Keys):
    """The fields of `data.Source` that a study may give."""

    name: Name | None = None
    path: Any = None
    frame: Any = None
    target: str | None = None
    unit: str | None = None
    features: Names | None = None
    drop: Names = []
    categorical: Names = []
    text: Names | None = None
    known: Names = []
    accept: Names = []
    expert: str | None = None
    id: str | None = None
    started: str | None = None
    finished: str | None = None
    ordered: bool = False
    set_at_start: bool | None = None
    done: Names = []
    where: str | None = None
    one_row_per: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str | None = None
    hours_per_day: Annotated[float, Field(gt=0, le=24)] = 8
    restricted: bool = False


class Validation(Keys):
    """Every other key belongs to the scheme, which checks it; see plan/schemes."""

    model_config = ConfigDict(extra="allow")
    scheme: str


class Statistics(Keys):
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    test: Literal["signed_rank", "rank_sum"] = "signed_rank"
    correction: Literal["none", "holm", "bh"] = "none"
    design: Literal["blocked", "oneway"] = "blocked"
    strict_pred: bool = False
    self_guess: bool = False
    direction: Literal["agree", "measure"] = "agree"
    measures: Annotated[list[str], Field(min_length=1), BeforeValidator(_as_list)] | None = None
    control: str | None = None
    rope: Annotated[float, Field(ge=0, lt=1)] = 0.01

    def selecting(self) -> dict[str, Any]:
        """The options that an ensemble's `select` goes by."""
        return self.model_dump(include={"alpha", "design", "strict_pred", "self_guess"})


class Measure(Keys):
    name: Name
    sql: str
    better: Literal["lower", "higher"]
    vector: Literal["ae", "mre", "mer", "bre", "ibre"] = "ae"


class RangeTable(Keys):
    low: Annotated[float, Field(allow_inf_nan=False)]
    high: Annotated[float, Field(allow_inf_nan=False)]
    log: bool = False


class SearchTable(Keys):
    method: Literal["grid", "random", "de"] | None = None
    trials: Annotated[int, Field(ge=1, le=10_000)] | None = None
    measure: str = "mae"


Search = Annotated[SearchTable, _shorthand("method")]


class GridTable(Keys):
    name: Name | None = None  # with {preprocessor} and {learner}
    preprocessors: Annotated[list[Steps], Field(min_length=1), BeforeValidator(_as_list)] = [[]]
    learners: Annotated[Steps, Field(min_length=1)]
    target_transform: Names = []
    search: Search | None = None
    timeout: Seconds | None = None


class MethodTable(Keys):
    name: Name | None = None
    preprocessors: Steps = []
    learner: Step
    target_transform: str | None = None
    tune: Grid = {}
    search: Search | None = None
    timeout: Seconds | None = None


class EnsembleTable(Keys):
    name: Name
    members: list[str] = []
    select: list[Annotated[list[str], Field(min_length=1)]] = []
    best: Count | None = None
    combiner: Literal["mean", "median", "irwm", "stack"] = "mean"


class Study(Keys):
    name: Name
    description: str = ""
    extends: str | None = None
    seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 1
    validation: Annotated[Validation, _shorthand("scheme")] = Validation.model_construct(
        scheme="loo"
    )
    protocol: Literal["nested", "published"] = "nested"
    inner_folds: Annotated[int, Field(ge=2, le=1_000_000)] = 3
    columns: Literal["honest", "published"] = "honest"
    categories: Literal["indicators", "codes"] = "indicators"
    intervals: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], BeforeValidator(_as_list)] = []
    timeout: Seconds | None = None
    datasets: Annotated[
        list[Annotated[DatasetTable, _shorthand("name")]],
        Field(min_length=1),
        BeforeValidator(_as_list),
    ]
    grids: list[GridTable] = []
    methods: list[MethodTable] = []
    ensembles: list[EnsembleTable] = []
    measures: list[Measure] = []
    statistics: Statistics = Statistics.model_construct()
