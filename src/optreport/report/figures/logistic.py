"""The figures on logistic regression by gradient descent."""

from matplotlib.figure import Figure

from optreport.report.figures.curves import chosen_and_all_rates, learning_curve
from optreport.report.figures.style import run_figures
from optreport.rows import Rows


def logistic_losses(logistic_curves: Rows, logistic_rates: Rows, logistic_minimum: Rows) -> Figure:
    return chosen_and_all_rates(
        logistic_curves, logistic_rates, logistic_minimum[0]["objective"], "mean log-loss"
    )


def logistic_learning_curve(logistic_sizes: Rows, floors: Rows) -> Figure:
    metrics = {f"{part}_error": part for part in ("training", "test", "validation")}
    return learning_curve(
        logistic_sizes, metrics, floors[0]["best_linear_error"], "best linear rule", "error rate"
    )


if __name__ == "__main__":
    run_figures(logistic_losses, logistic_learning_curve)
