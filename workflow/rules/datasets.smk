SEEDS = range(settings.first_seed, settings.first_seed + settings.seeds)
SINGLE = "results/datasets/single.npz"
PER_SEED = "results/datasets/seed_{seed}.npz"
POPULATION = pick(settings.data, "class_means", "class_variances", "coefficients", "noise_variance")

# A floor on the rows drawn, so that an edit to one sweep's sizes seldom touches the datasets that all share.
CAPACITY = max(
    10_000,
    settings.data.samples,
    *settings.linear_regression.sample_sizes,
    *settings.logistic_regression.sample_sizes,
)


use rule job as single_dataset with:
    input:
        stamp=build.stamp(
            "optreport.experiments.single_dataset", pick(settings, "seed") | pick(settings.data)
        ),
    output:
        dataset=SINGLE,
    log:
        "results/logs/single_dataset.log",


use rule job as seed_dataset with:
    input:
        stamp=build.stamp(
            "optreport.experiments.seed_dataset",
            POPULATION | pick(settings.data, "test_samples") | {"capacity": CAPACITY},
        ),
    output:
        dataset=PER_SEED,
    log:
        "results/logs/seed_dataset/seed_{seed}.log",


use rule job as floors with:
    input:
        stamp=build.stamp(
            "optreport.experiments.floors",
            pick(settings.data, "class_means", "class_variances", "noise_variance"),
        ),
    output:
        **tables("floors", "classes"),
    log:
        "results/logs/floors.log",
