polynomial = settings.polynomial
if polynomial.data:
    with one_line_errors():
        polynomial.data = build.find(polynomial.data, "polynomial.data")
    build.ask("optreport.experiments.check_points", pick(polynomial, "data"), files=[polynomial.data])

POINTS = curves("polynomial_points", "polynomial_truth")
POINTS_FROM = ["data"] if polynomial.data else ["seed", "points", "half_width", "shift"]
REGULARISED = pick(polynomial, "penalties", "tolerance", "max_iterations") | {
    "degree": max(polynomial.degrees)
}


use rule job as polynomial_dataset with:
    input:
        stamp=build.stamp(
            "optreport.experiments.polynomial_dataset",
            pick(polynomial, *POINTS_FROM),
            files=[polynomial.data],
        ),
    output:
        **POINTS,
    log:
        "results/logs/polynomial_dataset.log",


use rule job as polynomial_degrees with:
    input:
        **POINTS,
        stamp=build.stamp(
            "optreport.experiments.polynomial_degrees",
            pick(polynomial, "degrees", "tolerance", "max_iterations"),
        ),
    output:
        **tables("polynomial_degrees"),
        **curves("polynomial_degree_fits"),
    log:
        "results/logs/polynomial_degrees.log",


use rule job as polynomial_scaled with:
    input:
        **POINTS,
        stamp=build.stamp(
            "optreport.experiments.polynomial_penalties",
            REGULARISED | {"prescale": True},
            name="polynomial_scaled",
        ),
    output:
        table="results/tables/polynomial_scaled.csv",
        fits="results/curves/polynomial_scaled_fits.csv",
        convergence="results/curves/polynomial_scaled_convergence.csv",
        paths="results/curves/polynomial_scaled_paths.csv",
    log:
        "results/logs/polynomial_scaled.log",


use rule job as polynomial_unscaled with:
    input:
        **POINTS,
        stamp=build.stamp(
            "optreport.experiments.polynomial_penalties",
            REGULARISED | {"prescale": False},
            name="polynomial_unscaled",
        ),
    output:
        table="results/tables/polynomial_unscaled.csv",
        fits="results/curves/polynomial_unscaled_fits.csv",
        convergence="results/curves/polynomial_unscaled_convergence.csv",
    log:
        "results/logs/polynomial_unscaled.log",


use rule job as polynomial_figures with:
    input:
        **POINTS,
        **tables("polynomial_degrees"),
        **curves("polynomial_degree_fits", "polynomial_scaled_fits", "polynomial_scaled_paths"),
        **curves(
            "polynomial_scaled_convergence", "polynomial_unscaled_fits", "polynomial_unscaled_convergence"
        ),
        stamp=build.stamp("optreport.report.figures.polynomial"),
    output:
        **figures(
            "degree_fits",
            "degree_costs",
            "penalty_fits",
            "weight_paths",
            "penalty_convergence",
            "unscaled_runs",
        ),
    log:
        "results/logs/polynomial_figures.log",
