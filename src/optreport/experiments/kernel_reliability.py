"""How much each validation method's estimate moves from one permutation to the next."""

import math
from collections.abc import Sequence
from typing import Any

from optreport.experiments.aggregate import describe
from optreport.job import run_job
from optreport.rows import Rows


def kernel_reliability(runs: Sequence[Rows], permutations: int) -> dict[str, Any]:
    estimates = Rows(row for block in runs for row in block if row["permutation"] <= permutations)
    rows = []
    for method, group in estimates.groups("method").items():
        errors = group.where(status="converged").column("error")
        rows.append(
            {"method": method, "permutations": len(errors), "unfinished": len(group) - len(errors)}
            | {f"error_{name}": value for name, value in describe(errors).items()}
            | {"lowest": min(errors, default=math.nan), "highest": max(errors, default=math.nan)}
        )
    return {"kernel_reliability": rows, "kernel_estimates": estimates}


if __name__ == "__main__":
    run_job(kernel_reliability)
