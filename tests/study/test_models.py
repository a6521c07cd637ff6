"""Generic tests, which every model in the config must pass, and comparisons with scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LassoLars, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from study_support import MODULES, dataset_of, frame

from optreport.functions.kernels import gaussian_kernel
from optreport.solvers.fit import Stopping
from optreport.study.fit.final import run_final
from optreport.study.fit.member import predict, scores_of
from optreport.study.fit.selection import select
from optreport.study.fit.training import class_weights, train
from optreport.study.fit.tuning import grid_of, run_split
from optreport.study.metrics import decide, rmse
from optreport.study.model import Model, Problem, Trained
from optreport.study.models.loading import model_in
from optreport.study.predictor import Predictor
from optreport.study.settings import AVERAGE, BASELINES, SELECTED
from optreport.study.summary import model_scores, split_scores

MODELS = {name: model_in(module, name) for own in MODULES.values() for name, module in own.items()}
EVERY = [(task, name) for task in MODULES for name in MODULES[task]]
every_model = pytest.mark.parametrize(("task", "name"), EVERY)


def table_for(task, rows=120):
    return frame(3 if task == "classification" else 0, rows)


def chosen(name, dataset, seed=1):
    return run_split(MODELS[name], dataset, seed).choice


def selected(dataset, choices, seed=1):
    task = "classification" if dataset.classes else "regression"
    return select(dataset, seed, choices, BASELINES[task], list("pqr")[: dataset.classes])


@pytest.mark.parametrize(("task", "name"), [pair for pair in EVERY if not MODELS[pair[1]].baseline])
def test_it_learns_from_collinear_gappy_and_separable_data(tmp_path, task, name):
    rows = 400 if MODELS[name].encoding == "native" else 120  # trees follow a slope in steps
    table = table_for(task, rows).assign(twice=lambda t: 2 * t["a"])
    if task == "classification":
        table["b"] += 100 * table["y"].map({"p": 0, "q": 1, "r": 0})
        table["c"] = 100 * table["y"].map({"p": 1, "q": 0, "r": 0}) + table["a"]
    table.loc[::17, "colour"] = None
    dataset = dataset_of(tmp_path, table)
    choice, truth = chosen(name, dataset), dataset.target[dataset.split(1).test]
    assert not choice.unfinished
    if dataset.classes:
        assert np.mean(choice.tested.argmax(axis=1) != truth) <= 0.3 * 2 / 3
    else:
        assert rmse(truth, choice.tested) <= 0.3 * truth.std()


def test_the_baselines_give_the_training_mean_and_shares(tmp_path):
    numbers = dataset_of(tmp_path, frame())
    assert chosen("mean", numbers).tested == pytest.approx(numbers.target[numbers.split(1).training].mean())
    for metric in ("error_rate", "balanced_error"):
        classes = dataset_of(tmp_path, frame().assign(y=np.repeat(list("pqr"), [30, 70, 20])), metric)
        chances = chosen("majority", classes).tested
        assert chances == pytest.approx(np.tile([30, 70, 20], (24, 1)) / 120, abs=0.005)
        assert set(decide(chances, class_weights(classes, classes.split(1)))) == {1}


@every_model
def test_units_and_offsets_change_nothing(tmp_path, monkeypatch, task, name):
    # At its usual gap, rounding can decide on which pass this solver stops.
    monkeypatch.setattr("optreport.study.models.kernel_svm.STOPPING", Stopping(200_000, 1e-10))
    table = table_for(task)
    shift = 0 if MODELS[name].encoding == "native" else 5e5  # LightGBM counts its bins from zero
    moved = table.assign(a=table["a"] * 1e-4, b=table["b"] * 1000 + shift)
    offset = 1e6 * (task == "regression")
    if offset:
        moved["y"] += offset
    first, second = (chosen(name, dataset_of(tmp_path, one)) for one in (table, moved))
    assert first.members[0].setting == second.members[0].setting
    assert second.tested - offset == pytest.approx(first.tested, abs=1e-5)


@every_model
def test_test_rows_influence_neither_the_choice_nor_each_other(tmp_path, task, name):
    dataset = dataset_of(tmp_path, table_for(task))
    test, values, target = dataset.split(1).test, dataset.values.copy(), dataset.target.copy()
    values[test[1:]], target[test] = [1e3, np.nan, 0], 0
    first, second = (
        run_split(MODELS[name], one, 1) for one in (dataset, replace(dataset, values=values, target=target))
    )
    assert np.array_equal(first.losses, second.losses, equal_nan=True)
    assert second.choice.tested[0] == pytest.approx(first.choice.tested[0], rel=1e-12)


@every_model
@pytest.mark.parametrize("time", [None, "when"])
def test_it_survives_the_smallest_tables(tmp_path, task, name, time):
    table = frame(rows=10).assign(colour=["red"] * 9 + ["blue"], b=[1] + [None] * 8 + [2], when=range(10))
    table["y"] = list("pppppqqqqr") if task == "classification" else [0.5] * 8 + [1, 2]
    dataset = dataset_of(tmp_path, table, time=time, seeds=1)
    tuned = run_split(MODELS[name], dataset, 1)
    final = run_final(MODELS[name], dataset, {1: tuned})
    assert np.isfinite(tuned.choice.tested).all()
    assert np.isfinite(predict(final.choice.members, dataset.values, dataset.columns)).all()


def test_a_fold_is_scored_by_a_model_that_never_saw_it(tmp_path):
    dataset = dataset_of(tmp_path, frame().drop(columns="colour"))
    values, target, split, misses = dataset.values, dataset.target, dataset.split(1), []
    for _, fold in split.folds:
        rest = np.setdiff1d(np.arange(120), [*fold, *split.test])
        peer = make_pipeline(StandardScaler(), Ridge(alpha=len(rest))).fit(values[rest], target[rest])
        misses += list(peer.predict(values[fold]) - target[fold])
    place = grid_of(MODELS["ridge"], dataset).index({"penalty": 1})
    assert run_split(MODELS["ridge"], dataset, 1).losses[place] == pytest.approx(rmse(np.array(misses), 0))


def test_models_solve_the_problems_that_scikit_learn_solves(tmp_path):
    def ours(name, dataset, **setting):
        preprocessor, (trained,) = train(MODELS[name], [setting], dataset, np.arange(120), seed=0)
        return scores_of([trained.predictor], preprocessor, dataset.values)[0, :, 0]

    numbers, classes = (dataset_of(tmp_path, frame(count).drop(columns="colour")) for count in (0, 2))
    x, y, labels = StandardScaler().fit_transform(numbers.values), numbers.target, classes.target
    lasso = Lasso(0.1 * y.std(), tol=1e-12).fit(x, y)
    assert ours("lasso", numbers, penalty=0.1) == pytest.approx(lasso.predict(x), abs=1e-5)
    polynomial = make_pipeline(PolynomialFeatures(3), Ridge(12)).fit(x, y)
    assert ours("polynomial", numbers, degree=3, penalty=0.1) == pytest.approx(polynomial.predict(x))
    centred = KernelCenterer().fit_transform(gaussian_kernel(x, x, np.sqrt(2)))
    expected = y.mean() + KernelRidge(1.2, kernel="precomputed").fit(centred, y - y.mean()).predict(centred)
    assert ours("kernel_ridge", numbers, width=1, penalty=0.01) == pytest.approx(expected)
    logistic = LogisticRegression(C=1 / 1.2, tol=1e-10).fit(x, labels)
    assert ours("logistic_gd", classes, penalty=0.01) == pytest.approx(
        logistic.decision_function(x), abs=0.005
    )
    svm = SVC(C=1 / 1.2, gamma=0.25, tol=1e-8).fit(x, labels)
    assert ours("kernel_svm", classes, width=1, penalty=0.01) == pytest.approx(
        svm.decision_function(x), abs=0.05
    )


def test_cross_validation_picks_the_winner_whatever_the_test_scores(tmp_path):
    dataset, names = dataset_of(tmp_path, frame()), ("mean", "ridge")
    runs = {name: {seed: run_split(MODELS[name], dataset, seed) for seed in (1, 2)} for name in names}
    choices = {seed: {name: runs[name][seed].choice for name in names} for seed in (1, 2)}
    # The baseline wins the first split, and so the mean.
    choices[1] = {
        name: replace(choices[1][name], cv_loss=loss) for name, loss in zip(names, (0, 99), strict=True)
    }
    outcomes = {seed: selected(dataset, own, seed) for seed, own in choices.items()}
    finals = {name: run_final(MODELS[name], dataset, runs[name]) for name in names}
    scores = model_scores(
        dataset, outcomes, finals, split_scores(dataset, outcomes, names), "mean"
    ).set_index("model")
    expected = [
        rmse(dataset.target[dataset.split(seed).test], runs[name][seed].choice.tested)
        for seed, name in zip((1, 2), names, strict=True)
    ]
    assert scores.index[scores["chosen"]].tolist() == ["mean"]
    assert scores.loc[SELECTED, "test_mean"] == pytest.approx(np.mean(expected))


def test_an_average_wins_where_models_complement_each_other_and_not_where_they_agree(tmp_path):
    table = frame(rows=400)
    stepped = table.assign(y=table["y"] + 1.0 * (table["a"] > 0.3))
    for data, names, wins in (
        (stepped, ("ridge", "boosted_trees"), True),
        (table, ("ridge", "lasso"), False),
    ):
        dataset = dataset_of(tmp_path, data)
        outcome = selected(dataset, {name: chosen(name, dataset) for name in ("mean", *names)})
        assert (outcome.winner == AVERAGE) == wins


def steps_and_categories(rows):
    generator = np.random.default_rng(5)
    x, shop = generator.uniform(-1, 1, (rows, 3)), generator.integers(40, size=rows)
    y = (
        np.sign(x[:, 0] * x[:, 1])
        + (x[:, 2] > 0.5)
        + generator.normal(size=40)[shop]
        + 0.3 * generator.normal(size=rows)
    )
    return pd.DataFrame(x, columns=list("abc")).assign(shop=[f"s{i}" for i in shop], target=y)


def tuned_pipeline(peer, grid):
    return GridSearchCV(make_pipeline(StandardScaler(), peer), grid)


@pytest.mark.parametrize(
    ("load", "peer", "names"),
    [
        (
            lambda: datasets.load_breast_cancer(as_frame=True).frame,
            tuned_pipeline(SVC(), {"svc__C": [0.1, 1, 10, 100], "svc__gamma": [0.003, 0.01, 0.03]}),
            ["majority", "logistic_gd", "svm_lp", "kernel_svm"],
        ),
        (
            lambda: datasets.load_diabetes(as_frame=True).frame,
            tuned_pipeline(Ridge(), {"ridge__alpha": np.logspace(-2, 3, 11)}),
            list(MODULES["regression"]),
        ),
        (
            lambda: steps_and_categories(1500),
            HistGradientBoostingRegressor(categorical_features=[3]),
            ["mean", "ridge", "boosted_trees"],
        ),
    ],
)
def test_what_cross_validation_selects_is_as_good_as_scikit_learn(tmp_path, load, peer, names):
    dataset, ours, theirs = dataset_of(tmp_path, load(), target="target"), [], []
    for seed in (1, 2, 3):
        split = dataset.split(seed)
        predicted = peer.fit(dataset.values[split.training], dataset.target[split.training]).predict(
            dataset.values[split.test]
        )
        truth = dataset.target[split.test]
        theirs.append(np.mean(predicted != truth) if dataset.classes else rmse(truth, predicted))
        outcome = selected(dataset, {name: chosen(name, dataset, seed) for name in names}, seed)
        ours.append(outcome.scores[SELECTED][dataset.metric])
    assert np.mean(ours) <= np.mean(theirs) + np.std(theirs)


@pytest.mark.parametrize("name", ["logistic_gd", "logistic_sgd", "svm_hinge", "boosted_trees"])
def test_balanced_error_finds_a_rare_class_that_is_never_the_likelier(tmp_path, name):
    table = frame(rows=2000)
    exposed = table["colour"] == "red"
    table["y"] = np.where(
        np.random.default_rng(0).random(2000) < np.where(exposed, 0.35, 0.02), "ill", "well"
    )
    dataset = dataset_of(tmp_path, table, "balanced_error")
    split = dataset.split(1)
    said_ill = decide(chosen(name, dataset).tested, class_weights(dataset, split)) == 0
    assert np.mean(said_ill == exposed[split.test]) > 0.9


def test_a_model_without_fits_has_no_status_unless_it_is_a_closed_form(tmp_path):
    def fit(problem, grid):
        return [Trained(Predictor(problem.correlations[:, None], np.zeros(1)))]

    dataset = dataset_of(tmp_path, frame())
    for model, status in ((Model("mine", "", fit), ""), (MODELS["ridge"], "closed form")):
        assert run_final(model, dataset, {1: run_split(model, dataset, 1)}).about.status == status


def close_columns(rows=500):
    generator = np.random.default_rng(0)
    income, saved = generator.normal(50_000, 15_000, rows), generator.normal(0, 150, rows)
    return pd.DataFrame(
        {"income": income, "spending": income - saved, "y": saved + generator.normal(0, 30, rows)}
    )


def test_the_lasso_finishes_on_nearly_equal_columns(tmp_path):
    dataset = dataset_of(tmp_path, close_columns())
    choice, truth = chosen("lasso", dataset), dataset.target[dataset.split(1).test]
    assert not choice.unfinished and rmse(truth, choice.tested) == pytest.approx(30, rel=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_the_finished_lasso_is_that_of_lars(seed):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(200, 1)) + 0.01 * generator.normal(size=(200, 8))
    x = StandardScaler().fit_transform(np.column_stack([x, x[:, 0]]))
    y = StandardScaler().fit_transform(x[:, :2] @ [[1], [-1]] + 0.003 * generator.normal(size=(200, 1)))
    (trained,) = MODELS["lasso"].fit(Problem(x, y), [{"penalty": 1e-4}])
    assert trained.status == "converged" and trained.fits[0].iterations > 20_000
    expected = LassoLars(1e-4).fit(x[:, :8], y[:, 0]).predict(x[:, :8])
    assert x @ trained.predictor.weights[:, 0] == pytest.approx(expected, abs=1e-4)


def test_better_settings_that_ran_out_of_steps_are_noticed(tmp_path, monkeypatch):
    dataset, lasso = dataset_of(tmp_path, close_columns()), MODELS["lasso"]
    final = run_final(lasso, dataset, {1: run_split(lasso, dataset, 1)})
    objective = [point["objective"] for point in final.history]
    assert not final.about.cut_short and len(objective) > 50 and (np.diff(objective) <= 0).all()
    monkeypatch.setattr("optreport.study.models.lasso.FINISHING", Stopping(0, 1e-7))
    assert run_final(lasso, dataset, {1: run_split(lasso, dataset, 1)}).about.cut_short
