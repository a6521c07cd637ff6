with one_line_errors():
    plans = {name: StudyPlan(build, name, study, settings.models) for name, study in settings.studies.items()}

DATA = study_files("data.npz", "profile.json")
DESCRIPTION = study_files("columns", "left_out", "classes")
SPLIT = "results/studies/{study}/runs/{model}/seed_{seed}"
FINAL = "results/studies/{study}/runs/{model}/final.json"
STUDY_TABLES = study_files("summary", "models", "comparisons", "methods", "coefficients")
PLOTTED = study_files("split_scores", "cv_curves", "learning", "convergence", "mistakes")
PLOTS = study_files(
    *expand("figures/{plot}_plot.svg", plot=["score", "cv", "learning", "convergence", "residual"])
)


wildcard_constraints:
    study="|".join(map(re.escape, plans)),
    model=r"\w+",


use rule job as study_data with:
    input:
        stamp=lambda w: plans[w.study].prepare,
    output:
        **DATA,
        **DESCRIPTION,
    log:
        "results/logs/studies/{study}/data.log",


use rule job as study_split with:
    input:
        **DATA,
        stamp=lambda w: plans[w.study].models[w.model],
    output:
        runs=f"{SPLIT}.csv",
        predictions=f"{SPLIT}.npz",
    log:
        "results/logs/studies/{study}/{model}/seed_{seed}.log",


use rule job as study_final with:
    input:
        **DATA,
        stamp=lambda w: plans[w.study].finals[w.model],
        runs=lambda w: plans[w.study].each(f"{SPLIT}.csv", w.model),
    output:
        final=FINAL,
    log:
        "results/logs/studies/{study}/{model}/final.log",


use rule job as study_summary with:
    input:
        **DATA,
        stamp=lambda w: plans[w.study].summary,
        runs=lambda w: plans[w.study].each(f"{SPLIT}.csv"),
        predictions=lambda w: plans[w.study].each(f"{SPLIT}.npz"),
        finals=lambda w: plans[w.study].each(FINAL),
    output:
        **STUDY_TABLES,
        **PLOTTED,
        **study_files("model.json"),
    log:
        "results/logs/studies/{study}/summary.log",


use rule job as study_validation with:
    input:
        **DATA,
        **study_files("model.json"),
        stamp=lambda w: plans[w.study].validation,
    output:
        **study_files("validation"),
    log:
        "results/logs/studies/{study}/validation.log",


use rule job as study_figures with:
    input:
        **PLOTTED,
        stamp=lambda w: plans[w.study].figures,
    output:
        **PLOTS,
    log:
        "results/logs/studies/{study}/figures.log",


use rule job as study_report with:
    input:
        **DESCRIPTION,
        **STUDY_TABLES,
        **PLOTTED,
        **PLOTS,
        **study_files("profile.json", "validation"),
        stamp=lambda w: plans[w.study].report,
    output:
        **study_files("findings", "answer.txt"),
        html="report/{study}.html",
        pdf="report/{study}.pdf",
    log:
        "results/logs/studies/{study}/report.log",


targets += [
    file
    for plan in plans.values()
    for rule in workflow.rules
    if rule.name.startswith("study_")
    for pattern in rule.output
    for file in plan.each(pattern)
]
