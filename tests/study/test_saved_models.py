"""model.json of either version is used rightly, or refused with the key that is at fault."""

import copy
import json
import math
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from study_support import frame, studied

from optreport.errors import InputError
from optreport.reader.frames import table_from_frame
from optreport.study.saved.predict import Predictions
from optreport.study.saved.reading import from_document, read_model
from optreport.study.saved.writing import to_json

RELEASE = Path(__file__).parent / "saved_by_release"
OLD = ["kernel_ridge", "kernel_svm", "logistic_gd", "polynomial"]
NEW = ["linear", "kernel", "trees", "average"]
ROWS = frame(rows=300).assign(day=pd.date_range("2024-01-01", periods=300).strftime("%Y-%m-%d"))
OPTIONAL = {"missing", "decimal", "date_order", "floor"}  # may be null, or not, whatever the rest says


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    def saved(table, model):
        options = {"features": ["a", "b", "colour", "day"], "seeds": 1, "folds": 2, "typeset": False}
        return studied(tmp_path_factory.mktemp(model), table, model, **options).document

    stepped = ROWS.assign(y=ROWS["y"] + 9 * (ROWS["colour"] == "green") + 20 * (ROWS.index % 7 > 4))
    made = {
        "linear": saved(ROWS.assign(y=frame(3, 300)["y"]), "logistic_gd"),
        "kernel": saved(ROWS[:30], "kernel_ridge"),
        "trees": saved(stepped, "boosted_trees"),
    }
    assert made["kernel"]["members"][0]["linear"]["basis"]["centres"]
    assert made["trees"]["members"][0]["trees"]["words"] and made["trees"]["features"][-1]["calendar"]
    (linear,) = saved(stepped, "least_squares")["members"]
    made["average"] = made["trees"] | {"members": [*made["trees"]["members"], linear]}
    return made | {name: json.loads((RELEASE / f"{name}.json").read_text()) for name in OLD}


def columns_of(document, rows=ROWS[:8]):
    model = from_document(document)
    probabilities, interval = model.has_probabilities, 0.5 if model.intervals else None
    return Predictions(model, probabilities, interval).columns(table_from_frame(rows))


def places(value, path=()):
    """Every key, and of each list its two ends."""
    keys = (
        value if isinstance(value, dict) else {0, len(value) - 1} if isinstance(value, list) and value else ()
    )
    for key in keys:
        yield (*path, key), value[key]
        yield from places(value[key], (*path, key))


DELETED = object()


def changed(document, path, value):
    document = copy.copy(document)
    if path[1:]:
        document[path[0]] = changed(document[path[0]], path[1:], value)
    elif value is DELETED:
        del document[path[0]]
    else:
        document[path[0]] = value
    return document


def malformations(path, value):
    """Changes that cannot leave a model well-formed."""
    key = next(step for step in reversed(path) if isinstance(step, str))
    yield from (math.nan, math.inf, {"x": None}, [[[{}]]])
    yield 7 if isinstance(value, str) else "text" if key not in OPTIONAL else True
    if value is not None and key not in OPTIONAL:
        yield None
    # A member, a setting, a miss and one of several outputs can go without a trace.
    if path[-2:-1] not in [("members",), ("setting",), ("misses",), ("outputs",)] and key != "setting":
        yield DELETED


@pytest.mark.parametrize("name", NEW + OLD)
def test_a_malformed_model_is_refused_with_its_key(documents, name):
    for path, value in places(documents[name]):
        for wrong in malformations(path, value):
            with pytest.raises(InputError) as refusal:
                from_document(changed(documents[name], path, wrong))
                pytest.fail(f"{path} = {wrong} was accepted")
            keys = [step for step in path if isinstance(step, str)]
            message = str(refusal.value)
            assert "damaged" in message and "\n" not in message
            assert any(key in message for key in keys), (path, wrong, message)


@pytest.mark.parametrize("name", NEW + OLD)
def test_any_other_change_gives_finite_predictions_or_a_message(documents, name):
    chance, outcomes = random.Random(name), set()
    numbers = [0, -1, 1, 2, 31, 2**31 - 1, 10**400, 0.5, 1e-300, 1e308, -1e308]
    leaves = list(places(documents[name]))
    for _ in range(300):
        document = documents[name]
        path, value = chance.choice(leaves)
        if isinstance(value, list):
            others = [[], value[::-1], value + value[-1:], value[:1] * len(value)]
        else:
            others = ["", "a", "\0"] if isinstance(value, str) else [True, *numbers]
        try:
            columns = columns_of(changed(document, path, chance.choice(others)))
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("predicted")
            assert all(isinstance(cell, str) or math.isfinite(cell) for c in columns.values() for cell in c)
    assert outcomes == {"refused", "predicted"}


def test_no_link_of_a_tree_can_be_moved(documents):
    trees, chance = documents["trees"]["members"][0]["trees"], random.Random(0)
    for key in chance.choices(["left", "right", "roots"], k=100):
        place = chance.randrange(len(trees[key]))
        moved = trees[key][place] + chance.choice([-2, -1, 1, 2, len(trees["left"])])
        with pytest.raises(InputError, match=key):
            from_document(changed(documents["trees"], ("members", 0, "trees", key, place), moved))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("logistic_gd", ("weights", 0, 0), 1e308),
        ("kernel_svm", ("basis", "sigma"), 1e-300),
        ("polynomial", ("factors", 0), 1e300),
        ("linear", ("members", 0, "linear", "weights", 0, 0), 1e308),
    ],
)
def test_an_overflow_is_no_prediction(documents, name, path, value):
    with pytest.raises(InputError, match="overflow in this model"):
        columns_of(changed(documents[name], path, value), ROWS[:3].assign(a=[0, 1, 1e50]))


@pytest.mark.parametrize("name", NEW)
def test_a_model_is_written_as_it_was_read(documents, name):
    assert json.loads(to_json(from_document(documents[name]))) == documents[name]


def test_an_average_is_that_of_its_members(documents):
    members = documents["average"]["members"]
    each = [columns_of(documents["average"] | {"members": [member]})["y"] for member in members]
    assert columns_of(documents["average"])["y"] == pytest.approx(np.mean(each, axis=0))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[]", "is not a model.json"),
        ('{"format": "optreport-model", "version": 2', "or it is damaged"),
        ('{"format": "optreport-model", "version": 3}', "upgrade optreport"),
        ('{"format": "optreport-model", "target": "\\ud800"}', "or it is damaged"),
        pytest.param("[" * 100_000, "or it is damaged", id="deep"),
    ],
)
def test_other_files(tmp_path, content, message):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "model.json")
