"""Linear regression by gradient descent: the grid of rates at two budgets, against the closed form."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import experiment, figure, options, table
from optreport.course.fits import Row, chosen, named, parameters_of, scored, split_of, try_rates
from optreport.course.plots import REFERENCE_LINE, all_rates
from optreport.course.two_classes import Sample, Samples
from optreport.functions.least_squares import LeastSquares, mean_squared_error
from optreport.plotting import panels
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent


def _loss(training: Sample) -> LeastSquares:
    return mean_squared_error(training.design, training.targets)


@experiment
@options(
    config="gradient_descent",
    outputs=("tables/descent_rates.csv", "tables/descent_rates_long.csv", "curves/descent_curves.csv"),
)
def linear_descent(
    single_dataset: Samples, learning_rates: Sequence[float], iterations: int, long_iterations: int
) -> dict[str, DataFrame]:
    """Gradient descent on the MSE at each rate, for the short and for the long budget."""
    loss, parts = _loss(single_dataset["training"]), split_of(single_dataset)
    short, _ = try_rates(loss, learning_rates, iterations, "mse", parts)
    long, curves = try_rates(loss, learning_rates, long_iterations, "mse", parts)
    short = short.drop(columns="late_swing")
    return {"descent_rates": short, "descent_rates_long": long, "descent_curves": curves}


@table
def descent_parameters(single_dataset: Samples, descent_rates: DataFrame) -> DataFrame:
    """The closed form and the chosen run, on the same rows."""
    training = single_dataset["training"]
    exact = least_squares(training.design, training.targets)
    methods = {"closed form": exact}
    if (best := chosen(descent_rates)) is not None:
        methods["gradient descent"] = parameters_of(best)
    return DataFrame(
        {"method": method, **named(theta), "training_mse": training.mse(theta)}
        | {"largest_miss": np.abs(theta - exact).max()}
        for method, theta in methods.items()
    )


@experiment
@options(config="gradient_descent")
def descent_draw_order(single_dataset: Samples, descent_rates: DataFrame, iterations: int) -> Iterator[Row]:
    """The chosen rate, with the test set drawn after the other rows and before them."""
    if (best := chosen(descent_rates)) is None:
        return
    for order, prefix in (("training data first", ""), ("test data first", "reversed_")):
        parts = split_of(single_dataset, prefix)
        loss = _loss(parts["training"])
        fit = gradient_descent(loss, np.zeros(3), Stopping(iterations), learning_rate=best.learning_rate)
        yield {"order": order} | scored(fit, "mse", parts)


@table
@options(config="gradient_descent")
def descent_stability(
    single_dataset: Samples, learning_rates: Sequence[float], target_excess: float
) -> DataFrame:
    """What the curvatures of the loss predict for each rate."""
    spectrum = Spectrum(_loss(single_dataset["training"]))
    return DataFrame(
        {
            "learning_rate": rate,
            "largest_curvature": spectrum.curvatures[0],
            "stability_limit": spectrum.stability_limit,
            "stable": int(rate < spectrum.stability_limit),
            "growth_per_step": np.abs(1 - rate * spectrum.curvatures).max(),
            "steps_needed": spectrum.steps_to_excess(rate, target_excess),
        }
        for rate in learning_rates
    )


@figure
def descent_losses(descent_curves: DataFrame, descent_parameters: DataFrame) -> Figure:
    drawing, (axes,) = panels(height=2.3)
    all_rates(axes, descent_curves)
    axes.axhline(descent_parameters.training_mse[0], label="minimum", **REFERENCE_LINE)
    axes.set_ylabel("training MSE")
    drawing.legend(loc="outside right center")
    return drawing
