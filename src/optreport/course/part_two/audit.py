"""Which validation sets are biased, judged from the data alone, and what harm they do."""

import math
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from optreport import Evidence, compare, experiment, finding, options, table
from optreport.course.limits import gap_noise
from optreport.course.part_two.kernel_sets import Sets
from optreport.course.summaries import chosen_row
from optreport.validation.audit import balance_p_value, is_leak, shared_rows, verdict
from optreport.validation.selection import RELATIVE_TIE

ONE_SIDED = 0.75  # a model leans to a class if it gives that answer for at least this share of the rows


@experiment
@options(config="kernel_svm")
def kernel_audit(kernel_dataset: Sets, audit_level: float) -> list[dict[str, Any]]:
    """Each validation set's verdict, and the set on which the setting is chosen."""
    training, rows = kernel_dataset["training"], []
    for number, sample in kernel_dataset["validation"].items():
        p_value = balance_p_value(training[:, -1], sample[:, -1])
        leaked = is_leak(training, sample, audit_level)
        row: dict[str, Any] = {
            "set": number,
            "rows": len(sample),
            "positive_share": np.mean(sample[:, -1] > 0),
        }
        row |= verdict(shared_rows(training, sample), p_value, audit_level, leaked)
        rows.append(row | {fault: int(row[fault]) for fault in ("leaked", "skewed")})
    # With no set cleared, a skewed one misleads less than a leaked one.
    used = min(rows, key=lambda row: (row["leaked"], row["skewed"]))
    return [row | {"chosen": int(row is used)} for row in rows]


@table
def kernel_preferences(kernel_grid: DataFrame, kernel_audit: DataFrame) -> DataFrame:
    """Each set's lowest error over the grid, the settings that tie for it, and whether ours is one."""
    if (chosen := chosen_row(kernel_grid)) is None:
        return DataFrame()
    rows = []
    for audited in kernel_audit.itertuples():
        column = f"validation_{audited.set}_error"
        lowest = kernel_grid[column].min()
        tied = kernel_grid[kernel_grid[column] <= lowest * (1 + RELATIVE_TIE)]
        test_errors = tied.get("test_error", Series([math.nan]))
        rows.append(
            {
                "set": audited.set,
                "verdict": audited.verdict,
                "lowest_error": lowest,
                "tied_settings": len(tied),
                "our_error": chosen[column],
                "ours_is_best": int(tied.chosen.any()),
                "best_test_error": test_errors.min(),
                "worst_test_error": test_errors.max(),
            }
        )
    return DataFrame(rows)


def _cleared(kernel_audit: DataFrame) -> DataFrame:
    return kernel_audit[(kernel_audit.leaked == 0) & (kernel_audit.skewed == 0)]


def _agree(fit: Series, sets: DataFrame) -> bool:
    """Whether a model's errors on every two of the sets are within sampling error of each other."""
    samples = [(fit[f"validation_{row.set}_error"], row.rows) for row in sets.itertuples()]
    return all(abs(one[0] - other[0]) <= gap_noise(*one, *other) for one, other in combinations(samples, 2))


@finding
def audit_flags_sets(kernel_audit: DataFrame, kernel_data: DataFrame) -> Evidence:
    """The audit finds a validation set leaked or skewed."""
    leaked, skewed = (kernel_audit[kernel_audit[fault] == 1] for fault in ("leaked", "skewed"))
    flagged = len(kernel_audit) - len(_cleared(kernel_audit))
    too_positive = bool(len(skewed)) and skewed.positive_share.iloc[0] > kernel_data.positive_share[0]
    return Evidence(
        flagged > 0,
        flagged=flagged,
        sets=len(kernel_audit),
        leaked=leaked.set.tolist(),
        skewed=skewed.set.tolist(),
        too_positive=too_positive,
    )


@finding
def rows_repeat_by_chance(kernel_audit: DataFrame) -> Evidence:
    """A set shares rows with the training set, but no more than chance explains."""
    sets = kernel_audit.set[(kernel_audit.shared_rows > 0) & (kernel_audit.leaked == 0)].tolist()
    return compare(len(sets), ">", 0, sets=sets)


@finding
@options(config="kernel_svm")
def audit_finds_what_was_planted(
    kernel_audit: DataFrame, train: Path | None, validation_kinds: list[str]
) -> Evidence:
    """Each generated set's verdict is the one that its recipe deserves."""
    kinds = [] if train else validation_kinds
    wrong = [
        {"set": row.set, "kind": kind, "verdict": row.verdict}
        for kind, row in zip(kinds, kernel_audit.itertuples(), strict=False)
        if (row.leaked, row.skewed) != (kind == "leaked", kind == "skewed")
    ]
    return Evidence(bool(kinds) and not wrong, wrong=wrong)


@finding
def error_depends_on_the_set(kernel_validation: DataFrame) -> Evidence:
    """The chosen model's error differs between the validation sets."""
    errors = kernel_validation.chosen_setting[1:]
    return Evidence(errors.max() > errors.min(), lowest=errors.min(), highest=errors.max())


