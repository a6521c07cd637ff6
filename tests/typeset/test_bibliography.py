""".bib files as authors keep them: what is shown of an entry, which faults matter, and the export."""

import shutil
import subprocess

import pytest

from optreport.errors import InputError
from optreport.typeset.bibliography.text import Run, plain
from optreport.typeset.bibliography.works import Bibliography
from optreport.typeset.faults import Place

GOOD = "@article{a, author = {Lee, Ann}, title = {One}, journal = {J}, year = 2020}\n"
SHOWN = "Lee, A. (2020). One. J."


def citing(source, *keys):
    bibliography = Bibliography()
    bibliography.read(source, "r.bib")
    for key in keys or bibliography.keys():
        bibliography.cite(key, Place("paper.md", 1))
    return bibliography


def shown(source, key="a"):
    return plain(citing(source, key).works()[key].runs)


ENTRIES = {
    "@inproceedings{a, author={Ann Lee}, title={A talk}, crossref={Meeting}, pages={1--9}}"
    "@proceedings{meeting, editor={Al Poe and Di Nye}, title={Proc. of X}, year=2018, publisher={Pub}}": (
        "Lee, A. (2018). A talk. In Poe, A. and Nye, D. (eds.), Proc. of X, 1–9. Pub."
    ),
    "@phdthesis{a, author={Roe, Kim}, title={T}, school={MIT}, year=2015}": (
        "Roe, K. (2015). T. PhD thesis. MIT."
    ),
    "@thesis{a, author={Roe, Kim}, title={T}, type={mathesis}, institution={MIT}, date={2015-04}}": (
        "Roe, K. (2015). T. Master's thesis. MIT."
    ),
    "@techreport{a, author={{Some Lab}}, title={T}, number={7}, institution={I}}": (
        "Some Lab (n.d.). T. Technical report 7. I."
    ),
    "@book{a, editor={Poe, Al}, title={T}, edition={2}, volume={3}, publisher={Pub}, year=2002}": (
        "Poe, A. (ed.) (2002). T. 2nd edition. Volume 3. Pub."
    ),
    "@online{a, author={Wu, JM}, title={T}, year=2022, eprint={2201.00001}, eprintclass={cs.LG}}": (
        "Wu, J. M. (2022). T. arXiv:2201.00001 [cs.LG]."
    ),
    "@article{a, author={Steel, Jr., Guy and given=Jan, family=Berg, prefix=van and Jean-Paul de la Rue},"
    "title={T}, subtitle={S}, journaltitle={J}, volume=4, number=5, pages={1 - 7}, year=1990}": (
        "Steel, G., Jr., van Berg, J. and de la Rue, J.-P. (1990). T: S. J, 4(5), 1–7."
    ),
    r"@misc{a, author={{\"O}berg, \'Eva and Fran\c cois \v{S}t\'{\i}l and Đorđe Ng and others}, year=1,"
    r"title={``R&D'' at 5% in \LaTeX\ with {\sc Adam}, $L^2$ \textemdash{} a_b}}": (
        "Öberg, É., Štíl, F., Ng, Đ. et al. (1). “R&D” at 5% in LaTeX with Adam, L^2 — a_b."
    ),
    r'@preamble{"\newcommand{\noopsort}[1]{}"} @string{acm = "The " # {ACM }}'
    r'@misc(a, title = acm # "G\"odel {"}Prize", year = "{\noopsort{b}}1999",)': (
        'The ACM Gödel "Prize (1999).'
    ),
}


@pytest.mark.parametrize(("source", "expected"), ENTRIES.items(), ids=range(len(ENTRIES)))
def test_an_entry_shows_all_that_identifies_it(source, expected):
    assert shown(source) == expected


def test_styles_formulas_and_links_are_runs():
    source = r"""@article{a, author={Lee}, title={\texttt{x} in $O(1)$}, journal={J}, doi={10.1/a\_b},
        note={\url{https://a.org/b_c%20~d} \href{javascript:x}{no}}}"""
    assert [run for run in citing(source).works()["a"].runs if run.style != "plain" or run.link] == [
        Run("x", "code"),
        Run("O(1)", "math"),
        Run("J", "italic"),
        Run("https://a.org/b_c%20~d", link="https://a.org/b_c%20~d"),
        Run("https://doi.org/10.1/a_b", link="https://doi.org/10.1/a_b"),
    ]


