"""Says how many cells of which step must run, why, and about how long that will take."""

from collections import Counter
from dataclasses import dataclass

from optreport.engine.axes import Cell
from optreport.engine.fingerprint.entries import describe_entry
from optreport.engine.plan.bookkeeping import last_ingredients
from optreport.engine.plan.keys import has_its_files
from optreport.engine.plan.model import Ingredients
from optreport.engine.plan.survey import StepState, Survey
from optreport.engine.store.records import Facts
from optreport.wording import counted, duration


@dataclass
class Forecast:
    step: str
    due: int
    total: int
    is_certain: bool  # otherwise some may turn out to be in the store, once their inputs are made
    reasons: Counter[str]
    seconds: float | None  # of all the due cells, if such cells have run before

    def line(self, verb: str) -> str:
        """Gives, for instance, "race: 6 of 18 cells would run (new)"."""
        count = f"{self.due:,}" if self.is_certain else f"up to {self.due:,}"
        reasons = [f"{n:,}: {why}" if len(self.reasons) > 1 else why for why, n in self.reasons.items()]
        return f"{self.step}: {count} of {counted(self.total, 'cell')} {verb} ({'; '.join(reasons)})"


def forecasts(survey: Survey) -> dict[str, Forecast]:
    """Gives a forecast for each dataset and experiment that has cells to run."""
    project, last, found = survey.project, last_ingredients(survey.project), {}
    certain: dict[StepState, set[Cell]] = {}
    for step, state in survey.states.items():
        if state.due and step.kind.has_axes:
            reasoner = _Reasoner(survey, state, last.get(step.name, {}), certain)
            reasons = {cell: reasoner.reason(cell) for cell in state.due}
            certain[state] = {
                cell for cell, (_, sure) in reasons.items() if sure and cell not in state.finished
            }
            seconds = project.store.typical_seconds(step.name, step.code)
            found[step.name] = Forecast(
                step=f"{project.scope}: {step.name}" if project.scope else step.name,
                due=len(state.due),
                total=len(step.cells),
                is_certain=all(sure for _, sure in reasons.values()),
                reasons=Counter(why for why, _ in reasons.values()),
                seconds=None if seconds is None else seconds * len(state.due),
            )
    return found


def time_line(expected: list[Forecast]) -> str:
    """Says how long the cells should take, or nothing if none like them has run."""
    known = [forecast for forecast in expected if forecast.seconds is not None]
    if not known:
        return ""
    unknown = [forecast.step for forecast in expected if forecast.seconds is None]
    total = duration(sum(forecast.seconds or 0 for forecast in known))
    rest = f", without {', '.join(unknown[:3])}{' and more' if unknown[3:] else ''}" if unknown else ""
    return f"By the times of earlier cells, that is about {total} on one core{rest}."


class _Reasoner:
    def __init__(
        self, survey: Survey, state: StepState, last: Ingredients, certain: dict[StepState, set[Cell]]
    ) -> None:
        self._survey, self._state, self._last, self._certain = survey, state, last, certain
        self._published = {
            name: facts for entry in reversed(survey.entries[state.step.name]) for name, _, facts in entry
        }
        self._edits = self._changed(state.step.ingredients)

    def _changed(self, ingredients: Ingredients) -> list[str]:
        return [name for name, digest in ingredients.items() if self._last.get(name, digest) != digest]

    def reason(self, cell: Cell) -> tuple[str, bool]:
        """Gives why the cell is due, and whether it is sure to run."""
        survey, state, step = self._survey, self._state, self._state.step
        if state.forced:
            return "forced", True
        if cell in state.finished:
            return "its value is needed, and is not in the store", True
        if survey.failure(state, cell) is not None:
            return "failed before", True
        if (facts := self._published.get(step.name_of(cell))) is None:
            return "new", cell in state.keys or not survey.holdings.shelf(step).journals or self._is_new(cell)
        edits = self._edits + [
            name for value in step.values_of(cell) for name in self._changed(value.ingredients)
        ]
        if edits := edits or self._changed_reads(facts):
            return f"{', '.join(sorted(set(edits))[:3])} changed", True
        for name, needed in step.inputs.items():
            giver = survey.states[needed]
            if needed.kind.is_published and not giver.is_done:
                return f"if {name} comes out differently", False
            if not needed.kind.is_published and cell not in state.keys and self._waits_for(giver, cell):
                return f"{name} is made again", self._is_new(cell) and not giver.forced
        return "its code or input changed, or its result was lost", True

    def _changed_reads(self, facts: Facts) -> list[str]:
        outdated = self._survey.holdings.outdated_reads(facts)
        changed = [describe_entry(entry) for entry in outdated if entry in self._state.changed_reads]
        return changed if has_its_files(facts) else [*changed, "its folder"]

    def _waits_for(self, dataset: StepState, cell: Cell) -> bool:
        return any(
            one not in dataset.finished for one in dataset.step.cells_for(self._state.step.labels(cell))
        )

    def _is_new(self, cell: Cell) -> bool:
        """A cell is sure to run if a dataset that it receives is sure to be new."""
        step, labels = self._state.step, self._state.step.labels(cell)
        return any(
            one in self._certain.get(self._survey.states[dataset], ())
            for dataset in step.datasets
            for one in dataset.cells_for(labels)
        )
