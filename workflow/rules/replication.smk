with one_line_errors():
    DIFFERING = unpublished_settings(settings)


use rule job as replication with:
    input:
        **tables("closed_form_fits", "closed_form_sizes", "descent_rates", "descent_rates_long"),
        **tables("descent_draw_order", "descent_parameters", "logistic_rates", "logistic_sizes"),
        **tables("sgd_batches", "sgd_work", "svm_programme", "hinge_rates"),
        stamp=build.stamp(
            "optreport.experiments.replication",
            {"differing": DIFFERING, "sgd_iterations": settings.sgd.iterations},
            assets=[CONFIG / "published.csv"],
        ),
        single=SINGLE,
        datasets=expand(PER_SEED, seed=[] if DIFFERING else SEEDS),
        last_logistic_sweep=rules.logistic_sweep.output.runs.format(seed=SEEDS[-1]),
    output:
        **tables("replication_summary"),
        replication="results/replication.csv",
    log:
        "results/logs/replication.log",
