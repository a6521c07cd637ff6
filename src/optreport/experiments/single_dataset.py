"""The samples of Part I's single runs. Each of the three orders of draws starts the stream anew."""

from typing import Any

from optreport.data.matlab_stream import MatlabStream
from optreport.data.two_classes import draw
from optreport.job import run_job


def single_dataset(
    seed: int,
    samples: int,
    small_samples: int,
    test_samples: int,
    training_fraction: float,
    **population: Any,
) -> dict[str, Any]:
    drawn = {}
    stream = MatlabStream(seed)
    for name, n in (("whole", samples), ("whole_test", test_samples), ("small", small_samples)):
        drawn[name] = draw(population, stream, n)

    stream = MatlabStream(seed)
    drawn["training"], drawn["validation"] = draw(population, stream, samples).split(
        stream, training_fraction
    )
    drawn["test"] = draw(population, stream, test_samples)

    stream = MatlabStream(seed)
    drawn["reversed_test"] = draw(population, stream, test_samples)
    drawn["reversed_training"], drawn["reversed_validation"] = draw(population, stream, samples).split(
        stream, training_fraction
    )
    return {
        "dataset": {key: a for name, sample in drawn.items() for key, a in sample.to_arrays(name).items()}
    }


if __name__ == "__main__":
    run_job(single_dataset)
