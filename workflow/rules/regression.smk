use rule job as closed_form with:
    input:
        stamp=build.stamp("optreport.experiments.closed_form", pick(settings.data, "coefficients")),
        dataset=SINGLE,
    output:
        **tables("closed_form_fits"),
    log:
        "results/logs/closed_form.log",


use rule job as closed_form_sweep with:
    input:
        stamp=build.stamp("optreport.experiments.closed_form_sweep", pick(settings.linear_regression)),
        dataset=PER_SEED,
    output:
        runs="results/runs/closed_form_sweep/seed_{seed}.csv",
    log:
        "results/logs/closed_form_sweep/seed_{seed}.log",


use rule job as closed_form_sizes with:
    input:
        stamp=build.stamp(
            "optreport.experiments.aggregate",
            {"by": ["samples"], "metrics": ["training_mse", "test_mse"]},
            name="closed_form_sizes",
            over=SEEDS,
        ),
        runs=expand(rules.closed_form_sweep.output.runs, seed=SEEDS),
    output:
        table="results/tables/closed_form_sizes.csv",
    log:
        "results/logs/closed_form_sizes.log",


use rule job as closed_form_figures with:
    input:
        **tables("closed_form_sizes", "floors"),
        stamp=build.stamp("optreport.report.figures.closed_form"),
    output:
        **figures("regression_learning_curve"),
    log:
        "results/logs/closed_form_figures.log",


use rule job as linear_descent with:
    input:
        stamp=build.stamp("optreport.experiments.linear_descent", pick(settings.gradient_descent)),
        dataset=SINGLE,
    output:
        **tables(
            "descent_rates",
            "descent_rates_long",
            "descent_parameters",
            "descent_draw_order",
            "descent_stability",
        ),
        **curves("descent_curves"),
    log:
        "results/logs/linear_descent.log",


use rule job as descent_figures with:
    input:
        **tables("descent_parameters"),
        **curves("descent_curves"),
        stamp=build.stamp("optreport.report.figures.descent"),
    output:
        **figures("descent_losses"),
    log:
        "results/logs/descent_figures.log",
