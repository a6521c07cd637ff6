"""The samples of Part I's single runs, to hand out."""

import numpy as np

from optreport import options, table
from optreport.course.handouts import plain_csv
from optreport.course.two_classes import Sample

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
