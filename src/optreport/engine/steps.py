"""The decorators that make plain functions the steps of a document."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, overload

from optreport.engine.grids import CellSet
from optreport.engine.kinds import Dataset, Experiment, Figure, Finding, Kind, Table
from optreport.errors import InputError
from optreport.paths import shown

F = TypeVar("F", bound=Callable[..., Any])
Names = str | Sequence[str]


@dataclass(frozen=True)
class Options:
    """The arguments of `options`, with each list of names as a tuple."""

    split: tuple[str, ...] | None = None
    block: int | None = None
    memory_mb: int | None = None
    minutes: float | None = None
    threads: int = 1
    timeout: float | None = None
    allow_failures: bool = False
    timed: tuple[str, ...] = ()
    gather: tuple[str, ...] = ()
    match: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    outputs: Sequence[str] | Callable[..., Sequence[str]] | None = None
    config: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Step:
    kind: Kind
    function: Callable[..., Any]
    axes: Mapping[str, Any] = field(default_factory=dict)
    cell_set: CellSet | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def code(self) -> CodeType:
        return inspect.unwrap(self.function).__code__

    @property
    def place(self) -> str:
        return f"{shown(Path(self.code.co_filename))}:{self.code.co_firstlineno}"

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def options(self) -> Options:
        return getattr(self.function, "_optreport_options", Options())

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")


# Every step so far. A module's names would not show two steps with one name.
declared: list[Step] = []


def steps_in(*modules: ModuleType) -> list[Step]:
    return [step for module in modules for step in declared if step.function.__module__ == module.__name__]


def _declare(kind: Kind, function: F, axes: Mapping[str, Any], cell_set: CellSet | None = None) -> F:
    if not inspect.isfunction(inspect.unwrap(function)):
        raise InputError(f"@{kind.name} goes above a function; axes are given by name, as in seed=range(10)")
    declared.append(Step(kind, function, axes, cell_set))
    return function


def _declare_with_cells(kind: Kind, first: Any, axes: Mapping[str, Any]) -> Any:
    """The decorator was written bare if `first` is the function, and with brackets otherwise."""
    if first is None or isinstance(first, CellSet):
        return lambda function: _declare(kind, function, axes, first)
    return _declare(kind, first, axes)


@overload
def dataset(cells: CellSet | None = None, /, **axes: Any) -> Callable[[F], F]: ...
@overload
def dataset(cells: F, /) -> F: ...
def dataset(cells: Any = None, /, **axes: Any) -> Any:
    """Makes a function a dataset: it returns a mapping of arrays, or of anything that pickles.

    Args:
        cells: A `grid`, `draws` or a sum of them, which the axes multiply.
        **axes: The values of each parameter that varies. The function runs once for each combination.

    Example:
        @dataset(seed=range(20))
        def sample(seed, size=50):
            return {"x": np.random.default_rng(seed).normal(size=size)}
    """
    return _declare_with_cells(Dataset(), cells, axes)


@overload
def experiment(cells: CellSet | None = None, /, **axes: Any) -> Callable[[F], F]: ...
@overload
def experiment(cells: F, /) -> F: ...
def experiment(cells: Any = None, /, **axes: Any) -> Any:
    """Makes a function an experiment: it returns or yields rows, which become results/tables/NAME.csv.

    Args:
        cells: A `grid`, `draws` or a sum of them, which the axes multiply.
        **axes: The values of each parameter that varies. The function runs once for each combination of
            these and of the axes of the datasets that it names as parameters.

    Example:
        @experiment(estimator=[np.mean, np.median])
        def estimates(sample, estimator):
            return {"error": abs(estimator(sample["x"]))}
    """
    return _declare_with_cells(Experiment(), cells, axes)


def table(function: F) -> F:
    """Makes a function a table: it returns a data frame, which becomes results/tables/NAME.csv.

    Args:
        function: Its parameters name the experiments and tables that it receives as data frames.

    Example:
        @table
        def errors(estimates):
            return summarise(estimates, by="estimator", metrics="error")
    """
    return _declare(Table(), function, {})


def figure(function: F) -> F:
    """Makes a function a figure: it returns a Matplotlib figure, which becomes results/figures/NAME.svg.

    Args:
        function: Its parameters name the experiments and tables that it receives as data frames.

    Example:
        @figure
        def curves(runs):
            return bands(runs, x="step", y="loss", by="method")
    """
    return _declare(Figure(), function, {})


def finding(function: F) -> F:
    """Makes a function a finding: it returns a truth value or `Evidence`, which the text can claim.

    Args:
        function: Its parameters name the experiments and tables that it receives as data frames.

    Example:
        @finding
        def median_wins(estimates):
            return beats(estimates, "error", by="estimator", winner="median")
    """
    return _declare(Finding(), function, {})


def options(
    *,
    split: Names | None = None,
    block: int | None = None,
    memory_mb: int | None = None,
    minutes: float | None = None,
    threads: int = 1,
    timeout: float | None = None,
    allow_failures: bool = False,
    timed: Names = (),
    gather: Names = (),
    match: Mapping[str, Names] | None = None,
    outputs: Names | Callable[..., Sequence[str]] | None = None,
    config: Names | None = None,
) -> Callable[[F], F]:
    """Says how a step runs. It goes above or below the step's own decorator.

    Args:
        split: The step gets a job for each combination of these axes.
        block: So many of those combinations share a job.
        memory_mb: What a job asks a cluster for.
        minutes: What a job asks a cluster for, for each seed, combination or block.
        threads: How many processors a cell may use.
        timeout: A cell is stopped after so many seconds.
        allow_failures: A failed cell is a result, and the experiment gains the column `outcome`.
        timed: These columns are measured times, so the cells run while no other cell does.
        gather: A cell receives its datasets at every value of these axes, as a mapping.
        match: For each table named, a cell receives only the rows where these columns equal its labels.
        outputs: The files under results/ that an experiment or table writes, if not NAME.csv.
        config: The sections of the course report's config whose keys the step may ask for.

    Example:
        @options(timeout=600, allow_failures=True)
        @experiment(rate=[0.1, 1, 10])
        def training(data, rate): ...
    """
    amounts = {
        "block": block,
        "memory_mb": memory_mb,
        "minutes": minutes,
        "threads": threads,
        "timeout": timeout,
    }
    for name, amount in amounts.items():
        if amount is not None and not (isinstance(amount, int | float) and 0 < amount < math.inf):
            raise InputError(f"{name} must be a positive number, not {amount!r}")
    if not isinstance(match, Mapping | None):
        raise InputError('match gives the columns for each table, as in match={"best": ["method"]}')
    chosen = Options(
        split=None if split is None else _names(split),
        block=block,
        memory_mb=memory_mb,
        minutes=minutes,
        threads=math.ceil(threads),
        timeout=timeout,
        allow_failures=bool(allow_failures),
        timed=_names(timed),
        gather=_names(gather),
        match={name: _names(columns) for name, columns in (match or {}).items()},
        outputs=outputs if outputs is None or callable(outputs) else _names(outputs),
        config=None if config is None else _names(config),
    )

    def decorate(function: F) -> F:
        vars(function)["_optreport_options"] = chosen
        return function

    return decorate


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
