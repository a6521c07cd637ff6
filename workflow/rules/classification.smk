ERRORS = ["training_error", "validation_error", "test_error"]


use rule job as logistic_regression with:
    input:
        stamp=build.stamp(
            "optreport.experiments.logistic_regression",
            pick(settings.logistic_regression, "learning_rates", "iterations"),
        ),
        dataset=SINGLE,
    output:
        **tables("logistic_rates", "logistic_minimum"),
        **curves("logistic_curves"),
    log:
        "results/logs/logistic_regression.log",


use rule job as logistic_sweep with:
    input:
        **tables("logistic_rates"),
        stamp=build.stamp(
            "optreport.experiments.logistic_sweep",
            pick(settings.logistic_regression, "sample_sizes", "iterations")
            | pick(settings.data, "training_fraction"),
        ),
        dataset=PER_SEED,
    output:
        runs="results/runs/logistic_sweep/seed_{seed}.csv",
    log:
        "results/logs/logistic_sweep/seed_{seed}.log",


use rule job as logistic_sizes with:
    input:
        stamp=build.stamp(
            "optreport.experiments.aggregate",
            {"by": ["samples", "training_rows"], "metrics": ERRORS},
            name="logistic_sizes",
            over=SEEDS,
        ),
        runs=expand(rules.logistic_sweep.output.runs, seed=SEEDS),
    output:
        table="results/tables/logistic_sizes.csv",
    log:
        "results/logs/logistic_sizes.log",


use rule job as logistic_figures with:
    input:
        **tables("logistic_rates", "logistic_minimum", "logistic_sizes", "floors"),
        **curves("logistic_curves"),
        stamp=build.stamp("optreport.report.figures.logistic"),
    output:
        **figures("logistic_losses", "logistic_learning_curve"),
    log:
        "results/logs/logistic_figures.log",


use rule job as sgd_sweep with:
    input:
        **tables("logistic_rates"),
        stamp=build.stamp("optreport.experiments.sgd_sweep", pick(settings.sgd, "batch_sizes", "iterations")),
        single=SINGLE,
        dataset=PER_SEED,
    output:
        runs="results/runs/sgd_sweep/seed_{seed}.csv",
    log:
        "results/logs/sgd_sweep/seed_{seed}.log",


use rule job as sgd_batches with:
    input:
        stamp=build.stamp(
            "optreport.experiments.aggregate",
            {"by": ["batch_size"], "metrics": ERRORS, "choose": True},
            name="sgd_batches",
            over=SEEDS,
        ),
        runs=expand(rules.sgd_sweep.output.runs, seed=SEEDS),
    output:
        table="results/tables/sgd_batches.csv",
    log:
        "results/logs/sgd_batches.log",


use rule job as sgd_run with:
    input:
        **tables("logistic_rates", "logistic_minimum", "sgd_batches"),
        stamp=build.stamp(
            "optreport.experiments.sgd_run",
            pick(settings.sgd, "iterations", "target_progress") | {"seed": SEEDS[-1]},
        ),
        single=SINGLE,
        dataset=PER_SEED.format(seed=SEEDS[-1]),
    output:
        **tables("sgd_work"),
        **curves("sgd_curves"),
    log:
        "results/logs/sgd_run.log",


use rule job as sgd_figures with:
    input:
        **curves("sgd_curves"),
        stamp=build.stamp("optreport.report.figures.sgd"),
    output:
        **figures("sgd_losses"),
    log:
        "results/logs/sgd_figures.log",


use rule job as linear_programme with:
    input:
        stamp=build.stamp("optreport.experiments.linear_programme"),
        dataset=SINGLE,
    output:
        **tables("svm_programme"),
    log:
        "results/logs/linear_programme.log",


use rule job as hinge_descent with:
    input:
        stamp=build.stamp("optreport.experiments.hinge_descent", pick(settings.hinge_descent)),
        dataset=SINGLE,
    output:
        **tables("hinge_rates"),
        **curves("hinge_curves"),
    log:
        "results/logs/hinge_descent.log",


use rule job as boundaries with:
    input:
        **tables("svm_programme", "logistic_rates", "sgd_work", "hinge_rates"),
        stamp=build.stamp("optreport.experiments.boundaries"),
        dataset=SINGLE,
    output:
        **tables("classifier_boundaries", "svm_boundaries"),
        **curves("class_points"),
    log:
        "results/logs/boundaries.log",


use rule job as svm_figures with:
    input:
        **tables("classifier_boundaries", "svm_boundaries", "hinge_rates"),
        **curves("class_points", "hinge_curves"),
        stamp=build.stamp("optreport.report.figures.svm"),
    output:
        **figures("classifier_lines", "svm_lines", "hinge_losses"),
    log:
        "results/logs/svm_figures.log",