def test_names_sort_as_in_a_dictionary_and_alike_works_get_letters():
    names = ["Zed", r"{\O}rsted", "Other", r"{\"O}berg", "Łukasz", "Lee", "Lee", "Nye"]
    works = citing(
        "".join(f"@misc{{k{n}, author={{{name}}}, year=2020}}" for n, name in enumerate(names))
    ).works()
    assert " ".join(f"{work.names}{work.year[4:]}" for work in works.values()) == (
        "Leea Leeb Łukasz Nye Öberg Ørsted Other Zed"
    )


@pytest.mark.parametrize(
    "other",
    [
        GOOD,
        "@book{b, title = {never closed,\n",
        "@book{b, title = {x} year = 1}\n",
        "@book{b, title = {Caf\udce9}, journal = unknown}\n",
        "% " + GOOD.replace("One", "Old"),
        "Mail me@example.org or @someone (here). @Comment{jabref-meta: databaseType:bibtex;}\n",
    ],
)
def test_the_rest_of_the_file_does_not_matter(other):
    for source in (other + GOOD, GOOD + other):
        assert shown(source) == SHOWN and not citing(source, "a").warnings


@pytest.mark.parametrize("field", ["month = June", "month = {6},,", "% a note\n", "doi = {}", "year = 2020"])
def test_harmless_fields_pass(field):
    source = GOOD.replace("}\n", f", {field}}}")
    assert shown(source) == SHOWN and not citing(source).warnings


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        (GOOD + GOOD.replace("One", "Two"), "r.bib:2: @a is defined again"),
        (GOOD.replace("}\n", ",\nyear = 1999}"), "r.bib:2: year is given again"),
        (GOOD.replace("{J}", "J"), "r.bib:1: no @string defines J"),
        (GOOD.replace("{J}", r"{\J}"), r"r.bib:1: @a has the unknown macro \J"),
    ],
)
def test_what_is_guessed_gets_a_warning(source, warning):
    (given,) = citing(source).warnings
    assert shown(source) == SHOWN and given.startswith(warning)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (
            "@book{a,\n title = {x}\n year = 1}",
            "r.bib:3: not valid BibTeX: a comma or closing brace is missing",
        ),
        ("@book{a,\n title = {{x,\n@book{b,}}}", "r.bib:2: not valid BibTeX: the braces or quotes"),
        ("\n@book{a, crossref = {b}}", "r.bib:2: @a has crossref = b"),
        ("@book{a, title = {Caf\udce9}}", "r.bib:1: @a is not UTF-8"),
        (r"@preamble{{\def\x{\x\x}}} @book{a, title = {\x}}", "r.bib:1: @a cannot be set"),
    ],
)
def test_a_broken_entry_that_is_cited_is_refused(source, fault):
    with pytest.raises(InputError) as raised:
        citing(source, "a")
    assert str(raised.value).startswith(fault)


def test_the_export_reads_the_same_and_holds_only_what_is_cited():
    for source, expected in ENTRIES.items():
        exported = citing(source + "@misc{secret, title={Unpublished}}", "a").bibtex()
        assert "secret" not in exported and "crossref" not in exported and exported.isascii()
        assert shown(exported) == expected.replace(" [cs.LG]", "")


@pytest.mark.skipif(not shutil.which("bibtex"), reason="TeX is not installed")
def test_the_export_compiles(tmp_path):
    sources = [*ENTRIES, GOOD.replace("{J}", r"{\apj}").replace("One", r"\href{https://a.org/A_b}{One}")]
    source = "\n".join(
        one.replace("{a,", f"{{k{n},").replace("(a,", f"(k{n},") for n, one in enumerate(sources)
    )
    (tmp_path / "r.bib").write_text(citing(source).bibtex())
    (tmp_path / "p.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{times,natbib,hyperref}\begin{document}"
        r"\nocite{*}\bibliographystyle{plainnat}\bibliography{r}\end{document}"
    )
    for command in ("pdflatex -halt-on-error p", "bibtex p", "pdflatex -halt-on-error p"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    assert "$L^2$" in (tmp_path / "p.bbl").read_text()


def test_an_initial_keeps_an_accent_that_is_stored_apart():
    assert shown(GOOD.replace("Ann", "E\u0301mile")) == SHOWN.replace("A.", "É.")
