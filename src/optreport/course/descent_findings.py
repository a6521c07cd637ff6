"""What the runs of gradient descent on the MSE show."""

from pandas import DataFrame

from optreport import Evidence, compare, finding
from optreport.course.fits import PARAMETERS, chosen, rate_choice
from optreport.course.limits import SAME_PARAMETERS, mse_noise
from optreport.course.two_classes import Samples
from optreport.functions.least_squares import mean_squared_error
from optreport.solvers.convergence import Spectrum


@finding
def descent_rate_chosen(descent_rates: DataFrame) -> Evidence:
    """A run of gradient descent on the MSE did not diverge, so a rate was chosen."""
    return rate_choice(descent_rates, "mse")


@finding
def more_steps_allow_smaller_rate(descent_rates: DataFrame, descent_rates_long: DataFrame) -> Evidence:
    """The rate chosen for the long budget is smaller than that for the short one."""
    short, long = chosen(descent_rates), chosen(descent_rates_long)
    if short is None or long is None:
        return Evidence(False)
    return compare(long.learning_rate, "<", short.learning_rate)


@finding
def minimiser_is_unique(single_dataset: Samples) -> Evidence:
    """The training MSE curves upwards in every direction."""
    training = single_dataset["training"]
    spectrum = Spectrum(mean_squared_error(training.design, training.targets))
    largest, smallest = spectrum.curvatures[[0, -1]]
    return Evidence(
        bool(spectrum.full_rank),
        smallest_curvature=smallest,
        condition_number=spectrum.condition_number,
        fastest_rate=2 / (largest + smallest),
    )


@finding
def limit_explains_divergence(descent_rates: DataFrame, descent_stability: DataFrame) -> Evidence:
    """The runs that diverged within the short budget are exactly those above the stability limit."""
    unstable = descent_stability.stable == 0
    return Evidence(bool(unstable.any() and unstable.equals(descent_rates.status == "diverged")))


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
