svm = settings.kernel_svm
if svm.train:
    with one_line_errors():
        svm.train = build.find(svm.train, "kernel_svm.train")
        svm.validation = [build.find(file, "kernel_svm.validation") for file in svm.validation]
        SETS_FROM = pick(svm, "train", "validation")
        check_kernel_rows(
            settings,
            build.ask("optreport.experiments.check_sets", SETS_FROM, files=[svm.train, *svm.validation]),
        )
else:
    SETS_FROM = pick(svm, "seed", "features", "centres", "centre_width", "samples", "test_samples")
    SETS_FROM |= pick(svm, "validation_kinds", "validation_samples", "skew_pool")

SETS = "results/datasets/kernel_svm.npz"
ACCURACY = pick(svm, "tolerance", "max_iterations")
BLOCK_SIZE = 10
BLOCKS = range((svm.permutations - 1) // BLOCK_SIZE + 1)


use rule job as kernel_dataset with:
    input:
        stamp=build.stamp(
            "optreport.experiments.kernel_dataset", SETS_FROM, files=[svm.train, *svm.validation]
        ),
    output:
        **tables("kernel_data"),
        dataset=SETS,
    log:
        "results/logs/kernel_dataset.log",


use rule job as kernel_audit with:
    input:
        stamp=build.stamp("optreport.experiments.kernel_audit", pick(svm, "audit_level")),
        dataset=SETS,
    output:
        **tables("kernel_audit"),
    log:
        "results/logs/kernel_audit.log",


use rule job as kernel_grid with:
    input:
        **tables("kernel_audit"),
        stamp=build.stamp(
            "optreport.experiments.kernel_grid", pick(svm, "penalties", "sigmas", "probes") | ACCURACY
        ),
        dataset=SETS,
    output:
        **tables("kernel_grid", "kernel_probes", "kernel_validation", "kernel_choices", "kernel_refit"),
    log:
        "results/logs/kernel_grid.log",


use rule job as kernel_solvers with:
    input:
        **tables("kernel_grid"),
        stamp=build.stamp("optreport.experiments.kernel_solvers", ACCURACY),
        dataset=SETS,
    output:
        **tables("kernel_solvers"),
    log:
        "results/logs/kernel_solvers.log",


use rule job as kernel_permutations with:
    input:
        **tables("kernel_grid"),
        stamp=build.stamp(
            "optreport.experiments.kernel_permutations",
            pick(svm, "seed", "folds", "holdout") | ACCURACY | {"block_size": BLOCK_SIZE},
        ),
        dataset=SETS,
    output:
        runs="results/runs/kernel_permutations/block_{block}.csv",
    log:
        "results/logs/kernel_permutations/block_{block}.log",


use rule job as kernel_reliability with:
    input:
        stamp=build.stamp("optreport.experiments.kernel_reliability", pick(svm, "permutations")),
        runs=expand(rules.kernel_permutations.output.runs, block=BLOCKS),
    output:
        **tables("kernel_reliability"),
        **curves("kernel_estimates"),
    log:
        "results/logs/kernel_reliability.log",


use rule job as kernel_figures with:
    input:
        **tables("kernel_grid"),
        **curves("kernel_estimates"),
        stamp=build.stamp("optreport.report.figures.kernel"),
    output:
        **figures("error_maps", "estimate_histograms"),
    log:
        "results/logs/kernel_figures.log",
