"""A saved model as the text of model.json."""

import msgspec
import numpy as np

from optreport.study.fit.member import Member
from optreport.study.forest import Forest
from optreport.study.predictor import Predictor
from optreport.study.prepare.calendar import category_counts
from optreport.study.saved import schema
from optreport.study.saved.model import SavedModel


def _linear(predictor: Predictor) -> schema.Linear:
    basis, weights, centres = predictor.basis, predictor.weights, predictor.basis.centres
    if centres is None:
        return schema.Linear(schema.Basis(degree=int(basis.degree)), weights.tolist())
    used = weights.any(axis=1) | (not weights.any())  # only support vectors matter
    return schema.Linear(
        schema.Basis(sigma=float(basis.sigma), centres=centres[used].tolist()), weights[used].tolist()
    )


def _trees(forest: Forest) -> schema.Trees:
    trees, count = forest.trees, forest.count
    nodes = trees.roots[count] if count < len(trees.roots) else len(trees.column)  # of the trees in use
    lengths = {"roots": count, "first_word": nodes + 1, "words": trees.first_word[nodes]}
    arrays = {key: array[: lengths.get(key, nodes)] for key, array in trees._asdict().items()}
    return schema.Trees(
        float(forest.scale), forest.outputs.tolist(), **{key: array.tolist() for key, array in arrays.items()}
    )


def _member(member: Member) -> schema.Member:
    encoding, predictor, calibration = member.preprocessor, member.predictor, member.calibration
    return schema.Member(
        member.label,
        {axis: float(value) for axis, value in member.setting.items()},
        None
        if encoding is None
        else schema.Encoding(encoding.slots, encoding.means.tolist(), encoding.factors.tolist()),
        _linear(predictor) if isinstance(predictor, Predictor) else None,
        _trees(predictor) if isinstance(predictor, Forest) else None,
        predictor.intercepts.tolist(),
        None
        if calibration is None
        else schema.Calibration(float(calibration.slope), calibration.intercepts.tolist()),
        member.floor,
    )


def to_json(model: SavedModel) -> bytes:
    features = [
        schema.Feature(feature.name, feature.categories, feature.dates, list(column.calendar), limits)
        for feature, column, limits in zip(model.features, model.columns, model.ranges, strict=True)
    ]
    intervals = None
    if model.intervals is not None:
        intervals = schema.Intervals(**{key: array.tolist() for key, array in vars(model.intervals).items()})
    document = schema.VersionTwo(
        schema.FORMAT,
        schema.VERSION,
        model.label,
        model.target,
        model.classes,
        schema.Reading(**vars(model.conventions)),
        features,
        category_counts(model.columns),
        [_member(member) for member in model.members],
        np.asarray(model.class_weights).tolist(),
        intervals,
    )
    return msgspec.json.encode(document) + b"\n"
