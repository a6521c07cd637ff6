"""Generic tests, which every model in the config must pass, and comparisons with scikit-learn."""

import json
from importlib import import_module

import numpy as np
import pytest
from sklearn import datasets
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from study_support import dataset_of, frame

from optreport.functions.kernels import gaussian_kernel
from optreport.pipeline.config import BASELINES, load_config, pick
from optreport.rows import Rows
from optreport.study.jobs import run_final, run_split
from optreport.study.predictor import scores_of
from optreport.study.saved import SavedModel
from optreport.study.summary import summarise
from optreport.study.training import Dataset, train

MODELS = {
    task: {name: import_module(module).MODEL for name, module in modules.items() if module}
    for task, modules in pick(load_config({}).models).items()
}
every_model = pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task in MODELS for name in MODELS[task]]
)


def table_for(task):
    return frame(3 if task == "classification" else 0)


def split(task, name, dataset):
    result = run_split(MODELS[task][name], dataset, seed=1)
    return Rows(result["runs"]), result["predictions"]


@every_model
def test_it_learns_from_collinear_gappy_and_separable_data(tmp_path, task, name):
    table = table_for(task).assign(twice=lambda t: 2 * t["a"])
    if task == "classification":
        table["b"] += 100 * table["y"].map({"p": 0, "q": 1, "r": 0})
        table["c"] = 100 * table["y"].map({"p": 1, "q": 0, "r": 0}) + table["a"]
    table.loc[::17, "colour"] = None
    dataset = dataset_of(tmp_path, table)
    runs, _ = split(task, name, dataset)
    baseline = split(task, BASELINES[task], dataset)[0].chosen["test_score"]
    assert runs.chosen["status"] in ("converged", "completed")
    assert runs.chosen["test_score"] <= baseline * (1 if name == BASELINES[task] else 0.3)


@every_model
def test_units_and_offsets_change_nothing(tmp_path, task, name):
    table = table_for(task)
    moved = table.assign(a=table["a"] * 1e-4, b=table["b"] * 1000 + 5e5)
    offset = 1e6 * (task == "regression")
    if offset:
        moved["y"] += offset
    (runs, tested), (moved_runs, moved_tested) = (
        split(task, name, dataset_of(tmp_path, t)) for t in (table, moved)
    )
    assert runs.chosen["candidate"] == moved_runs.chosen["candidate"]
    assert moved_tested["predicted"] - offset == pytest.approx(tested["predicted"], abs=1e-5)


@every_model
def test_test_rows_influence_neither_the_choice_nor_each_other(tmp_path, task, name):
    dataset = dataset_of(tmp_path, table_for(task))
    test, _ = dataset.split(1)
    values, target = dataset.arrays["values"].copy(), dataset.arrays["target"].copy()
    values[test[1:]], target[test] = [1e3, np.nan, 0], 0
    runs, tested = split(task, name, dataset)
    other_runs, other = split(
        task,
        name,
        Dataset(dataset.arrays | {"values": values, "target": target}, dataset.profile, dataset.metric),
    )
    assert np.array_equal(runs.column("cv_score"), other_runs.column("cv_score"), equal_nan=True)
    assert other["predicted"][0] == pytest.approx(tested["predicted"][0], rel=1e-12)


@every_model
def test_the_saved_model_predicts_as_the_fitted_one(tmp_path, task, name):
    dataset, model = dataset_of(tmp_path, table_for(task)), MODELS[task][name]
    final = run_final(model, dataset, [1], [split(task, name, dataset)[0]])["final"]
    saved = SavedModel.from_document(json.loads(json.dumps(final["saved"], allow_nan=False)))
    fitted = train(model, [final["setting"]], dataset, np.arange(120), seed=0)
    assert saved.predict(dataset.arrays["values"]) == pytest.approx(fitted.predict(np.arange(120))[0])


@every_model
def test_it_survives_the_smallest_tables(tmp_path, task, name):
    table = frame(rows=10).assign(colour=["red"] * 9 + ["blue"], b=[1] + [None] * 8 + [2])
    table["y"] = list("pppppqqqqr") if task == "classification" else [0.5] * 8 + [1, 2]
    dataset = dataset_of(tmp_path, table)
    runs, tested = split(task, name, dataset)
    assert np.isfinite(tested["predicted"]).all()
    assert run_final(MODELS[task][name], dataset, [1], [runs])["final"]["skipped"] is None


def test_a_fold_is_scored_by_a_model_that_never_saw_it(tmp_path):
    dataset = dataset_of(tmp_path, frame().drop(columns="colour"))
    values, target, folds = dataset.arrays["values"], dataset.arrays["target"], dataset.split(1)[1]
    misses = []
    for fold in folds:
        rest = np.setdiff1d(np.concatenate(folds), fold)
        peer = make_pipeline(StandardScaler(), Ridge(alpha=len(rest))).fit(values[rest], target[rest])
        misses += list(peer.predict(values[fold]) - target[fold])
    assert split("regression", "ridge", dataset)[0].one(penalty=1)["cv_score"] == pytest.approx(
        np.sqrt(np.mean(np.square(misses)))
    )


