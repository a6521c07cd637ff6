"""A linear model's weights, under the names of the table's columns and categories."""

from collections.abc import Iterator, Sequence

from optreport.study.fit.member import Member
from optreport.study.predictor import Predictor
from optreport.study.prepare.calendar import PART_LABELS, Column
from optreport.study.prepare.columns import Feature
from optreport.study.prepare.records import TableProfile


def _input_names(
    features: Sequence[Feature], columns: Sequence[Column], slots: Sequence[list[int] | None]
) -> Iterator[tuple[str, str]]:
    named = [(feature.name, feature.categories) for feature in features]
    named += [
        (feature.name, PART_LABELS[part])
        for feature, column in zip(features, columns, strict=True)
        for part in column.calendar
    ]
    for (name, categories), own in zip(named, slots, strict=True):
        if own is None or categories is None:
            yield name, ""
        else:
            yield from (
                (name, "(rare ones)" if slot == own[-1] else categories[own.index(slot)])
                for slot in range(max(own) + 1)
            )


def linear_weights(
    member: Member, features: Sequence[Feature], columns: Sequence[Column], profile: TableProfile
) -> list[tuple[str, str, str, float, float]]:
    """Class, feature, category, weight, and weight for one unit of the feature; largest first."""
    assert member.preprocessor is not None and isinstance(member.predictor, Predictor)
    names, classes = list(_input_names(features, columns, member.preprocessor.slots)), profile["classes"]
    outputs, weights = classes or [profile["target"]], member.predictor.weights
    if profile["positive"] is not None:  # the one score is for the second class
        outputs, weights = [profile["positive"]], weights if profile["positive"] == classes[1] else -weights
    rows = []
    for output, own in zip(outputs, weights.T, strict=True):
        terms = zip(names, own, member.preprocessor.factors, strict=True)
        # Rounding must not reorder ties.
        ranked = sorted(terms, key=lambda term: -abs(float(f"{term[1]:.9g}")))
        rows += [(output, *name, weight, weight * factor) for name, weight, factor in ranked]
    return rows
