from pathlib import Path

import pytest
from support import snakemake

from optreport.built_in import load_built_in
from optreport.engine.project import Request
from optreport.errors import InputError


def load_config(changes):
    return load_built_in(Request(load_built_in, changes, Path.cwd()))[0].config


def test_numbers_arrive_as_numbers_and_grids_are_sorted():
    descent = {"learning_rates": ["0.5", "1e-5", 0.5], "iterations": "50"}
    config = load_config({"seeds": "7", "gradient_descent": descent})
    assert config["seeds"] == 7
    assert config["gradient_descent"] == {
        "learning_rates": [1e-5, 0.5],
        "iterations": 50,
        "long_iterations": 10_000,
        "target_excess": 1e-4,
    }


@pytest.mark.parametrize(
    ("changes", "unpublished"),
    [
        ({"title": "Other", "kernel_svm": {"seed": 1}, "sections": ["hinge"]}, []),
        ({"data": {"noise_variance": 1}}, ["data.noise_variance"]),
        ({"variant": "a"}, ["seed", "first_seed"]),
    ],
)
def test_only_part_one_settings_switch_the_replication_off(changes, unpublished):
    assert load_config(changes)["derived"]["unpublished"] == unpublished


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Seeds": 3}, "Seeds is not a known key; did you mean seeds?"),
        ({"sgd": {"batch_size": [1]}}, "sgd.batch_size is not a known key; did you mean batch_sizes?"),
        ({"sgd": {"batch_sizes": []}}, "sgd.batch_sizes must not be empty"),
        ({"sgd": {"batch_sizes": 5}}, "sgd.batch_sizes must be a list, not a whole number"),
        ({"data": {"samples": -5}}, "data.samples must be a whole number >= 4"),
        ({"seeds": 2.5}, "seeds must be a whole number, not a number"),
        ({"polynomial": {"penalties": [1, "nan"]}}, "polynomial.penalties[1] must be a number >= 1e-15"),
        ({"kernel_svm": {"folds": 501}}, "kernel_svm.folds is 501, more than the 500 training rows"),
        ({"kernel_svm": {"holdout": 500}}, "kernel_svm.holdout is 500, which leaves none"),
        ({"kernel_svm": {"train": "a.csv"}}, "kernel_svm.validation must list a file"),
        ({"kernel_svm": {"validation_kinds": ["odd"]}}, "kernel_svm.validation_kinds[0] cannot be 'odd'"),
        ({"data": {"training_fraction": 0.01}}, "logistic_regression.sample_sizes of 10 leaves no training"),
        ({"sections": ["svm"]}, "sections has no “svm”; choose from closed_form, descent, logistic, sgd,"),
        ({"sections": []}, "sections must not be empty"),
        ({"variant": " "}, "variant must not be blank"),
        ({"variant": 4.17}, "variant must be text; put it in quotes"),
        ({"seed_dataset": {"seed": [1]}}, "seed_dataset is set through the keys of config/config.yaml"),
        ({"studies": {"a": {"file": "a.csv"}}}, "studies.a needs the key `target`"),
        (
            {"studies": {"a": {"file": "a", "target": "y", "seed": 1}}},
            "studies.a.seed is not a known key; did you mean seeds?",
        ),
        (
            {"studies": {"a": {"file": "a", "target": "y"}}, "models": {"regression": {"mean": None}}},
            "models.regression.mean is the baseline",
        ),
    ],
)
def test_a_fault_names_the_key_and_the_cause(changes, message):
    with pytest.raises(InputError) as caught:
        load_config(changes)
    assert str(caught.value).startswith(f"config: {message}")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("sedes=3", "config: sedes is not a known key; did you mean seeds?"),
        ("polynomial={data: absent.csv}", "polynomial.data: there is no file absent.csv"),
        ("polynomial={data: rows.csv}", "rows.csv: it needs two columns, x and y, but has a, b, label"),
        (
            "kernel_svm={train: rows.csv, validation: [rows.csv]}",
            "config: kernel_svm.folds is 10, more than the 2 training rows",
        ),
    ],
)
def test_snakemake_stops_with_one_line_before_any_job(tmp_path, option, message):
    (tmp_path / "rows.csv").write_text("a,b,label\n1,2,0\n3,4,1\n")
    result = snakemake(tmp_path, "--config", option, check=False)
    assert result.returncode != 0
    assert [line for line in result.stderr.splitlines() if not line.startswith("Using workflow")] == [
        f"error: {message}"
    ]
    assert not (tmp_path / "results" / "tables").exists()
