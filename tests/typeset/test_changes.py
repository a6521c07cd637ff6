"""What a rebuild says has changed."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from typeset_support import manuscript

from optreport.typeset.changes import between
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TEXT = """After {{ config.steps }} steps gd has {{ value("t", "loss", method="gd") }}.
{% set best = row("t", chosen=true) %}
The best is {{ best.method }}, at {{ best.loss|fixed(2) }}.
{% if wins %}So it wins.{% endif %}
"""


def record(text=TEXT, steps=300, wins=True, **losses):
    losses = {"gd": 0.5, "adam": 0.25} | losses
    frame = pd.DataFrame({"method": list(losses), "loss": list(losses.values())})
    frame["chosen"] = frame.loss == frame.loss.min()
    findings = {"wins": {"holds": wins, "evidence": {"p": 0.06}}}
    made = manuscript(text, tables={"t": (frame, [])}, findings=findings, config={"steps": steps})
    return json.loads(json.dumps(render(made).record))


def test_flipped_findings_come_first_and_lines_are_the_new_ones():
    assert between(record(), record("A new line.\n\n" + TEXT, steps=50, wins=False, gd=0.125)) == [
        "paper.md:6: wins: true → false (p = 0.06)",
        "paper.md:3: config.steps: 300 → 50",
        "paper.md:3: t.loss (method=gd): 0.5 → 0.125",
        "paper.md:5: t.method (method=adam → method=gd): adam → gd",
        "paper.md:5: t.loss (method=adam → method=gd): 0.25 → 0.13",
    ]


def test_edits_to_the_prose_change_nothing():
    edited = (
        '{{ value("t", "loss", method="adam") }}\n'
        + TEXT.replace("fixed(2)", "percent")
        + "{{ config.steps }}"
    )
    assert between(record(), record(edited)) == between(record(edited), record()) == []
    assert between({}, record()) == []
    assert between(record(), record(adam=0.2501)) == []


def test_rows_are_followed_through_loops_and_tables():
    text = '{% for r in rows("t")|sort(attribute="loss") %}{{ r.loss }} {% endfor %}\n'
    text += '{{ table("t", ["method", "loss"], lowest="loss") }}'
    assert between(record(text), record(text, sgd=0.125, gd=0.75)) == [
        "paper.md:1: t.loss (method=gd): 0.5 → 0.75",
        "paper.md:2: the bold row of @tbl-t: method=adam → method=sgd",
        "paper.md:2: @tbl-t, loss (method=gd): 0.50 → 0.750",
        "paper.md:2: @tbl-t gained a row: method=sgd",
    ]


def test_it_imports_nothing_heavy():
    script = "import sys, optreport.typeset.changes; assert not {'jinja2', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
