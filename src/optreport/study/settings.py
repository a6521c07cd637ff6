"""A study's options. Each field is a key in the config, a keyword of `run_study` and a command-line flag."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from optreport.reader.options import Name, ReadingOptions, option

Identifier = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*$")]
Task = Literal["regression", "classification"]
Metric = Literal["rmse", "mse", "mae", "error_rate", "balanced_error", "log_loss", "auc"]

BASELINES = {"regression": "mean", "classification": "majority"}
# These two stand beside the models' own names in summary.csv.
SELECTED = "selected"  # in each split, the model and setting that its own cross-validation chose
AVERAGE = "average-of-best"


class Study(ReadingOptions, frozen=True, kw_only=True):
    file: str
    target: Annotated[Name, option("the column to predict", "COLUMN")]
    task: Annotated[Task | None, option("default: inferred from the target")] = None
    metric: Annotated[Metric | None, option("the score to choose by (default: rmse or error_rate)")] = None
    features: Annotated[Sequence[Name], option("use only these", "COLUMN")] = ()
    drop: Annotated[Sequence[Name], option("leave these out", "COLUMN")] = ()
    categorical: Annotated[Sequence[Name], option("their numbers are codes, not amounts", "COLUMN")] = ()
    group: Annotated[Name | None, option("test on new people or sites, which this names", "COLUMN")] = None
    time: Annotated[Name | None, option("test on the future, by these dates or numbers", "COLUMN")] = None
    validation: Annotated[
        Sequence[str], option("a further set to score and audit; repeatable", "FILE", one_per_flag=True)
    ] = ()
    seeds: Annotated[int, option("the number of splits, or of test periods", "N", ge=1, le=1000)] = 10
    first_seed: Annotated[int, option("the seed of the first split", "N", ge=0, le=2**31)] = 1
    folds: Annotated[int, option("the folds of cross-validation", "K", ge=2, le=20)] = 5
    test_fraction: Annotated[float, option("the share of rows to test on", "SHARE", ge=0.05, le=0.5)] = 0.2

    @property
    def split_seeds(self) -> list[int]:
        return list(range(self.first_seed, self.first_seed + self.seeds))


class Models(Struct, forbid_unknown_fields=True):
    """The module of each model, by task. None leaves a built-in model out."""

    regression: dict[Identifier, str | None]
    classification: dict[Identifier, str | None]
