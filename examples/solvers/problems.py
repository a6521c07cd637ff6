"""Three families of smooth convex problems. Each function draws one instance."""

import numpy as np

from optreport.functions.least_squares import LeastSquares
from optreport.functions.margin_losses import LogisticLoss

ROWS, FEATURES, CONDITION = 300, 20, 100


def least_squares(random):
    """The Hessian's eigenvalues run from 1 down to exactly 1 / CONDITION."""
    basis, _ = np.linalg.qr(random.normal(size=(ROWS, FEATURES)))
    return LeastSquares(basis * np.geomspace(1, CONDITION**-0.5, FEATURES), random.normal(size=ROWS))


def logistic(random, scales=1):
    x = random.normal(size=(ROWS, FEATURES))
    labels = np.sign(x @ random.normal(size=FEATURES) / np.sqrt(FEATURES) + random.logistic(size=ROWS))
    return LogisticLoss(x * scales, labels)


def unscaled_logistic(random):
    """The features come in different units, so some instances are much harder than others."""
    return logistic(random, scales=random.lognormal(0, 0.6, FEATURES))
