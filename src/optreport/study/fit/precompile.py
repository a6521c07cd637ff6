"""Compiles the classifiers' loops into a new folder's cache, on the core that idles while a study is planned.

Otherwise the first jobs would each compile all of them.
"""

import numpy as np

from optreport.engine.fingerprint.numba_cache import tie_cache_to_digests
from optreport.study.model import Problem
from optreport.study.models import kernel_svm, logistic_gd, logistic_sgd

if __name__ == "__main__":
    tie_cache_to_digests()  # as in the jobs, which look for the same names
    features = np.random.default_rng(0).normal(size=(20, 2))
    problem = Problem(features, np.sign(features[:, :1]), classifying=True)
    for module in (logistic_gd, logistic_sgd, kernel_svm):
        module.MODEL.fit(problem, module.MODEL.grid(inputs=2, rows=20, columns=2, outputs=1)[:2])
