import math
import re

import pytest
from jinja2 import UndefinedError
from support import PROJECT

from optreport.pipeline.dependencies import dependencies
from optreport.report import formats
from optreport.report.document import Document, to_pdf
from optreport.rows import Rows


@pytest.fixture
def render(tmp_path):
    def run(template, **context):
        (tmp_path / "page.html").write_text(template)
        return Document("findings.csv", tmp_path, tmp_path).html("page.html", context)

    return run


@pytest.mark.parametrize(
    ("template", "error", "message"),
    [
        ("{{ missing }}", UndefinedError, "missing"),
        (r"{{ math('\\notamacro x') }}", ValueError, "unknown macro"),
        ("{{ ref('nowhere') }}", KeyError, "nowhere"),
        ("{{ holds('never tested') }}", KeyError, "never tested"),
        ("{{ outline.number('Table', 'a') }}{{ outline.number('Figure', 'a') }}", ValueError, "two parts"),
    ],
)
def test_a_broken_template_fails_the_build(render, template, error, message):
    with pytest.raises(error, match=message):
        render(template)


def test_references_may_point_forwards_and_cannot_be_forged(render):
    html = render("{{ ref('a') }} {{ outline.number('Table', 'a') }} {{ name }}", name='<a data-ref="b"></a>')
    assert html.startswith('<a href="#a">Table\u00a01</a> Table\u00a01 &lt;a')


def test_rendering_reads_nothing_from_outside_the_page(tmp_path):
    (tmp_path / "picture.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    with pytest.raises(BaseException, match=r"picture\.svg"):
        to_pdf(f'<img src="{(tmp_path / "picture.svg").as_uri()}">')


def test_no_result_is_typed_into_a_template():
    templates = [*PROJECT.glob("templates/report/*.html"), *PROJECT.glob("templates/study/*.html")]
    assert len(templates) > 20
    for path in templates:
        prose = re.sub(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", "", path.read_text(), flags=re.DOTALL)
        assert not re.findall(r"\d\.\d|\d%|\d,\d{3}", prose), path.name


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (formats.fixed(0.01625), "0.0163"),
        (formats.fixed(-1e-7), "0.0000"),
        (formats.fixed(-1234.5, 1), "−1,234.5"),
        (formats.fixed(math.nan), "–"),
        (formats.significant(0.09996), "0.100"),
        (formats.significant(-2.5e-7, 2), "−2.5\u00a0×\u00a010<sup>−7</sup>"),
        (formats.setting(1e-5), "0.00001"),
        (formats.setting(20000.0), "20,000"),
        (formats.percent(0.0242, 2), "2.42%"),
        (formats.counted(1, "seed"), "one seed"),
        (formats.listed(["<b>", "b", "c"]), "&lt;b&gt;, b and c"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected


def test_results_keep_their_types_and_are_safe_in_a_spreadsheet(tmp_path):
    texts = ["007", "nan", "=1+1", "'=1", "@x", "-1", 'a,"b"\n', ""]
    rows = Rows({"text": text, "number": 0.1 + 0.2, "count": 3} for text in texts)
    (tmp_path / "rows.csv").write_text(rows.to_csv())
    assert Rows.read(tmp_path / "rows.csv") == rows
    assert '"\'=1+1"' in rows.to_csv() and '"-1"' in rows.to_csv()


@pytest.mark.parametrize(
    ("layer", "forbidden"),
    [
        ("functions", "data experiments study report pipeline job solvers"),
        ("solvers", "data experiments study report pipeline job"),
        ("experiments", "study report"),
        ("study", "experiments report"),
        ("report", "solvers functions experiments study"),
    ],
)
def test_imports_run_one_way(layer, forbidden):
    source = PROJECT / "src"
    modules = [
        ".".join(path.relative_to(source).with_suffix("").parts)
        for path in source.glob(f"optreport/{layer}/**/[!_]*.py")
    ]
    reached = {name.split(".")[1] for module in modules for name in dependencies(module)[0] if "." in name}
    assert layer in reached and not reached & set(forbidden.split())
