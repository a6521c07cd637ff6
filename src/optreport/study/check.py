"""Reads a study's files before any job runs. The task that it finds decides which models get rules."""

from collections.abc import Sequence
from typing import Any

from optreport.job import run_job
from optreport.study.columns import Feature
from optreport.study.prepare import prepare
from optreport.study.validation_file import read_validation_file


def check(validation: Sequence[str], **settings: Any) -> dict[str, Any]:
    profile = prepare(**settings)["profile"]
    features = [Feature(**feature) for feature in profile["features"]]
    for file in validation:
        read_validation_file(file, settings["layout"], features, profile["target"], profile["classes"])
    return {"answer": profile["task"]}


if __name__ == "__main__":
    run_job(check)
