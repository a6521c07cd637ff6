"""The figures on the linear SVM."""

import numpy as np
from matplotlib.figure import Figure

from optreport.report.figures.curves import chosen_and_all_rates
from optreport.report.figures.style import DASHES, GREEN, ORANGE, RED, SKY, dots, panels, run_figures, values
from optreport.rows import Rows


def _lines_over_points(models: Rows, points: Rows) -> Figure:
    figure, (axes,) = panels(height=2.7)
    for number, label, colour in ((1, -1, SKY), (2, 1, ORANGE)):
        rows = points.where(label=label)
        dots(axes, values(rows, "x1"), values(rows, "x2"), color=colour)
        axes.plot([], [], "o", color=colour, label=f"class {number}")
    axes.set(xlabel="$x_1$", ylabel="$x_2$", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for model, colour, dashes in zip(models, ("black", RED, GREEN), DASHES, strict=False):
        normal = np.array([model["w1"], model["w2"]], dtype=float)
        if normal.any():
            foot = -model["b"] * normal / normal.dot(normal)
            along = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
            axes.axline(
                tuple(foot), tuple(foot + along), color=colour, linestyle=dashes, label=model["model"]
            )
    figure.legend(loc="outside right center")
    return figure


def classifier_lines(classifier_boundaries: Rows, class_points: Rows) -> Figure:
    return _lines_over_points(classifier_boundaries, class_points)


def svm_lines(svm_boundaries: Rows, class_points: Rows) -> Figure:
    return _lines_over_points(svm_boundaries, class_points)


def hinge_losses(hinge_curves: Rows, hinge_rates: Rows, svm_boundaries: Rows) -> Figure:
    return chosen_and_all_rates(hinge_curves, hinge_rates, svm_boundaries[0]["objective"], "mean hinge loss")


if __name__ == "__main__":
    run_figures(classifier_lines, svm_lines, hinge_losses)
