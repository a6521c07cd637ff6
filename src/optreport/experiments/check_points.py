"""Reads the user's points before any job runs, so that a fault in the file is the only message."""

from optreport.experiments.polynomial_dataset import read_points
from optreport.job import run_job

if __name__ == "__main__":
    run_job(lambda data: {"answer": len(read_points(data)[0])})
