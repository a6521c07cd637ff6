"""The whole manuscript as LaTeX: paper.tex, with its figures, its bibliography and the venue's files."""

from pathlib import Path

from optreport.typeset import tree
from optreport.typeset.latex.text import environment, escaped, lacking
from optreport.typeset.latex.writer import Writer
from optreport.typeset.math.macros import latex_preamble
from optreport.typeset.math.symbols import spelt_for_latex
from optreport.typeset.reading import Reader
from optreport.typeset.tree import THEOREMS

MAIN = "paper.tex"
_STYLES = {"def": "definition", "exm": "definition", "exr": "definition", "rem": "remark"}
_THEOREMS = {
    word.lower(): rf"\ifdefined\{word.lower()}\else\theoremstyle{{{_STYLES.get(kind, 'plain')}}}"
    rf"\newtheorem{{{word.lower()}}}{{{word}}}\fi"
    for kind, word in THEOREMS.items()
}
_NEW_FLOAT = (
    r"\usepackage{float}\ifdefined\%s\else\floatstyle{ruled}\newfloat{%s}{tbp}{%s}\floatname{%s}{%s}\fi"
)
# What the body may call for. All of it is in texlive-latex-recommended, and yields to the venue's own.
_NEEDS = {
    "graphicx": r"\usepackage{graphicx}",
    "atmost": r"\providecommand{\atmost}[2]{\ifdim#1>#2 #2\else#1\fi}",
    "tables": "\\usepackage{array,booktabs,graphicx}\n"
    r"\providecommand{\fitted}[1]{{\abovetopsep=3pt\sbox0{#1}"
    r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}}",
    "subcaption": r"\usepackage{subcaption}",
    "listings": "\\usepackage{listings}\n"
    r"\lstset{basicstyle=\ttfamily\footnotesize,breaklines,columns=fullflexible,keepspaces,"
    "showstringspaces=false,upquote}",
    "algorithm": _NEW_FLOAT % ("algorithm", "algorithm", "loa", "algorithm", "Algorithm"),
    "listing": _NEW_FLOAT % ("listing", "listing", "lop", "listing", "Listing"),
    "step": r"\providecommand{\algorithmline}[2]{\par\leftskip=\dimexpr1.6em+1.2em*#1\relax\parindent=0pt"
    "\n  " + r"\leavevmode\llap{\makebox[\leftskip][l]{\footnotesize#2}}\strut\ignorespaces}",
    "deeplist": "\\makeatletter\n"
    r"\newenvironment{deeplist}{\global\advance\@listdepth-1 \list{}{\leftmargin=0.8em\labelwidth=0.4em"
    r"\labelsep=0.4em}}{\endlist\global\advance\@listdepth1 }" + "\n\\makeatother",
    "part": r"\providecommand{\part}{\section}",
    "struck": r"\providecommand{\struck}[1]{{\sbox0{#1}\leavevmode\rlap{\rule[0.5ex]{\wd0}{0.4pt}}\usebox0}}",
    "marked": "\\usepackage{xcolor}\n" + r"\providecommand{\marked}[1]{{\fboxsep=1pt\colorbox{yellow}{#1}}}",
    **_THEOREMS,
}


def sources(document: tree.Document, reader: Reader, warnings: list[str]) -> dict[str, bytes]:
    """Gives every file of the submission, by its name there."""
    writer = Writer(document)
    titles, opening = _title(document, writer)
    body = "\n\n".join(filter(None, [opening, writer.blocks(document.body)]))
    preamble = _preamble(document, writer)
    text = "\n".join([*preamble, "", *titles, "", environment("document", f"{body}\n"), ""])
    if letters := lacking("".join([_letters(document), *writer.formulas, *preamble])):
        warnings.append(
            f"pdfLaTeX has no font for {' '.join(letters[:12])}, and prints each as its code. "
            "XeLaTeX and LuaLaTeX are given the letters"
        )
    files = {MAIN: text.encode(), **writer.floats.graphics.files}
    if document.bibliography.works():
        files["references.bib"] = document.bibliography.bibtex().encode()
    venue = document.venue
    for name in dict.fromkeys(filter(None, [venue.preamble, *venue.files])):
        if (inside := _name_inside(name)) in files:
            raise venue.place.fault(f"the export writes {inside} itself. Give {name} another name")
        files[inside] = reader.bytes(reader.path(name), named_at=venue.place)
    return files


def _letters(document: tree.Document) -> str:
    nodes = list(tree.walk(document))
    values = (node.printed.text for node in nodes if isinstance(node, tree.Value))
    return "".join([*values, *(node.text for node in nodes if isinstance(node, tree.Text | tree.Code))])


