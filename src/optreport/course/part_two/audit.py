"""Which validation sets are biased, judged from the data alone, and what harm they do."""

from typing import Any

import numpy as np
from pandas import DataFrame

from optreport import Evidence, compare, experiment, finding, options
from optreport.course.limits import error_noise
from optreport.course.part_two.kernel_fits import chosen_row
from optreport.course.part_two.kernel_sets import Sets
from optreport.validation.audit import balance_p_value, is_leak, shared_rows, verdict

CONSTANTS = {"always_positive": "+1", "always_negative": "−1"}


@experiment
@options(config="kernel_svm")
def kernel_audit(kernel_dataset: Sets, audit_level: float) -> list[dict[str, Any]]:
    """Each validation set's verdict, and the set on which the setting is chosen."""
    training, rows = kernel_dataset["training"], []
    for number, sample in kernel_dataset["validation"].items():
        p_value, leaked = (
            balance_p_value(training[:, -1], sample[:, -1]),
            is_leak(training, sample, audit_level),
        )
        row = {"set": number, "rows": len(sample), "positive_share": np.mean(sample[:, -1] > 0)}
        row |= verdict(shared_rows(training, sample), p_value, audit_level, leaked)
        rows.append(row | {fault: int(row[fault]) for fault in ("leaked", "skewed")})
    # With no set cleared, a skewed one misleads less than a leaked one.
    used = min(rows, key=lambda row: (row["leaked"], row["skewed"]))
    return [row | {"chosen": int(row is used)} for row in rows]


@finding
def audit_flags_sets(kernel_audit: DataFrame, kernel_data: DataFrame) -> Evidence:
    """The audit finds a validation set leaked or skewed."""
    leaked, skewed = (kernel_audit[kernel_audit[fault] == 1] for fault in ("leaked", "skewed"))
    flagged = (kernel_audit.verdict != "cleared").sum()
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
    kernel_audit: DataFrame, kernel_dataset: Sets, validation_kinds: list[str]
) -> Evidence:
    """Each generated set's verdict is the one that its recipe deserves."""
    kinds = validation_kinds if kernel_dataset["truth"] else []
    wrong = [
        {"set": row.set, "kind": kind, "verdict": row.verdict}
        for kind, row in zip(kinds, kernel_audit.itertuples(), strict=False)
        if row.verdict != kind.replace("fair", "cleared")
    ]
    return Evidence(bool(kinds) and not wrong, wrong=wrong)


@finding
def error_depends_on_the_set(kernel_validation: DataFrame) -> Evidence:
    """The chosen model's error differs between the validation sets."""
    errors = kernel_validation.chosen_setting[1:]
    return Evidence(errors.max() > errors.min(), lowest=errors.min(), highest=errors.max())


@finding
def a_probe_is_constant(kernel_validation: DataFrame, kernel_probes: DataFrame) -> Evidence:
    """On every sample, one probe scores exactly as a constant classifier does."""
    for number, probe in enumerate(kernel_probes.itertuples(), 1):
        for constant, label in CONSTANTS.items():
            if (kernel_validation[f"probe_{number}"] == kernel_validation[constant]).all():
                return Evidence(True, penalty=probe.penalty, sigma=probe.sigma, label=label)
    return Evidence(False)


@finding
def a_probe_exposes_the_leak(kernel_probes: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """The probe closest to the training set does clearly better on a leaked set than on any cleared one."""
    leaked, cleared = kernel_audit[kernel_audit.leaked == 1], kernel_audit[kernel_audit.verdict == "cleared"]
    if leaked.empty or cleared.empty or kernel_probes.training_error.isna().all():
        return Evidence(False)
    probe, suspect = kernel_probes.iloc[kernel_probes.training_error.idxmin()], leaked.iloc[0]
    seen = probe[f"validation_{suspect.set}_error"]
    fresh, rows = min((probe[f"validation_{row.set}_error"], row.rows) for row in cleared.itertuples())
    noise = error_noise(np.average([seen, fresh], weights=[suspect.rows, rows]), suspect.rows, rows)
    return compare(
        fresh - seen,
        ">",
        noise,
        set=suspect.set,
        seen=seen,
        fresh=fresh,
        **probe[["penalty", "sigma", "training_error"]],
    )


def _dissenting(kernel_choices: DataFrame) -> DataFrame:
    ours = chosen_row(kernel_choices)
    assert ours is not None
    return kernel_choices[(kernel_choices.penalty != ours.penalty) | (kernel_choices.sigma != ours.sigma)]


@finding
def choice_depends_on_the_set(kernel_choices: DataFrame) -> Evidence:
    """Another validation set would have chosen another setting."""
    if kernel_choices.empty:
        return Evidence(False)
    others = _dissenting(kernel_choices)
    cleared = others.set[others.verdict == "cleared"].tolist()
    return compare(len(others), ">", 0, sets=others.set.tolist(), cleared=cleared)


@finding
def the_leak_chooses_worse(kernel_choices: DataFrame, kernel_data: DataFrame) -> Evidence:
    """A leaked set chooses a setting that trains at least as well as ours, and tests clearly worse."""
    if kernel_choices.empty or not kernel_data.test_rows[0]:
        return Evidence(False)
    ours, others, rows = chosen_row(kernel_choices), _dissenting(kernel_choices), kernel_data.test_rows[0]
    assert ours is not None
    for theirs in others[others.verdict.str.contains("leaked")].itertuples():
        worse = theirs.test_error - ours.test_error > error_noise(ours.test_error, rows, rows)
        if worse and theirs.training_error <= ours.training_error:
            return Evidence(True, set=theirs.set, theirs=theirs.test_error, ours=ours.test_error)
    return Evidence(False)


@finding
def a_skewed_set_is_lucky(kernel_choices: DataFrame, kernel_grid: DataFrame) -> Evidence:
    """A skewed set happens to choose the setting with the lowest test error."""
    if kernel_choices.empty or "test_error" not in kernel_grid:
        return Evidence(False)
    best = kernel_choices.test_error == kernel_grid.test_error.min()
    sets = kernel_choices.set[best & (kernel_choices.verdict == "skewed")].tolist()
    return compare(len(sets), ">", 0, sets=sets)
