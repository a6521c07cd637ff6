"""The keys and types of model.json, in both versions. docs/models.md describes them."""

import sys
from typing import Annotated, Literal

from msgspec import Meta, Struct

from optreport.study.prepare.calendar import Part as CalendarPart

FORMAT, VERSION = "optreport-model", 2

Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Size = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max)]
Index = Annotated[int, Meta(ge=0, lt=2**31)]
IndexOrNone = Annotated[int, Meta(ge=-1, lt=2**31)]
Name = Annotated[str, Meta(min_length=1)]
SOME = Meta(min_length=1)


class Part(Struct, forbid_unknown_fields=True):
    pass


class Basis(Part, omit_defaults=True):
    degree: Annotated[int, Meta(ge=1, le=100)] | None = None
    sigma: Positive | None = None
    centres: Annotated[list[list[Finite]], SOME] | None = None


class Linear(Part):
    basis: Basis
    weights: list[list[Finite]]


class Trees(Part):
    scale: Finite
    outputs: Annotated[list[Index], SOME]
    roots: Annotated[list[Index], SOME]
    column: list[IndexOrNone]
    value: list[Finite]
    left: list[IndexOrNone]
    right: list[IndexOrNone]
    missing_left: list[bool]
    first_word: list[Index]
    words: list[Annotated[int, Meta(ge=0, lt=2**32)]]


class Encoding(Part):
    slots: list[list[IndexOrNone] | None]
    means: list[Finite]
    factors: list[Size]


class Calibration(Part):
    slope: Size
    intercepts: list[Finite]


class Member(Part):
    model: str
    setting: dict[str, Finite]
    encoding: Encoding | None
    linear: Linear | None
    trees: Trees | None
    intercepts: list[Finite]
    calibration: Calibration | None
    floor: Finite | None


class Feature(Part):
    name: Name
    categories: list[str] | None
    dates: bool
    calendar: list[CalendarPart]
    range: tuple[Finite, Finite] | None


class Intervals(Part):
    predictions: Annotated[list[Finite], SOME]
    sizes: list[Positive]
    misses: Annotated[list[Size], SOME]


class Reading(Part):
    missing: list[str] | None
    decimal: Literal["point", "comma"] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None


class Document(Struct):
    """Keys that a user has added at the top, such as a note, are passed over."""

    format: str
    version: int
    model: str
    target: Name
    classes: list[Name]


class VersionTwo(Document):
    reading: Reading
    features: Annotated[list[Feature], SOME]
    category_counts: list[Index]  # so that a lost feature or category shows, which trees would not
    members: Annotated[list[Member], SOME]
    class_weights: list[Positive]
    intervals: Intervals | None


class FeatureOne(Part):
    name: Name
    categories: list[str] | None
    slots: list[IndexOrNone] | None


class VersionOne(Document):
    setting: dict[str, Finite]
    features: Annotated[list[FeatureOne], SOME]
    means: list[Finite]
    factors: list[Size]
    basis: Basis
    weights: list[list[Finite]]
    intercepts: list[Finite]
