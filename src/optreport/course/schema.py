"""The keys of the report's config, with their types and ranges. The defaults are in config/config.yaml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Seed = Annotated[int, Meta(ge=0, le=2**31)]
Count = Annotated[int, Meta(ge=1, le=10**6)]
Size = Annotated[int, Meta(ge=2, le=10**6)]
Budget = Annotated[int, Meta(ge=1, le=10**7)]
Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Positive = Annotated[float, Meta(ge=1e-15, le=1e15)]
Fraction = Annotated[float, Meta(gt=0, lt=1)]

GRID = Meta(min_length=1, max_length=50)
PositiveGrid = Annotated[list[Positive], GRID]
SizeGrid = Annotated[list[Size], GRID]
KernelRows = Annotated[int, Meta(ge=2, le=5000)]


class Section(Struct, forbid_unknown_fields=True):
    pass


class Data(Section):
    class_means: tuple[tuple[Number, Number], tuple[Number, Number]]
    class_variances: tuple[tuple[Positive, Positive], tuple[Positive, Positive]]
    coefficients: tuple[Number, Number, Number]
    noise_variance: Annotated[float, Meta(ge=0, le=1e12)]
    samples: Annotated[int, Meta(ge=4, le=10**5)]
    small_samples: Size
    test_samples: Size
    training_fraction: Fraction


class LinearRegression(Section):
    sample_sizes: SizeGrid


class GradientDescent(Section):
    learning_rates: PositiveGrid
    iterations: Budget
    long_iterations: Budget
    target_excess: Positive


class LogisticRegression(Section):
    learning_rates: PositiveGrid
    larger_rates: Annotated[list[Positive], Meta(max_length=10)]
    iterations: Budget
    sample_sizes: SizeGrid


class Sgd(Section):
    batch_sizes: Annotated[list[Count], GRID]
    iterations: Annotated[int, Meta(ge=1, le=10**5)]
    target_progress: Fraction
    work_runs: Annotated[int, Meta(ge=1, le=100)]


class HingeDescent(Section):
    learning_rates: PositiveGrid
    iterations: Budget


class Polynomial(Section):
    data: str | None
    seed: Seed
    points: KernelRows
    half_width: Annotated[float, Meta(ge=0.01, le=100)]
    shift: Annotated[float, Meta(ge=-1e4, le=1e4)]
    degrees: Annotated[list[Annotated[int, Meta(ge=1, le=20)]], GRID]
    penalties: PositiveGrid
    tolerance: Positive
    max_iterations: Budget


class KernelSvm(Section):
    train: str | None
    validation: list[str]
    seed: Seed
    features: Annotated[int, Meta(ge=1, le=200)]
    centres: Annotated[int, Meta(ge=2, le=1000)]
    centre_width: Positive
    samples: KernelRows
    validation_kinds: Annotated[list[Literal["fair", "leaked", "skewed"]], GRID]
    validation_samples: KernelRows
    skew_pool: Size
    test_samples: Annotated[int, Meta(ge=2, le=10**5)]
    penalties: PositiveGrid
    sigmas: PositiveGrid
    probes: Annotated[list[tuple[Positive, Positive]], Meta(min_length=1, max_length=4)]
    tolerance: Annotated[float, Meta(ge=1e-12, lt=1)]
    max_iterations: Budget
    audit_level: Fraction
    folds: Size
    holdout: Count
    permutations: Annotated[int, Meta(ge=1, le=10**5)]


class Course(Section):
    title: str | int
    author: str | int
    sections: Annotated[list[str], Meta(min_length=1)] | str | None
    variant: str | int | None
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)]
    seeds: Annotated[int, Meta(ge=1, le=10**4)]
    first_seed: Seed
    data: Data
    linear_regression: LinearRegression
    gradient_descent: GradientDescent
    logistic_regression: LogisticRegression
    sgd: Sgd
    hinge_descent: HingeDescent
    polynomial: Polynomial
    kernel_svm: KernelSvm
