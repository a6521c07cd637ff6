"""Linear regression by gradient descent: the grid of rates at two budgets, against the closed form."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.two_classes import Sample
from optreport.experiments.records import named, rate_curves, rate_table, samples, scored
from optreport.functions.least_squares import mean_squared_error
from optreport.job import run_job
from optreport.rows import Row
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Stopping, curve_steps
from optreport.solvers.gradient_descent import gradient_descent, gradient_descent_grid


def linear_descent(
    dataset: Mapping[str, Array],
    learning_rates: Sequence[float],
    iterations: int,
    long_iterations: int,
    target_excess: float,
) -> dict[str, Any]:
    parts = samples(dataset, "training", "validation", "test")
    training = parts["training"]
    loss = mean_squared_error(training.design, training.targets)
    short = gradient_descent_grid(loss, np.zeros(3), iterations, learning_rates=learning_rates)
    long = gradient_descent_grid(
        loss, np.zeros(3), long_iterations, learning_rates=learning_rates, record=curve_steps(long_iterations)
    )
    rates = rate_table(learning_rates, short, "mse", parts)
    exact, spectrum = least_squares(training.design, training.targets), Spectrum(loss)

    parameters = [{"method": "closed form", **named(exact), "training_mse": loss(exact), "largest_miss": 0}]
    if chosen := rates.chosen:
        theta = short[rates.index(chosen)].parameters
        miss = np.abs(theta - exact).max()
        parameters.append(
            {"method": "gradient descent", **named(theta), "training_mse": loss(theta), "largest_miss": miss}
        )
    return {
        "descent_rates": rates,
        "descent_rates_long": rate_table(learning_rates, long, "mse", parts),
        "descent_curves": rate_curves(learning_rates, long),
        "descent_parameters": parameters,
        "descent_draw_order": _draw_orders(dataset, chosen, iterations) if chosen else [],
        "descent_stability": [
            {
                "learning_rate": rate,
                "largest_curvature": spectrum.curvatures[0],
                "stability_limit": spectrum.stability_limit,
                "stable": rate < spectrum.stability_limit,
                "growth_per_step": np.abs(1 - rate * spectrum.curvatures).max(),
                "steps_needed": spectrum.steps_to_excess(rate, target_excess),
            }
            for rate in learning_rates
        ],
    }


def _draw_orders(dataset: Mapping[str, Array], chosen: Row, iterations: int) -> list[Row]:
    rows = []
    for order, prefix in (("training data first", ""), ("test data first", "reversed_")):
        parts = {
            name: Sample.from_arrays(dataset, prefix + name) for name in ("training", "validation", "test")
        }
        loss = mean_squared_error(parts["training"].design, parts["training"].targets)
        fit = gradient_descent(loss, np.zeros(3), Stopping(iterations), learning_rate=chosen["learning_rate"])
        rows.append({"order": order} | scored(fit, "mse", **parts))
    return rows


if __name__ == "__main__":
    run_job(linear_descent)
