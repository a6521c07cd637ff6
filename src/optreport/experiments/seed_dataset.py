"""One seed's dataset for the sweeps.

Every sample size starts the stream anew, so all of them share one run of normal draws. The file holds that
run, the population and the stream's progress; `cut_samples` gives the rows for any size up to `capacity`.
"""

from typing import Any

import numpy as np

from optreport.data.matlab_stream import MatlabStream
from optreport.data.two_classes import NORMALS_PER_ROW
from optreport.job import run_job


def seed_dataset(seed: int, capacity: int, test_samples: int, **population: Any) -> dict[str, Any]:
    normals, positions = MatlabStream(seed).randn_with_positions(NORMALS_PER_ROW * (capacity + test_samples))
    pairs_used = np.diff(positions, prepend=0).astype(np.uint8)
    draws = {"seed": seed, "normals": normals, "pairs_used": pairs_used, "test_samples": test_samples}
    return {"dataset": draws | population}


if __name__ == "__main__":
    run_job(seed_dataset)
