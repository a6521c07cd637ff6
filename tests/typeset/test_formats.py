"""Rounding, and the rule that our own texts type no result."""

import math
import random
import re

import pytest

from optreport.paths import TEMPLATES
from optreport.typeset import formats


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (formats.fixed(0.01625), "0.0163"),
        (formats.fixed(-1e-7), "0.0000"),
        (formats.fixed(-1234.5, 1), "−1,234.5"),
        (formats.fixed(1234567.123456789, 8), "1,234,567.12345679"),
        (formats.fixed(math.nan), "–"),
        (formats.significant(0.09996), "0.100"),
        (formats.significant(-2.5e-7, 2), "−2.5\u00a0×\u00a010⁻⁷"),
        (formats.setting(1e-5), "0.00001"),
        (formats.setting(20000.0), "20,000"),
        (formats.percent(0.0242, 2), "2.42%"),
        (formats.default(0.1 + 0.2), "0.3"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected


def number(text):
    return float(
        text.replace(formats.TIMES_TEN, "e").translate(formats.LOWERED).replace("−", "-").replace(",", "")
    )


def test_default_digits_keep_every_value_to_two_digits():
    draws = random.Random(0)
    for _ in range(1000):
        centre, spread, digits = draws.uniform(-12, 12), draws.choice([0, 1, 3, 8]), draws.choice([1, 2, 17])
        sizes = [float(f"{10 ** (centre + spread * draws.random()):.{digits}g}") for _ in range(4)]
        values = [size * draws.choice([-1, 1]) for size in sizes]
        shown = formats.for_column(values, draws.choice([[], [size / 50 for size in sizes]]))
        for value in values:
            assert number(shown(value)) == pytest.approx(value, rel=0.05, abs=0), values
            assert number(formats.default(value)) == pytest.approx(value, rel=0.005, abs=0)


@pytest.mark.parametrize("folder", ["course", "study"])
def test_no_result_is_typed_into_our_texts(folder):
    paths = list((TEMPLATES / folder).glob("*.md"))
    assert paths
    for path in paths:
        prose = re.sub(
            r"\{\{.*?\}\}|\{%.*?%\}|<!--.*?-->|\$\$.*?\$\$|`.*?`", "", path.read_text("utf-8"), flags=re.S
        )
        prose = prose.replace("given 70%, about 70%", "")  # an example of calibration, not a result
        assert not re.findall(r".{0,20}(?:\d\.\d|\d%|\d,\d{3}).{0,20}", prose), path.name


@pytest.mark.parametrize(("value", "digits"), [(0.125, "13"), (2.5e-7 + 5e-9, "26"), (0.0145, "15")])
def test_every_filter_breaks_a_tie_alike(value, digits):
    for shown in (formats.scientific(value, 2), formats.significant(value, 2)):
        assert shown.replace(".", "").lstrip("0")[:2] == digits


def test_a_p_value_can_bring_its_own_sign():
    assert [formats.p_value(p, sign=True) for p in (0.0171, 1e-5)] == ["=\u00a00.017", "<\u00a00.001"]