def test_models_solve_the_problems_that_scikit_learn_solves(tmp_path):
    def ours(task, name, dataset, **setting):
        pipeline = train(MODELS[task][name], [setting], dataset, np.arange(120), seed=0)
        return scores_of([pipeline.trained[0].predictor], x)[0, :, 0]

    numbers, classes = (dataset_of(tmp_path, frame(count).drop(columns="colour")) for count in (0, 2))
    x, y, labels = (
        StandardScaler().fit_transform(numbers.arrays["values"]),
        numbers.arrays["target"],
        classes.arrays["target"],
    )
    assert ours("regression", "lasso", numbers, penalty=0.1) == pytest.approx(
        Lasso(0.1 * y.std(), tol=1e-12).fit(x, y).predict(x), abs=1e-5
    )
    polynomial = make_pipeline(PolynomialFeatures(3), Ridge(12)).fit(x, y)
    assert ours("regression", "polynomial", numbers, degree=3, penalty=0.1) == pytest.approx(
        polynomial.predict(x)
    )
    centred = KernelCenterer().fit_transform(gaussian_kernel(x, x, np.sqrt(2)))
    expected = y.mean() + KernelRidge(1.2, kernel="precomputed").fit(centred, y - y.mean()).predict(centred)
    assert ours("regression", "kernel_ridge", numbers, width=1, penalty=0.01) == pytest.approx(expected)
    logistic = LogisticRegression(alpha=1.2, tol=1e-10).fit(x, labels)
    assert ours("classification", "logistic_gd", classes, penalty=0.01) == pytest.approx(
        logistic.decision_function(x), abs=0.005
    )
    svm = SVC(C=1 / 1.2, gamma=0.25, tol=1e-8).fit(x, labels)
    assert ours("classification", "kernel_svm", classes, width=1, penalty=0.01) == pytest.approx(
        svm.decision_function(x), abs=0.05
    )


def study(dataset, names, seeds):
    task = dataset.profile["task"]
    parts = {name: [run_split(MODELS[task][name], dataset, seed) for seed in seeds] for name in names}
    runs = {name: [Rows(part["runs"]) for part in parts[name]] for name in names}
    return {
        "data": dataset.arrays,
        "profile": dataset.profile,
        "runs": [run for name in names for run in runs[name]],
        "predictions": [part["predictions"] for name in names for part in parts[name]],
        "finals": [run_final(MODELS[task][name], dataset, seeds, runs[name])["final"] for name in names],
        "models": names,
        "baseline": BASELINES[task],
        "metric": dataset.metric,
    }


def test_cross_validation_picks_the_winner_whatever_the_test_scores(tmp_path):
    inputs = study(dataset_of(tmp_path, frame()), ["mean", "ridge"], [1, 2])
    inputs["runs"][0].chosen["cv_score"] = 0  # the baseline wins the first split, and so the mean
    inputs["runs"][2].chosen["cv_score"] = 99
    result = summarise(**inputs)
    scores = Rows(result["split_scores"])
    assert Rows(result["models"]).chosen["model"] == "mean" and result["model"]["model"] == "training mean"
    expected = (scores.one(model="mean", seed=1)["score"] + scores.one(model="ridge", seed=2)["score"]) / 2
    assert result["summary"].one(model="selected", metric="rmse")["mean"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("load", "peer", "grid"),
    [
        (
            datasets.load_breast_cancer,
            SVC(),
            {"svc__C": [0.1, 1, 10, 100], "svc__gamma": [0.003, 0.01, 0.03]},
        ),
        (datasets.load_diabetes, Ridge(), {"ridge__alpha": np.logspace(-2, 3, 11)}),
    ],
)
def test_as_good_as_a_tuned_scikit_learn_pipeline(tmp_path, load, peer, grid):
    dataset = dataset_of(tmp_path, load(as_frame=True).frame, target="target")
    task, values, target = dataset.profile["task"], dataset.arrays["values"], dataset.arrays["target"]
    theirs = []
    for seed in (1, 2, 3):
        test, folds = dataset.split(seed)
        rows = np.concatenate(folds)
        predicted = (
            GridSearchCV(make_pipeline(StandardScaler(), peer), grid)
            .fit(values[rows], target[rows])
            .predict(values[test])
        )
        theirs.append(
            np.mean(predicted != target[test])
            if dataset.classes
            else np.sqrt(np.mean((predicted - target[test]) ** 2))
        )
    models = Rows(summarise(**study(dataset, list(MODELS[task]), [1, 2, 3]))["models"])
    assert min(models.column(f"{dataset.metric}_mean")) <= np.mean(theirs) + np.std(theirs)


@pytest.mark.parametrize("name", ["logistic_gd", "logistic_sgd", "svm_hinge", "majority"])
def test_balanced_error_finds_a_rare_class_that_is_never_the_likelier(tmp_path, name):
    generator = np.random.default_rng(0)
    table = frame(rows=2000)
    exposed = table["colour"] == "red"
    table["y"] = np.where(generator.random(2000) < np.where(exposed, 0.35, 0.02), "ill", "well")
    dataset, model = dataset_of(tmp_path, table, "balanced_error"), MODELS["classification"][name]
    saved = run_final(model, dataset, [1], [split("classification", name, dataset)[0]])["final"]["saved"]
    said_ill = SavedModel.from_document(saved).predict(dataset.arrays["values"]) == 0
    assert not said_ill.any() if name == "majority" else np.mean(said_ill == exposed) > 0.9
