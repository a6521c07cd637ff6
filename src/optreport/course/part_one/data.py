"""Part I's samples, the files that hand them out, and the lowest errors that a linear model can have."""

from typing import Any

import numpy as np
from pandas import DataFrame

from optreport import dataset, options, table
from optreport.course.handouts import plain_csv
from optreport.course.part_one.matlab_stream import MatlabStream
from optreport.course.part_one.two_classes import Pairs, Population, Sample, Samples, best_linear_error


@dataset
@options(config=("data", "derived"))
def single_dataset(
    population: dict[str, Any],
    seed: int,
    samples: int,
    small_samples: int,
    test_samples: int,
    training_fraction: float,
) -> Samples:
    """The samples of the single runs. Each of the three orders of draws starts the stream anew."""
    draw, stream = Population(**population).draw, MatlabStream(seed)
    sizes = {"whole": samples, "whole_test": test_samples, "small": small_samples}
    drawn = {name: draw(stream, n) for name, n in sizes.items()}

    stream = MatlabStream(seed)
    drawn["training"], drawn["validation"] = draw(stream, samples).split(stream, training_fraction)
    drawn["test"] = draw(stream, test_samples)

    stream = MatlabStream(seed)
    drawn["reversed_test"] = draw(stream, test_samples)
    training, validation = draw(stream, samples).split(stream, training_fraction)
    return drawn | {"reversed_training": training, "reversed_validation": validation}


@table
def split_sizes(single_dataset: Samples) -> DataFrame:
    """The rows in each part of the single runs' split."""
    return DataFrame([{name: len(single_dataset[name]) for name in ("training", "validation", "test")}])


@table
@options(config="data")
def classes(class_means: Pairs, class_variances: Pairs) -> DataFrame:
    """The two Gaussian classes."""
    moments: dict[str, Any] = {
        f"{name}_{feature}": column
        for name, pairs in (("mean", class_means), ("variance", class_variances))
        for feature, column in enumerate(np.transpose(pairs), 1)
    }
    return DataFrame({"class": [1, 2], "label": [-1, 1]} | moments)


@table
@options(config="data")
def floors(class_means: Pairs, class_variances: Pairs, noise_variance: float) -> DataFrame:
    """The lowest MSE and the lowest error rate that a linear model can have on new rows."""
    lowest = best_linear_error(np.array(class_means), np.array(class_variances))
    return DataFrame([{"noise_variance": noise_variance, "best_linear_error": lowest}])


# The three groups are separate draws, each with its own test set.
FILES = {
    "unsplit_training": "whole",
    "unsplit_small": "small",
    "unsplit_test": "whole_test",
    "split_training": "training",
    "split_validation": "validation",
    "split_test": "test",
    "test_first_training": "reversed_training",
    "test_first_validation": "reversed_validation",
    "test_first_test": "reversed_test",
}


@table
@options(outputs=[f"data/{file}.csv" for file in FILES])
def classes_handout(single_dataset: dict[str, Sample]) -> dict[str, str]:
    samples = {file: single_dataset[name] for file, name in FILES.items()}
    return {
        file: plain_csv(
            ["x1", "x2", "y", "label"], np.column_stack([rows.design[:, 1:], rows.targets, rows.labels])
        )
        for file, rows in samples.items()
    }
