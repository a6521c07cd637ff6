"""The report's methods in plain NumPy, for a reader to copy.

The report's numbers come from the faster solvers in optreport.solvers. tests/course/test_listings.py checks
that each function here gives what they give.
"""

import numpy as np
from scipy.optimize import linprog


def least_squares(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def descend(direction, X, y, rate, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - rate * direction(theta, X, y)
    return theta


def mse_gradient(theta, X, y):
    return 2 * X.T @ (X @ theta - y) / len(y)


def log_loss_gradient(theta, X, y):
    wrong = np.exp(-np.logaddexp(0, y * (X @ theta)))  # s(-z), without overflow
    return -X.T @ (wrong * y) / len(y)


def newton_direction(theta, X, y):
    s = np.exp(-np.logaddexp(0, -X @ theta))
    hessian = (X.T * s * (1 - s)) @ X / len(y)
    return np.linalg.solve(hessian, log_loss_gradient(theta, X, y))


def sgd(X, y, rate, steps, batch_size, random):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        batch = random.integers(len(y), size=batch_size)
        theta = theta - rate * log_loss_gradient(theta, X[batch], y[batch])
    return theta


def svm_primal(X, y):
    Z, (n, size) = y[:, np.newaxis] * X, X.shape
    costs = np.r_[np.ones(n), np.zeros(size)]  # of the slacks, and then of theta
    bounds = [(0, None)] * n + [(None, None)] * size
    return linprog(costs, A_ub=-np.c_[np.eye(n), Z], b_ub=-np.ones(n), bounds=bounds).x[n:]


def svm_dual(X, y):
    Z, (n, size) = y[:, np.newaxis] * X, X.shape
    return -linprog(-np.ones(n), A_eq=Z.T, b_eq=np.zeros(size), bounds=(0, 1)).eqlin.marginals


def hinge_subgradient(theta, X, y):
    short = y * (X @ theta) < 1
    return -X[short].T @ y[short] / len(y)


def proximal_gradient(gradient, prox, w, rate, steps):
    for _ in range(steps):
        w = prox(w - rate * gradient(w), rate)
    return w


def fista(gradient, prox, w, rate, steps):
    ahead, t = w, 1
    for _ in range(steps):
        previous, w = w, prox(ahead - rate * gradient(ahead), rate)
        if (ahead - w) @ (w - previous) > 0:  # the momentum points uphill: restart
            t = 1
        next_t = (1 + np.sqrt(1 + 4 * t**2)) / 2
        ahead, t = w + (t - 1) / next_t * (w - previous), next_t
    return w


def fit_polynomial(x, y, degree, q, penalty, steps, solver=proximal_gradient):
    r = (2 * x - x.max() - x.min()) / (x.max() - x.min())
    X = np.vander(r, degree + 1, increasing=True)

    def prox(u, rate):
        if q == 2:
            return u / (1 + 2 * rate * penalty)
        return np.sign(u) * np.maximum(np.abs(u) - rate * penalty, 0)

    rate = 1 / np.linalg.norm(X.T @ X, 2)
    return solver(lambda w: X.T @ (X @ w - y), prox, np.zeros(degree + 1), rate, steps)


def kernel(A, B, sigma):
    return np.exp(-np.sum((A[:, np.newaxis] - B) ** 2, axis=2) / (2 * sigma**2))


def train_svm(x, y, penalty, sigma, steps):
    Q = np.outer(y, y) * kernel(x, x, sigma) / penalty
    nu, rate = np.zeros(len(y)), 1 / np.linalg.norm(Q, 2)
    for _ in range(steps):
        nu = np.clip(nu - rate * (Q @ nu + 1), -1 / len(y), 0)
    return lambda new: np.where(kernel(new, x, sigma) @ (-nu * y / penalty) >= 0, 1, -1)


def coordinate_descent(Q, sweeps):
    nu = np.zeros(len(Q))
    for _ in range(sweeps):
        for i in range(len(Q)):
            nu[i] = np.clip(nu[i] - (Q[i] @ nu + 1) / Q[i, i], -1 / len(Q), 0)
    return nu


def held_out_error(train, x, y, rows):
    predict = train(np.delete(x, rows, axis=0), np.delete(y, rows))
    return np.mean(predict(x[rows]) != y[rows])


def holdout(train, x, y, size, random):
    return held_out_error(train, x, y, random.permutation(len(y))[:size])


def cross_validation(train, x, y, folds, random):
    order = random.permutation(len(y))
    return np.mean([held_out_error(train, x, y, order[fold::folds]) for fold in range(folds)])
