"""The process in which `optreport debug` runs its cell."""

import pickle
import sys

from optreport.engine.faults import explain
from optreport.engine.fingerprint.sources import import_exactly
from optreport.engine.plan.planner import load
from optreport.engine.review.debug import debug


def main() -> None:
    import_exactly()
    request, name, labels = pickle.loads(bytes.fromhex(sys.argv[1]))
    try:
        project, step = load(request).plan.step(name)
        sys.exit(0 if debug(request, project, step, labels) else 1)
    except Exception as error:
        sys.exit(f"error: {explain(error)}")


if __name__ == "__main__":
    main()
