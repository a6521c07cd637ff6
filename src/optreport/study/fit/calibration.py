"""From any model's scores to probabilities: Platt's scaling, with one slope and each class's intercept."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from optreport.arrays import Array

CERTAIN = 1e9  # the score of a class that all training rows have; its negative, of one that none has
_MOST_STEPS = 100
_TOLERANCE = 1e-10  # on the decrease that Newton's step promises, for one row


def _by_class(scores: Array) -> tuple[Array, Array]:
    """Returns each class's scores, measured from the highest, and where the class can occur at all."""
    lines = np.stack([-scores[:, 0] / 2, scores[:, 0] / 2]) if scores.shape[1] == 1 else scores.T.copy()
    lines -= lines.max(axis=0)
    possible = lines > -CERTAIN / 2
    return np.where(possible, lines, 0), possible


def _softmax(logits: Array, possible: Array) -> Array:
    logits = np.where(possible, logits, -np.inf)
    powers = np.exp(logits - logits.max(axis=0))
    return powers / powers.sum(axis=0)


@dataclass(frozen=True)
class Calibration:
    """probabilities = softmax(slope × scores + intercepts). Of two classes, the scores are −s/2 and s/2."""

    slope: float
    intercepts: Array

    def __call__(self, scores: Array) -> Array:
        lines, possible = _by_class(scores)
        return _softmax(self.slope * lines + self.intercepts[:, None], possible).T

    @classmethod
    def constant(cls, truth: Array, classes: int) -> Self:
        """Returns a calibration that gives the classes' shares, whatever the scores."""
        return cls(0.0, np.log(np.bincount(truth.astype(int), minlength=classes) + 1 / classes))

    @classmethod
    def fit(cls, scores: Array, truth: Array, classes: int) -> Self:
        """Fits by maximum likelihood, on scores of rows that the model was not trained on."""
        lines, possible = _by_class(scores)
        labels = truth.astype(int)
        usable = possible[labels, np.arange(len(labels))]
        lines, possible, labels = lines[:, usable], possible[:, usable], labels[usable]
        spread = float(np.abs(lines).mean()) if lines.size else 0.0
        if spread < 1e-9:
            return cls.constant(truth, classes)
        # As Platt does, each class lends one row to the others: separable classes then have a finite slope.
        doubt = 1 / (np.bincount(labels, minlength=classes)[labels] + 2)
        targets = np.where(np.arange(classes)[:, None] == labels, 1 - doubt, doubt / (classes - 1)) * possible
        start = np.append(0, cls.constant(truth, classes).intercepts)
        parameters = _newton(lines / spread, possible, targets / targets.sum(axis=0), start)
        # Scores that point the wrong way do so by chance, and are not turned round.
        return (
            cls(parameters[0] / spread, parameters[1:]) if parameters[0] > 0 else cls.constant(truth, classes)
        )


def _newton(lines: Array, possible: Array, targets: Array, parameters: Array) -> Array:
    """Returns the slope and intercepts with the lowest cross-entropy."""
    rows = lines.shape[1]

    def evaluate(point: Array) -> tuple[Array, float]:
        chances = _softmax(point[0] * lines + point[1:, None], possible)
        return chances, -float(np.vdot(targets, np.log(np.maximum(chances, 1e-300))))

    chances, loss = evaluate(parameters)
    for _ in range(_MOST_STEPS):
        excess, deviations = chances - targets, lines - (chances * lines).sum(axis=0)
        gradient, weighted = np.append(np.vdot(excess, lines), excess.sum(axis=1)), chances * deviations
        hessian = np.empty((len(parameters), len(parameters)))
        hessian[0, 0] = np.vdot(weighted, deviations)
        hessian[0, 1:] = hessian[1:, 0] = weighted.sum(axis=1)
        hessian[1:, 1:] = np.diag(chances.sum(axis=1)) - chances @ chances.T
        # The intercepts can all rise together at no cost, so the Hessian is singular.
        step = np.linalg.solve(hessian + 1e-9 * rows * np.eye(len(parameters)), gradient)
        if step @ gradient <= _TOLERANCE * rows:
            break
        while (trial := evaluate(parameters - step))[1] > loss:
            step /= 2
        parameters, (chances, loss) = parameters - step, trial
    return parameters