def _name_inside(name: str) -> str:
    """TeX seeks classes and styles at the top. Other files keep their folders within the paper's."""
    path = Path(name)
    is_outside = path.is_absolute() or ".." in path.parts
    return path.name if is_outside or path.suffix in (".cls", ".sty", ".bst", ".clo") else path.as_posix()


def _preamble(document: tree.Document, writer: Writer) -> list[str]:
    venue, preamble = document.venue, document.preamble
    options = f"[{','.join(venue.options)}]" if venue.options else ""
    lines = [rf"\documentclass{options}{{{Path(venue.document_class).name}}}"]
    if venue.preamble:
        lines.append(rf"\input{{{_name_inside(venue.preamble)}}}")
    if venue.document_class == "acmart":
        lines.append(r"\let\Bbbk\relax % acmart's fonts and amssymb both define it")
    lines += [
        *latex_preamble(writer.formulas, [source for source, _ in preamble.definitions]),
        *(spelt_for_latex(piece, is_formula=False) for piece in preamble.pieces),
    ]
    if writer.needs & {"proof", *_THEOREMS}:
        lines.append(r"\ifdefined\proof\else\usepackage{amsthm}\fi")
    lines += [latex for need, latex in _NEEDS.items() if need in writer.needs]
    if document.bibliography.works():
        style = "numbers,square" if writer.numeric_citations else "round"
        lines.append(rf"\ifdefined\citep\else\usepackage[{style}]{{natbib}}\fi")
    return [*lines, r"\usepackage{hyperref}", r"\hypersetup{hidelinks}", r"\emergencystretch=2em"]


def _title(document: tree.Document, writer: Writer) -> tuple[list[str], str]:
    """Gives the preamble's lines for the title, and what opens the document."""
    is_acm = document.venue.document_class == "acmart"
    with writer.boxed() as notes:
        title, subtitle, date = map(writer.inlines, (document.title, document.subtitle, document.date))
        authors = _acm_authors(document, writer) if is_acm else [_authors(document, writer)]
        with writer.unboxed():
            summary = writer.blocks(document.abstract)
    if is_acm:
        lines = [rf"\title{{{title}}}", *([rf"\subtitle{{{subtitle}}}"] if subtitle else []), *authors]
    else:
        lines = [
            rf"\title{{{title}\\ \large {subtitle}}}"
            if title and subtitle
            else rf"\title{{{title or subtitle}}}"
        ]
        lines += authors
    lines.append(rf"\date{{{date}}}")
    abstract = environment("abstract", summary) if summary else ""
    make = (
        "\\maketitle\n\\suppressfloats[t]" if is_acm or title or subtitle or date or document.authors else ""
    )
    alerts = (
        rf"\noindent\fbox{{\parbox{{0.95\linewidth}}{{\bfseries {escaped(alert)}}}}}\par\medskip"
        for alert in document.alerts
    )
    opening = [abstract, make, *alerts] if is_acm else [make, *alerts, abstract]
    opening += [writer.footnote_texts(notes), r"\tableofcontents" if document.toc else ""]
    return lines, "\n".join(filter(None, opening))


def _authors(document: tree.Document, writer: Writer) -> str:
    if not document.authors:
        return r"\author{}"

    def raised(numbers: list[int]) -> str:
        return (
            rf"\textsuperscript{{{','.join(map(str, numbers))}}}"
            if numbers and document.numbers_affiliations
            else ""
        )

    names = ", ".join(
        writer.inlines(author.name) + raised(author.affiliations) for author in document.authors
    )
    lines = [raised([number]) + writer.inlines(name) for number, name in enumerate(document.affiliations, 1)]
    if emails := [rf"\texttt{{{escaped(author.email)}}}" for author in document.authors if author.email]:
        lines.append(", ".join(emails))
    lines += [
        rf"{writer.inlines(one.name)}: orcid.org/{escaped(one.orcid)}"
        for one in document.authors
        if one.orcid
    ]
    below = "\\\\[0.5ex]\n\\small " + "\\\\\n".join(lines) if lines else ""
    return f"\\author{{\\parbox{{0.9\\textwidth}}{{\\centering\n{names}{below}}}}}"  # a box, so that it wraps


def _acm_authors(document: tree.Document, writer: Writer) -> list[str]:
    affiliations, lines = list(map(writer.inlines, document.affiliations)), []
    for author in document.authors:
        lines.append(rf"\author{{{writer.inlines(author.name)}}}")
        lines += (
            rf"\affiliation{{\institution{{{affiliations[n - 1]}}}\country{{}}}}" for n in author.affiliations
        )
        details = {"email": author.email, "orcid": author.orcid}
        lines += (rf"\{command}{{{escaped(text)}}}" for command, text in details.items() if text)
    return lines
