"""Linear regression by gradient descent: the grid of rates at two budgets, against the closed form."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, NEAR, SAME_PARAMETERS, mse_noise
from optreport.course.part_one.fits import (
    PARAMETERS,
    Row,
    named,
    parameters_of,
    rate_choice,
    scored,
    split_of,
    try_rates,
)
from optreport.course.part_one.plots import REFERENCE_LINE, all_rates
from optreport.course.part_one.two_classes import Sample, Samples
from optreport.course.summaries import chosen_row
from optreport.functions.least_squares import LeastSquares, mean_squared_error
from optreport.plotting import panels
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Status, Stopping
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
    if (best := chosen_row(descent_rates)) is not None:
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
    if (best := chosen_row(descent_rates)) is None:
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


@table
def descent_curvature(single_dataset: Samples) -> DataFrame:
    """The extreme eigenvalues of the Hessian. The condition number is infinite if one of them is zero."""
    spectrum = Spectrum(_loss(single_dataset["training"]))
    largest, smallest = spectrum.curvatures[[0, -1]]
    curvatures = {"largest": largest, "smallest": smallest if spectrum.full_rank else 0.0}
    rates = {"stability_limit": spectrum.stability_limit, "fastest_rate": 2 / (largest + smallest)}
    return DataFrame([curvatures | {"condition_number": spectrum.condition_number} | rates])


@table
def descent_budgets(
    descent_rates: DataFrame, descent_rates_long: DataFrame, descent_stability: DataFrame
) -> DataFrame:
    """Both budgets side by side, with the steps that each stable rate is predicted to need."""
    shown = ["training_mse", "validation_mse", "chosen"]
    short, long = descent_rates[shown].add_prefix("short_"), descent_rates_long[shown].add_prefix("long_")
    both = descent_rates[["learning_rate"]].join([short, long])
    needed = descent_stability.steps_needed.where(descent_stability.stable == 1)
    return both.assign(chosen=both.short_chosen | both.long_chosen, steps_needed=needed)


@figure
def descent_losses(descent_curves: DataFrame, descent_parameters: DataFrame) -> Figure:
    drawing, (axes,) = panels(height=2.3)
    all_rates(axes, descent_curves)
    axes.axhline(descent_parameters.training_mse[0], label="minimum", **REFERENCE_LINE)
    axes.set_ylabel("training MSE")
    drawing.legend(loc="outside right center")
    return drawing


@finding
def descent_rate_chosen(descent_rates: DataFrame) -> Evidence:
    """A run of gradient descent on the MSE did not diverge, so a rate was chosen."""
    return rate_choice(descent_rates, "mse")


@finding
def more_steps_allow_smaller_rate(descent_rates: DataFrame, descent_rates_long: DataFrame) -> Evidence:
    """With the long budget a smaller rate is chosen, which validates as well as the short one's choice."""
    short, long = chosen_row(descent_rates), chosen_row(descent_rates_long)
    if short is None or long is None:
        return Evidence(False)
    caught_up = long.validation_mse <= short.validation_mse + 2 * SAME_PARAMETERS
    return Evidence(caught_up and long.learning_rate < short.learning_rate, rate=long.learning_rate)


@finding
@options(config="gradient_descent")
def rate_trades_against_steps(
    descent_rates: DataFrame, descent_rates_long: DataFrame, iterations: int, long_iterations: int
) -> Evidence:
    """Unfinished runs with the same product of rate and steps end at nearly the same training MSE."""
    lowest = descent_rates_long.training_mse.min()
    unfinished = descent_rates[descent_rates.training_mse > CLEARLY * lowest + SAME_PARAMETERS]
    pairs = [
        (short, long)
        for short, long in product(unfinished.itertuples(), descent_rates_long.itertuples())
        if math.isclose(short.learning_rate * iterations, long.learning_rate * long_iterations)
    ]
    if not pairs:
        return Evidence(False)
    agree = all(math.isclose(short.training_mse, long.training_mse, rel_tol=NEAR) for short, long in pairs)
    short, long = pairs[-1]
    return Evidence(agree, pairs=len(pairs), short_rate=short.learning_rate, long_rate=long.learning_rate)


@finding
def minimiser_is_unique(descent_curvature: DataFrame) -> Evidence:
    """The training MSE curves upwards in every direction."""
    return compare(descent_curvature.smallest[0], ">", 0)


@finding
def limit_explains_divergence(descent_rates: DataFrame, descent_stability: DataFrame) -> Evidence:
    """The runs that diverged within the short budget are exactly those above the stability limit."""
    unstable = descent_stability.stable == 0
    return Evidence(unstable.any() and unstable.equals(descent_rates.status == Status.DIVERGED))


@finding
def descent_matches_closed_form(descent_parameters: DataFrame, descent_rates: DataFrame) -> Evidence:
    """The chosen run's parameters equal the closed form's at four decimals."""
    if len(descent_parameters) == 1:
        return Evidence(False)
    misses = (descent_rates[PARAMETERS] - descent_parameters.loc[0, PARAMETERS].astype(float)).abs()
    rates = descent_rates.learning_rate[misses.max(axis="columns") < SAME_PARAMETERS].tolist()
    return compare(descent_parameters.largest_miss[1], "<", SAME_PARAMETERS, matching_rates=rates)


@finding
def validation_agrees_with_test(descent_draw_order: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The chosen run's validation and test MSE differ by no more than sampling explains."""
    if descent_draw_order.empty:
        return Evidence(False)
    validation, test = descent_draw_order.validation_mse, descent_draw_order.test_mse
    return compare(
        abs(validation[0] - test[0]),
        "≤",
        mse_noise(test[0], split_sizes.validation[0], split_sizes.test[0]) + SAME_PARAMETERS,
        validation_moves=abs(validation[1] - validation[0]),
        test_moves=abs(test[1] - test[0]),
    )
