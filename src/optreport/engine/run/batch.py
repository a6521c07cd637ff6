"""Computes the cells of one job. A cell that fails stops no other."""

import signal
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence

from optreport.engine.axes import Cell
from optreport.engine.faults import Fault, within
from optreport.engine.fingerprint.shared_state import SharedState, detach_open_files
from optreport.engine.graph import Node
from optreport.engine.plan.model import StepPlan, spell
from optreport.engine.run.cell import Attempt, CellRunner
from optreport.engine.run.isolation import Death, isolated
from optreport.engine.run.publishing import RowCheck
from optreport.engine.run.reports import Failure, Report, read_reports
from optreport.engine.store.records import Facts, Outcome

# A step is given up once so many of its cells have failed alike, and none has ever finished.
ENOUGH_FAILURES = 5
_ENOUGH_JOBS = 3  # a job does not even start once those failures come from so many others


class Batch:
    def __init__(
        self, node: Node, step: StepPlan, runner: CellRunner, report: Report, has_results: bool
    ) -> None:
        self._node, self._step, self._runner, self._report = node, step, runner, report
        self._may_work = has_results or step.options.allow_failures
        self._failed_labels: Counter[tuple[int, object]] = Counter()
        self._check = RowCheck(step)

    def compute(self, keys: Mapping[Cell, str], isolate: bool) -> None:
        """Runs the cells in a fork, which is replaced after a cell has failed or changed shared state."""
        waiting, state = deque(keys), None
        if isolate and len(self._step.cells) > 1:
            nodes = [self._node, *self._node.datasets]
            state = SharedState([one for node in nodes for one in node.all_dependencies])
        while waiting and not self._gives_up():
            self._bring_forward_unlike_cell(waiting)
            if isolate:
                attempts = isolated(
                    lambda: self._until_changed(waiting, keys, state), self._step.options.timeout
                )
            else:
                attempts = iter([self._runner.attempt(waiting[0], keys[waiting[0]])])
            for attempt in attempts:
                if waiting:
                    cell = waiting.popleft()
                    self._note(
                        cell,
                        self._of_death(cell, keys[cell], attempt) if isinstance(attempt, Death) else attempt,
                    )
        self._report.untried = len(waiting)

    def _until_changed(
        self, cells: Sequence[Cell], keys: Mapping[Cell, str], state: SharedState | None
    ) -> Iterator[Attempt]:
        detach_open_files()
        for cell in cells:
            yield (attempt := self._runner.attempt(cell, keys[cell]))
            if attempt.fault or not state or state.changed():
                return

    def _of_death(self, cell: Cell, key: str, death: Death) -> Attempt:
        step, limit = self._step, self._step.options.timeout or 0
        if death.timed_out:
            outcome, cause = Outcome.TIMEOUT, f"it ran past its timeout of {limit:g} s"
        elif death.exit_code == -signal.SIGKILL:
            outcome, cause = Outcome.ERROR, "it was killed; it may need more memory"
        elif death.exit_code < 0:
            outcome, cause = Outcome.ERROR, f"it crashed ({signal.strsignal(-death.exit_code)})"
        else:
            outcome, cause = Outcome.ERROR, f"it ended its process, with the status {death.exit_code}"
        if death.was_stopped or not step.options.allow_failures:
            outcome = Outcome.FAILED
        message = f"{step.place}: {within(step.name, spell(step.labels(cell)))}: {cause}"
        print(message, flush=True)
        fault = Fault(cause, f"{message} (see {self._report.log})")
        self._runner.start_journal()
        self._runner.record(
            key, Facts(outcome, timeout=limit if death.timed_out else 0), death.seconds, fault
        )
        return Attempt(outcome, fault)

    def _note(self, cell: Cell, attempt: Attempt) -> None:
        report = self._report
        for kind, text in attempt.warnings.items():
            first, count = report.warnings.get(kind, (text, 0))
            report.warnings[kind] = first, count + 1
        if attempt.fault and attempt.outcome == Outcome.FAILED:
            failure = report.failures.setdefault(
                attempt.fault.cause, Failure(attempt.fault.message, report.log)
            )
            failure.add([spell(self._step.labels(cell))], 1)
            self._failed_labels.update(enumerate(cell))
            report.save()
            return
        report.computed += 1
        report.accepted += attempt.outcome != Outcome.OK
        if not self._may_work:  # the step's other jobs should not give up
            self._may_work = True
            report.save()
        self._check.add(cell, attempt.shape)

    def _gives_up(self) -> bool:
        if self._may_work:
            return False
        own = self._report
        reports = [own, *(report for report in read_reports(own.folder) if report.job != own.job)]
        causes = {cause for report in reports for cause in report.failures}
        if len(causes) > 1 or any(report.computed or report.reused for report in reports):
            self._may_work = True
            return False
        counts = [failure.count for report in reports for failure in report.failures.values()]
        return sum(counts) >= ENOUGH_FAILURES and (bool(own.failures) or len(counts) >= _ENOUGH_JOBS)

    def _bring_forward_unlike_cell(self, waiting: deque[Cell]) -> None:
        """While only failures are known, the least like cell goes next, so a bad method stops no other."""
        if self._failed_labels and not self._may_work:
            unlike = min(waiting, key=lambda cell: sum(self._failed_labels[pair] for pair in enumerate(cell)))
            waiting.remove(unlike)
            waiting.appendleft(unlike)
