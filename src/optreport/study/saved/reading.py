"""Reading model.json. Nothing in it is executed, and all its parts must fit together before it is used."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from optreport.arrays import Array
from optreport.errors import InputError
from optreport.reader.cells import normalise
from optreport.reader.options import Conventions
from optreport.study.fit.calibration import Calibration
from optreport.study.fit.intervals import Intervals
from optreport.study.fit.member import Member
from optreport.study.forest import LEAF, Forest, Trees
from optreport.study.predictor import Basis, Predictor
from optreport.study.prepare.calendar import Column, category_counts
from optreport.study.prepare.columns import Feature
from optreport.study.prepare.preprocessing import NO_SLOT, Preprocessor
from optreport.study.saved import schema
from optreport.study.saved.model import SavedModel

Document = Mapping[str, object]  # model.json as it was parsed, and not yet checked


class _Damage(Exception):
    """Its arguments are the key and what is wrong with it."""


def _require(holds: object, key: str, fault: str) -> None:
    if not holds:
        raise _Damage(key, fault)


def _sized(entries: Sequence[Any], length: int, key: str, per: str) -> Array:
    _require(len(entries) == length, key, f"has {len(entries)} entries, but {per} call for {length}")
    return np.array(entries)


def _matrix(rows: Sequence[Sequence[float]], width: int, key: str, per: str) -> Array:
    _require(all(len(row) == width for row in rows), key, f"must have {width} in each row, as {per} call for")
    return np.array(rows, dtype=float).reshape(len(rows), width)


def _preprocessor(
    encoding: schema.Encoding, categories: Sequence[int], at: str, slots_key: str
) -> Preprocessor:
    _require(len(encoding.slots) == len(categories), slots_key, "must have an entry for each column")
    for slots, count in zip(encoding.slots, categories, strict=True):
        fits = slots is None if not count else slots is not None and len(slots) == count + 1
        _require(
            fits,
            slots_key,
            "must have an entry for each of the categories and one more, or be null for numbers",
        )
        used = set(slots or ()) - {NO_SLOT}
        _require(len(used) == max(used, default=-1) + 1, slots_key, "must number the indicators from 0")
    inputs = sum(1 if slots is None else max(slots) + 1 for slots in encoding.slots)
    return Preprocessor(
        encoding.slots,
        _sized(encoding.means, inputs, f"{at}means", "the features and slots"),
        _sized(encoding.factors, inputs, f"{at}factors", "the features and slots"),
    )


def _predictor(linear: schema.Linear, intercepts: Array, inputs: int, at: str) -> Predictor:
    degree, sigma, centres = linear.basis.degree, linear.basis.sigma, linear.basis.centres
    if degree is not None and sigma is None and centres is None:
        basis, terms = Basis(degree), math.comb(inputs + degree, degree) - 1
    elif degree is None and sigma is not None and centres is not None:
        basis = Basis(centres=_matrix(centres, inputs, f"{at}basis.centres", "the means"), sigma=sigma)
        terms = len(centres)
    else:
        raise _Damage(f"{at}basis", "must have either a degree, or sigma and centres")
    weights = _matrix(linear.weights, len(intercepts), f"{at}weights", "the intercepts")
    _require(
        len(weights) == terms, f"{at}weights", f"has {len(weights)} rows, but the basis has {terms} terms"
    )
    return Predictor(weights, intercepts, basis)


def _forest(given: schema.Trees, intercepts: Array, inputs: int, at: str) -> Forest:
    """These checks are all that keeps the compiled walk inside its arrays, and make it end."""
    nodes, column = len(given.column), np.array(given.column, dtype=int)
    value, left, right, missing_left = (
        _sized(getattr(given, key), nodes, at + key, "the nodes in column")
        for key in ("value", "left", "right", "missing_left")
    )
    first_word = _sized(given.first_word, nodes + 1, f"{at}first_word", "the nodes in column")
    _require(max(given.outputs) < len(intercepts), f"{at}outputs", "names an output that has no intercept")
    _require(max(given.roots) < nodes, f"{at}roots", "names a node that does not exist")
    _require(column.max() < inputs, f"{at}column", "names a column that does not exist")
    for key, child in (("left", left), ("right", right)):
        sound = np.where(column == LEAF, child == LEAF, (np.arange(nodes) < child) & (child < nodes))
        _require(
            sound.all(), at + key, "must name a later node for each split in column, and -1 for each leaf"
        )
    parents = np.bincount(np.r_[given.roots, left[left != LEAF], right[right != LEAF]], minlength=nodes)
    _require(np.all(parents == 1), f"{at}roots", "with left and right must name each node once")
    rising = first_word[0] == 0 and np.all(np.diff(first_word) >= 0) and first_word[-1] == len(given.words)
    _require(rising, f"{at}first_word", "must rise from 0 to the number of words")
    trees = Trees(
        np.array(given.roots),
        column,
        value,
        left,
        right,
        missing_left,
        first_word,
        np.array(given.words, dtype=int),
    )
    return Forest(trees, len(given.roots), np.array(given.outputs), intercepts, given.scale)


def _intercepts(intercepts: Sequence[float], classes: Sequence[str], key: str) -> Array:
    return _sized(intercepts, len(classes) if len(classes) > 2 else 1, key, "the classes")


def _member(given: schema.Member, classes: Sequence[str], categories: Sequence[int], at: str) -> Member:
    preprocessor, calibration, inputs = None, None, len(categories)
    if given.encoding is not None:
        preprocessor = _preprocessor(given.encoding, categories, f"{at}encoding.", f"{at}encoding.slots")
        inputs = len(preprocessor.means)
    intercepts = _intercepts(given.intercepts, classes, f"{at}intercepts")
    predictor: Predictor | Forest
    if given.linear is not None and given.trees is None:
        predictor = _predictor(given.linear, intercepts, inputs, f"{at}linear.")
    elif given.trees is not None and given.linear is None:
        predictor = _forest(given.trees, intercepts, inputs, f"{at}trees.")
    else:
        raise _Damage(at.rstrip("."), "must have either linear or trees")
    _require(
        (given.calibration is not None) == bool(classes),
        f"{at}calibration",
        "goes with classes, and only with them",
    )
    if given.calibration is not None:
        offsets = _sized(
            given.calibration.intercepts, len(classes), f"{at}calibration.intercepts", "the classes"
        )
        calibration = Calibration(given.calibration.slope, offsets)
    return Member(given.model, given.setting, preprocessor, predictor, calibration, given.floor)


def _intervals(given: schema.Intervals) -> Intervals:
    for key in ("predictions", "misses"):
        _require(
            sorted(getattr(given, key)) == getattr(given, key), f"intervals.{key}", "must be in rising order"
        )
    sizes = _sized(given.sizes, len(given.predictions), "intervals.sizes", "the predictions")
    return Intervals(np.array(given.predictions), sizes, np.array(given.misses))


def _check_names(given: Any) -> None:
    _require(len(given.classes) != 1, "classes", "has a single class")
    lists = {"classes": given.classes, "features": [feature.name for feature in given.features]}
    for place, feature in enumerate(given.features):
        _require(feature.categories != [], f"features[{place}].categories", "is empty")
        lists[f"features[{place}].categories"] = feature.categories or []
    for key, names in lists.items():
        _require(len(set(map(normalise, names))) == len(names), key, "has a name twice")


def _version_one(given: schema.VersionOne) -> SavedModel:
    columns = [Column(len(feature.categories or ())) for feature in given.features]
    encoding = schema.Encoding([feature.slots for feature in given.features], given.means, given.factors)
    preprocessor = _preprocessor(encoding, category_counts(columns), "", "features[].slots")
    intercepts = _intercepts(given.intercepts, given.classes, "intercepts")
    predictor = _predictor(schema.Linear(given.basis, given.weights), intercepts, len(given.means), "")
    return SavedModel(
        given.model,
        given.target,
        given.classes,
        [Feature(feature.name, feature.categories) for feature in given.features],
        columns,
        [None] * len(columns),
        Conventions(),
        [Member(given.model, given.setting, preprocessor, predictor)],
        np.ones(len(given.classes)),
        None,
    )


def _version_two(given: schema.VersionTwo) -> SavedModel:
    for place, feature in enumerate(given.features):
        at = f"features[{place}]."
        _require(not (feature.dates and feature.categories), f"{at}dates", "cannot go with categories")
        _require(feature.dates or not feature.calendar, f"{at}calendar", "goes only with dates")
        limits, is_number = feature.range, feature.categories is None
        _require(
            (limits is not None) == is_number, f"{at}range", "must be null with categories, and only then"
        )
        _require(
            limits is None or limits[0] <= limits[1], f"{at}range", "must be the lowest, then the highest"
        )
    _require(
        (given.intervals is None) == bool(given.classes),
        "intervals",
        "must be null if there are classes, and only then",
    )
    columns = [Column(len(feature.categories or ()), tuple(feature.calendar)) for feature in given.features]
    counts = category_counts(columns)
    _require(given.category_counts == counts, "features", "does not agree with category_counts")
    return SavedModel(
        given.model,
        given.target,
        given.classes,
        [Feature(feature.name, feature.categories, feature.dates) for feature in given.features],
        columns,
        [feature.range for feature in given.features],
        Conventions(**msgspec.structs.asdict(given.reading)),
        [_member(one, given.classes, counts, f"members[{i}].") for i, one in enumerate(given.members)],
        _sized(given.class_weights, len(given.classes), "class_weights", "the classes"),
        None if given.intervals is None else _intervals(given.intervals),
    )


def from_document(document: Any, name: str = "model.json") -> SavedModel:
    if not isinstance(document, dict) or document.get("format") != schema.FORMAT:
        raise InputError(f"{name} is not a model.json from optreport study, or its “format” is damaged")
    version = document.get("version")
    if type(version) is int and version > schema.VERSION:
        raise InputError(f"{name} has format version {version}; upgrade optreport to read it")
    try:
        _require(version in (1, 2), "version", "must be 1 or 2")
        given: Any = msgspec.convert(document, schema.VersionOne if version == 1 else schema.VersionTwo)
        _check_names(given)
        return _version_one(given) if version == 1 else _version_two(given)
    except _Damage as damage:
        raise InputError(f"{name} is damaged: “{damage.args[0]}” {damage.args[1]}") from None
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at ")
        cause = re.sub(r"float [<>]= -?1.79\S+", "a finite number", cause[0].lower() + cause[1:])
        where = f" at “{place.partition('$.')[2]}”" if "$." in place else ""
        raise InputError(f"{name} is damaged{where}: {cause}") from None


def read_model(path: Path) -> SavedModel:
    try:
        document = json.loads(path.read_bytes())
        json.dumps(document, ensure_ascii=False).encode()  # JSON can spell half a character
    except (ValueError, RecursionError):
        raise InputError(f"{path} is not a model.json from optreport study, or it is damaged") from None
    return from_document(document, str(path))
