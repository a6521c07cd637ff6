"""The figure on closed-form regression."""

from matplotlib.figure import Figure

from optreport.report.figures.curves import learning_curve
from optreport.report.figures.style import run_figures
from optreport.rows import Rows


def regression_learning_curve(closed_form_sizes: Rows, floors: Rows) -> Figure:
    metrics = {"training_mse": "training", "test_mse": "test"}
    return learning_curve(
        closed_form_sizes, metrics, floors[0]["noise_variance"], "noise variance", "mean squared error"
    )


if __name__ == "__main__":
    run_figures(regression_learning_curve)