@finding
def cleared_sets_agree(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """On the cleared sets, the chosen model's errors are within sampling error of each other."""
    chosen, cleared = chosen_row(kernel_grid), _cleared(kernel_audit)
    if chosen is None or len(cleared) < 2:
        return Evidence(False)
    errors = [chosen[f"validation_{number}_error"] for number in cleared.set]
    return Evidence(_agree(chosen, cleared), sets=cleared.set.tolist(), errors=errors)


@finding
def a_probe_exposes_the_skew(
    kernel_probes: DataFrame, kernel_probe_answers: DataFrame, kernel_audit: DataFrame, kernel_data: DataFrame
) -> Evidence:
    """A probe that leans to one class scores clearly otherwise on a skewed set than on the training set."""
    for (place, probe), share in zip(
        kernel_probes.iterrows(), kernel_probe_answers.positive_share, strict=True
    ):
        lean = max(share, 1 - share)
        for suspect in kernel_audit[kernel_audit.skewed == 1].itertuples():
            error = probe[f"validation_{suspect.set}_error"]
            noise = gap_noise(error, suspect.rows, probe.training_error, kernel_data.rows[0])
            if lean >= ONE_SIDED and abs(error - probe.training_error) > noise:
                found = {"probe": place + 1, "set": suspect.set, "positive": bool(share > 0.5), "lean": lean}
                return Evidence(True, **found, error=error, training_error=probe.training_error)
    return Evidence(False)


@finding
def a_probe_exposes_the_leak(kernel_probes: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """The closest probe does clearly better on its training rows and a leaked set than on any cleared set."""
    leaked, cleared = kernel_audit[kernel_audit.leaked == 1], _cleared(kernel_audit)
    if leaked.empty or cleared.empty or kernel_probes.training_error.isna().all():
        return Evidence(False)
    probe, suspect = kernel_probes.loc[kernel_probes.training_error.idxmin()], leaked.iloc[0]
    seen = probe[f"validation_{suspect.set}_error"]
    fresh, rows = min((probe[f"validation_{row.set}_error"], row.rows) for row in cleared.itertuples())
    return compare(
        fresh - max(seen, probe.training_error),
        ">",
        gap_noise(seen, suspect.rows, fresh, rows),
        probe=probe.name + 1,
        set=suspect.set,
        seen=seen,
        fresh=fresh,
        training_error=probe.training_error,
    )


@finding
def a_probe_hides_the_bias(kernel_probes: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """Some sets are biased, yet one probe's errors on all sets are within sampling error of each other."""
    if not 0 < len(_cleared(kernel_audit)) < len(kernel_audit):
        return Evidence(False)
    for place, probe in kernel_probes.iterrows():
        if _agree(probe, kernel_audit):
            errors = probe[[f"validation_{number}_error" for number in kernel_audit.set]]
            return Evidence(True, probe=place + 1, lowest=errors.min(), highest=errors.max())
    return Evidence(False)


@finding
def choice_depends_on_the_set(kernel_preferences: DataFrame) -> Evidence:
    """On some validation set another setting has a strictly lower error than ours. A tie does not count."""
    if kernel_preferences.empty:
        return Evidence(False)
    dissenting = kernel_preferences.set[kernel_preferences.ours_is_best == 0].tolist()
    tied = kernel_preferences.set[
        (kernel_preferences.ours_is_best == 1) & (kernel_preferences.tied_settings > 1)
    ]
    return compare(len(dissenting), ">", 0, sets=dissenting, tied=tied.tolist())


def _leaked_preferences(kernel_preferences: DataFrame, kernel_audit: DataFrame) -> DataFrame:
    return kernel_preferences if kernel_preferences.empty else kernel_preferences[kernel_audit.leaked == 1]


@finding
def the_leak_chooses_worse(
    kernel_preferences: DataFrame, kernel_audit: DataFrame, kernel_grid: DataFrame, kernel_data: DataFrame
) -> Evidence:
    """Every setting that is best on a leaked set tests clearly worse than ours, however a tie is broken."""
    chosen, rows = chosen_row(kernel_grid), kernel_data.test_rows[0]
    if chosen is None or not rows:
        return Evidence(False)
    for leak in _leaked_preferences(kernel_preferences, kernel_audit).itertuples():
        theirs, ours = leak.best_test_error, chosen.test_error
        if theirs - ours > gap_noise(theirs, rows, ours, rows):
            return Evidence(True, set=leak.set, theirs=theirs, ours=ours)
    return Evidence(False)


@finding
def the_leak_cannot_choose(
    kernel_preferences: DataFrame, kernel_audit: DataFrame, kernel_data: DataFrame
) -> Evidence:
    """Settings whose test errors clearly differ tie for the lowest error on a leaked set."""
    if not (rows := kernel_data.test_rows[0]):
        return Evidence(False)
    for leak in _leaked_preferences(kernel_preferences, kernel_audit).itertuples():
        best, worst = leak.best_test_error, leak.worst_test_error
        if worst - best > gap_noise(best, rows, worst, rows):
            return Evidence(True, set=leak.set, settings=leak.tied_settings, best=best, worst=worst)
    return Evidence(False)


@finding
def a_constant_wins_on_the_skew(kernel_validation: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """On the first skewed set, always giving one answer does at least as well as the chosen model."""
    skewed = kernel_audit.set[kernel_audit.skewed == 1]
    if skewed.empty:
        return Evidence(False)
    errors = kernel_validation.iloc[skewed.iloc[0]]  # row 0 is the training set
    return compare(min(errors.always_positive, errors.always_negative), "≤", errors.chosen_setting)
