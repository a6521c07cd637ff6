"""Each rule's peak memory and longest run time, which profiles/slurm/config.yaml is set from.

python benchmarks/resources.py [snakemake options, such as --config seeds=200]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

# A child's peak starts from that of its parent, so a small parent starts each job.
_WAITER = """
import os, sys
_, status, usage = os.wait4(os.spawnlp(os.P_NOWAIT, "bash", "bash", "-c", sys.argv[1]), 0)
print(usage.ru_maxrss)
sys.exit(status > 0)
"""


def measure(command: str, folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    """The peak megabytes of a shell command's largest process, and its seconds."""
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _WAITER, command], cwd=folder, env=environment)
    return int(printed.split()[-1]) / 1024, time.perf_counter() - began


def measure_rules(folder: Path, *options: str) -> dict[str, tuple[float, float]]:
    """Run the jobs that Snakemake would, one at a time. Megabytes and seconds by rule."""
    snakemake = [sys.executable, "-m", "snakemake", f"--snakefile={PROJECT / 'Snakefile'}", "--cores=1"]
    plan = subprocess.check_output(
        [*snakemake, "--dry-run", "--printshellcmds", *options],
        cwd=folder,
        text=True,
        stderr=subprocess.DEVNULL,
    )
    environment = (
        os.environ
        | ONE_THREAD
        | {"OPTREPORT_PYTHON": sys.executable, "NUMBA_CACHE_DIR": str(folder / "numba")}
    )
    peaks: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
    for rule, command in re.findall(
        r'^rule (\w+):.*?("\$OPTREPORT_PYTHON"[^\n]*) >', plan, re.MULTILINE | re.DOTALL
    ):
        megabytes, seconds = measure(command, folder, environment)
        peaks[rule] = max(peaks[rule][0], megabytes), max(peaks[rule][1], seconds)
    return peaks


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (megabytes, seconds) in measure_rules(Path(scratch), *sys.argv[1:]).items():
            print(f"{name:24}{megabytes:6.0f} MB{seconds:7.1f} s")
