"""The decision boundaries of Part I's classifiers, and the points that they are drawn over."""

import math
from collections.abc import Mapping

import numpy as np
from pandas import DataFrame, Series

from optreport import Evidence, compare, options, table
from optreport.course.limits import SAME_BOUNDARY
from optreport.course.part_one.fits import PARAMETERS, Row, parameters_of
from optreport.course.part_one.two_classes import Sample, Samples

MOST_POINTS_DRAWN = 2000


def line(model: Series, threshold: float = 0.0) -> Row:
    """b + w₁x₁ + w₂x₂ = threshold as x₂ = slope·x₁ + intercept. A vertical line has neither."""
    w2 = model.w2 or math.nan
    return {"slope": -model.w1 / w2, "intercept": (threshold - model.b) / w2}


def side_by_side(models: Mapping[str, Series | None], test: Sample) -> DataFrame:
    """Each model that exists, on one test set, and how often it disagrees there with the first."""
    found = {name: model for name, model in models.items() if model is not None}
    sides = [test.design @ parameters_of(model) >= 0 for model in found.values()]
    return DataFrame(
        {"model": name, **model[[*PARAMETERS, "objective", "training_error"]], **line(model)}
        | {"test_error": np.mean(side != (test.labels > 0)), "disagreement": np.mean(side != sides[0])}
        for (name, model), side in zip(found.items(), sides, strict=True)
    )


def alike(disagreement: float, test_rows: int, **more: object) -> Evidence:
    """Whether two classifiers are practically one. A test set too small to show that does not count."""
    return compare(disagreement, "<", SAME_BOUNDARY - 1 / test_rows, **more)


@table
@options(outputs=("curves/class_points.csv",))
def class_points(single_dataset: Samples) -> DataFrame:
    """The sample that the boundaries are drawn over, thinned if it is large."""
    whole = single_dataset["whole"]
    points = DataFrame(
        {"x1": whole.design[:, 1], "x2": whole.design[:, 2], "label": whole.labels.astype(int)}
    )
    return points[:: math.ceil(len(whole) / MOST_POINTS_DRAWN)]
