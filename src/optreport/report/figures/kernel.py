"""The figures on the kernel SVM."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from optreport.report.figures.style import BLUE, RED, panels, run_figures, short, spaced, values
from optreport.report.formats import fixed
from optreport.rows import Rows

MOST_LABELS = 6


def error_maps(kernel_grid: Rows) -> Figure:
    penalties, sigmas = list(kernel_grid.groups("penalty")), list(kernel_grid.groups("sigma"))
    errors = {
        part: values(kernel_grid, f"{part}_error").reshape(len(penalties), -1)
        for part in ("training", "validation")
    }
    top = np.nanmax([0.01, *np.ravel(list(errors.values()))])
    figure, pair = panels(2, height=2.3, sharey=True)
    for axes, (part, cells) in zip(pair, errors.items(), strict=True):
        mesh = axes.pcolormesh(cells, cmap="Blues", vmin=0, vmax=top)
        if max(cells.shape) <= MOST_LABELS:
            for (row, column), error in np.ndenumerate(cells):
                colour = "white" if error > 0.6 * top else "black"
                axes.text(column + 0.5, row + 0.5, fixed(error, 3), ha="center", va="center", color=colour)
        for axis, grid in ((axes.xaxis, sigmas), (axes.yaxis, penalties)):
            shown = spaced(range(len(grid)), MOST_LABELS)
            axis.set_ticks(np.add(shown, 0.5), [short(grid[index]) for index in shown])
        axes.set(title=f"{part.capitalize()} error", xlabel="σ")
    if chosen := kernel_grid.chosen:
        corner = sigmas.index(chosen["sigma"]), penalties.index(chosen["penalty"])
        pair[1].add_patch(
            Rectangle(corner, 1, 1, fill=False, edgecolor=RED, linewidth=2, clip_on=False, zorder=3)
        )
    pair[0].set(ylabel="λ", ylim=(len(penalties), 0))
    figure.colorbar(mesh, ax=pair, label="error rate").solids.set_rasterized(False)  # type: ignore[union-attr]
    return figure


def estimate_histograms(kernel_estimates: Rows) -> Figure:
    figure, pair = panels(2, height=2.0, sharex=True, sharey=True)
    finished = kernel_estimates.where(status="converged")
    errors = values(finished, "error")
    # A holdout's error comes in steps. Bins of whole steps, centred on them, show no false gaps.
    steps = np.diff(np.unique(values(finished.where(method="holdout"), "error")))
    step = steps.min() if len(steps) else 0.01
    low, high = (errors.min(), errors.max()) if len(errors) else (0, 0)
    width = step * max(1, np.ceil((high - low) / step / 30))
    edges = np.arange(np.floor(low / step) * step - step / 2, high + width, width) + 1e-9
    for axes, method, colour in zip(pair, ("k-fold", "holdout"), (BLUE, RED), strict=True):
        axes.hist(values(finished.where(method=method), "error"), edges.tolist(), color=colour, rwidth=0.9)
        axes.set(title=method, xlabel="estimated error rate")
    pair[0].set_ylabel("permutations")
    return figure


if __name__ == "__main__":
    run_figures(error_maps, estimate_histograms)
