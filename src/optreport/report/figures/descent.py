"""The figure on linear regression by gradient descent."""

from matplotlib.figure import Figure

from optreport.report.figures.curves import all_rates
from optreport.report.figures.style import logarithmic, panels, run_figures
from optreport.rows import Rows


def descent_losses(descent_curves: Rows, descent_parameters: Rows) -> Figure:
    figure, (axes,) = panels(height=2.4)
    start, minimum = descent_curves[0]["loss"], descent_parameters[0]["training_mse"]
    all_rates(axes, descent_curves, minimum, "training MSE")
    if start > 0:
        logarithmic(axes, "y")
        axes.set_ylim(max(minimum, 1e-12 * start) / 1.5, 8 * start)
    figure.legend(loc="outside right center")
    return figure


if __name__ == "__main__":
    run_figures(descent_losses)
