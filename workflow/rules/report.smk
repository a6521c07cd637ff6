use rule job as rule_graph with:
    input:
        stamp=build.stamp("optreport.report.figures.rule_graph", {"graph": rule_graph(workflow.rules)}),
    output:
        **figures("rule_graph"),
        **curves("rule_edges"),
    log:
        "results/logs/rule_graph.log",


use rule job as report with:
    input:
        **outputs_under(workflow.rules, "results/tables/", "results/figures/"),
        **curves("polynomial_points"),
        stamp=build.stamp(
            "optreport.report.paper",
            provenance(build, settings, "optreport.report.paper") | {"differing": DIFFERING},
            assets=[*TEMPLATES.glob("*.*"), *TEMPLATES.glob("report/*.html")],
        ),
        replication=rules.replication.output.replication,
    output:
        **tables("findings", "sources"),
        html="report/report.html",
        pdf="report/report.pdf",
    log:
        "results/logs/report.log",


targets += files_of(workflow.rules) + expand(PER_SEED, seed=SEEDS)
