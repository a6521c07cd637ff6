"""model.json: a model with its preprocessing, as plain data. docs/studies.md describes the format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from optreport.arrays import Array
from optreport.data.preprocessing import Preprocessor
from optreport.errors import InputError
from optreport.study.predictor import Basis, Predictor, decide, scores_of

FORMAT, VERSION = "optreport-model", 1


def to_document(
    profile: Mapping[str, Any],
    label: str,
    setting: Mapping[str, float],
    preprocessor: Preprocessor,
    predictor: Predictor,
) -> dict[str, Any]:
    basis, weights, centres = predictor.basis, predictor.weights, predictor.basis.centres
    if centres is not None and weights.any():  # only support vectors matter
        centres, weights = centres[weights.any(axis=1)], weights[weights.any(axis=1)]
    return {
        "format": FORMAT,
        "version": VERSION,
        "model": label,
        "setting": dict(setting),
        "target": profile["target"],
        "classes": profile["classes"],
        "features": [
            feature | {"slots": slots}
            for feature, slots in zip(profile["features"], preprocessor.slots, strict=True)
        ],
        "means": preprocessor.means.tolist(),
        "factors": preprocessor.factors.tolist(),
        "basis": {"degree": basis.degree}
        if centres is None
        else {"sigma": basis.sigma, "centres": centres.tolist()},
        "weights": weights.tolist(),
        "intercepts": predictor.intercepts.tolist(),
    }


@dataclass(frozen=True)
class SavedModel:
    target: str
    classes: list[str]
    features: list[tuple[str, list[str] | None]]  # names, and categories where they are not numbers
    preprocessor: Preprocessor
    predictor: Predictor

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> Self:
        means, factors, weights, intercepts = (
            np.array(document[key], dtype=float) for key in ("means", "factors", "weights", "intercepts")
        )
        basis = dict(document["basis"])
        if "centres" in basis:
            basis["centres"] = np.array(basis["centres"], dtype=float)
        return cls(
            document["target"],
            document["classes"],
            [(feature["name"], feature["categories"]) for feature in document["features"]],
            Preprocessor([feature["slots"] for feature in document["features"]], means, factors),
            Predictor(weights.reshape(-1, len(intercepts)), intercepts, Basis(**basis)),
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            document = json.loads(path.read_bytes())
            if document["format"] == FORMAT and document["version"] > VERSION:
                raise InputError(
                    f"{path} has format version {document['version']}; upgrade optreport to read it"
                )
            model = cls.from_document(document)
            model.predict(np.zeros((1, len(model.features))))  # the arrays must fit together
        except InputError:
            raise
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path} is not a model.json from optreport study, or it is damaged") from None
        return model

    def predict(self, values: Array) -> Array:
        return decide(scores_of([self.predictor], self.preprocessor.transform(values))[0], len(self.classes))
