"""The figure on stochastic gradient descent."""

from matplotlib.figure import Figure

from optreport.report.figures.style import BLUE, RED, panels, run_figures, values
from optreport.rows import Rows

ZOOMED_STEPS = 200


def sgd_losses(sgd_curves: Rows) -> Figure:
    figure, (whole, zoom) = panels(2, height=2.3)
    for method, colour, dashes in (("SGD", RED, "-"), ("GD", BLUE, "--")):
        run = sgd_curves.where(method=method)
        steps, loss = values(run, "step"), values(run, "loss")
        end = slice(-min(ZOOMED_STEPS, len(steps) // 2) - 1, None)
        whole.plot(steps, loss, dashes, color=colour, linewidth=1, label=method)
        zoom.plot(steps[end], loss[end], dashes, color=colour, linewidth=1)
    whole.set(title="The whole run", xlabel="step", ylabel="mean log-loss", ylim=(0, None))
    zoom.set(title="The last steps, magnified", xlabel="step", ylabel="mean log-loss")
    whole.legend()
    return figure


if __name__ == "__main__":
    run_figures(sgd_losses)
