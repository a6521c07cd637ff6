"""Reads the user's sets before any job runs, and answers with the number of training rows."""

from optreport.experiments.kernel_dataset import read_sets
from optreport.job import run_job

if __name__ == "__main__":
    run_job(lambda train, validation: {"answer": len(read_sets(train, validation)[0])})
