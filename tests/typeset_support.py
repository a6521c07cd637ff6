"""Manuscripts made by hand, so that typesetting is tested without running any step."""

import io
import json
import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest

from optreport.csv_files import to_csv
from optreport.errors import InputError
from optreport.typeset.formats import RAISED
from optreport.typeset.manuscript import Manuscript, Source
from optreport.typeset.render import render

AWKWARD = "*a* $b$ [x](y) @key <i>&amp; 50% _c_ #1 \\d {e} ~^`|"
RUNS = pd.DataFrame(
    {"seed": seed, "method": method, "rate": rate, "loss": loss + step * (seed - 1)}
    for method, rate, loss, step in [("gd", 10, 0.41234, 0.02), ("adam", 0.1, 0.30567, 0.01)]
    for seed in range(3)
)
SCORES = RUNS.groupby(["method", "rate"], sort=False).loss.agg(
    seeds="size", loss_mean="mean", loss_std="std", loss_median="median"
)
TABLES = {
    "runs": (RUNS, []),
    "scores": (SCORES.reset_index(), ["runs"]),
    "labels": (pd.DataFrame({"name": [AWKWARD, "Größe λ ≤ 1"], "tiny": [1.5e-7, -2.5e-12]}), []),
}
FINDINGS = {
    "adam_wins": {"holds": True, "evidence": {"p": 0.017123, "interval": [0.05, 0.16]}},
    "gd_wins": {"holds": False, "evidence": {"value": 0.41234, "comparison": "<", "limit": 0.30567}},
}
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="453.6pt" height="150pt" viewBox="0 0 453.6 150">
<path d="M 10 10 L 200 120 L 440 140" style="fill: none; stroke: #0072b2"/></svg>"""
BIB = r"""@article{polyak1964, author = {Polyak, B. T.}, title = {Some methods of speeding up convergence},
  journal = {USSR Computational Mathematics}, volume = {4}, number = {5}, pages = {1--17}, year = {1964}}
@book{three, author = {G{\"o}del, Kurt and Ada Lovelace and van der Waals, Johannes},
  title = {{B}ooks \& \href{https://a.org}{more}}, publisher = {Press}, year = 2001}
"""


def manuscript(text, files=None, tables=None, findings=None, **fields):
    """Writes the text and its results in the current folder."""
    results = {}

    def add(name, stage, path, content, inputs):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(content, encoding="utf-8")
        code = f"def {name}():\n    return 'the code of {name}'"
        results[name] = Source(path, name, stage, "experiments.py", code, f"About {name}.", inputs)

    for name, (frame, inputs) in (TABLES | (tables or {})).items():
        add(name, "table" if inputs else "experiment", f"results/tables/{name}.csv", to_csv(frame), inputs)
    for name, stored in (FINDINGS | (findings or {})).items():
        add(name, "finding", f"results/findings/{name}.json", json.dumps(stored), ["runs"])
    add("curves", "figure", "results/figures/curves.svg", SVG, ["runs"])
    for name, content in {"paper.md": text, "references.bib": BIB, **(files or {})}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    fields = {
        "config": {"race": {"steps": 300, "values": [1, 2]}},
        "variables": {"awkward": AWKWARD},
    } | fields
    return Manuscript("paper", "paper.md", results, provenance={}, **fields)


def body(text, **options):
    """The HTML for print."""
    return (
        render(manuscript(text, **options)).print_html.partition("<body>")[2].partition("</body>")[0].strip()
    )


def plain_text(html):
    """The words of some HTML for print, without its footnotes."""
    html = re.sub(r'<object class="note">.*?</object>', "", html, flags=re.S)
    html = re.sub(r"<sup>([−\d]+)</sup>", lambda n: n[1].replace("−", "-").translate(RAISED), html)
    html = re.sub(r'<img[^>]* alt="([^"]*)"[^>]*>', r"\1", html)
    html = re.sub(r"<(?:br|/p|/li|/t[dh]|/d[td])\b[^>]*>", " ", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def words(text, **options):
    return plain_text(body(text, **options))


def cells(text, **options):
    rows = re.findall(r"<tr.*?</tr>", body(text, **options), re.S)
    return [list(map(plain_text, re.findall(r"<t[dh]\b.*?</t[dh]>", row))) for row in rows]


def fault(text, **options):
    with pytest.raises(InputError) as raised:
        render(manuscript(text, **options))
    return str(raised.value)


def pdf_pages(pdf):
    from pypdf import PdfReader

    return PdfReader(io.BytesIO(pdf)).pages
