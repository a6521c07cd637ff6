"""The macros that every document may use, and what LaTeX needs to set the same formulas."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from optreport.typeset.math import symbols


class Macro(NamedTuple):
    """`mathjax` defines it here, if MathJax lacks it, and `latex` is its line in a LaTeX preamble."""

    mathjax: str
    latex: str


def _alike(definition: str) -> Macro:
    return Macro(definition, definition.replace(r"\newcommand", r"\providecommand"))


def _operator(name: str, text: str = "", limits: bool = False) -> dict[str, Macro]:
    command = r"\operatorname*" if limits else r"\operatorname"
    return {name: _alike(rf"\newcommand{{\{name}}}{{{command}{{{text or name}}}}}")}


def _labelled(name: str, sign: str) -> dict[str, Macro]:
    return {name: _alike(rf"\newcommand{{\{name}}}[2][]{{\underset{{#1}}{{\overset{{#2}}{{{sign}}}}}}}")}


def _sans_serif(name: str, mathjax: str, series: str, shape: str) -> dict[str, Macro]:
    alphabet = rf"\DeclareMathAlphabet{{\{name}}}{{OT1}}{{cmss}}{{{series}}}{{{shape}}}"
    return {name: Macro(mathjax, alphabet)}


def _from_package(package: str, names: str) -> dict[str, Macro]:
    return dict.fromkeys(names.split(), Macro("", rf"\usepackage{{{package}}}"))


# LaTeX's own blackboard alphabet has no 1, and the packages that have one are not in every installation.
_BLACKBOARD = r"[1]{\ifx1#1\mathrm{1\kern-0.25em l}\else\mathbb{#1}\fi}"
_BLACKBOARD_ONE = r"\let\mathbbletter\mathbb\renewcommand{\mathbb}" + _BLACKBOARD.replace(
    r"\mathbb{", r"\mathbbletter{"
)
_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega"
)

MACROS: dict[str, Macro] = {
    **_operator("argmin", r"arg\,min", limits=True),
    **_operator("argmax", r"arg\,max", limits=True),
    **_operator("diag"),
    **_operator("plim", limits=True),
    **_operator("prox"),
    **_operator("rank"),
    **_operator("sgn"),
    **_operator("sign"),
    **_operator("tr"),
    **_labelled("xlongequal", "="),
    **_labelled("xtofrom", r"\rightleftarrows"),
    **_labelled("xtwoheadleftarrow", r"\twoheadleftarrow"),
    **_labelled("xtwoheadrightarrow", r"\twoheadrightarrow"),
    # MathJax follows mathtools before 2022, where these had a minus in place of the equals sign.
    **{
        name: Macro(rf"\newcommand{{\{name}}}{{\{meant}}}", rf"\let\{name}\{meant}")
        for name, meant in {"coloneq": "coloneqq", "Coloneq": "Coloneqq", "eqcolon": "eqqcolon"}.items()
    },
    "overparen": Macro("", r"\providecommand{\overparen}[1]{\overset{\frown}{#1}}"),
    "underparen": Macro("", r"\providecommand{\underparen}[1]{\underset{\smile}{#1}}"),
    "euro": _alike(r"\newcommand{\euro}{\text{€}}"),
    "mathbold": _alike(r"\newcommand{\mathbold}[1]{\boldsymbol{#1}}"),
    "mathbfit": Macro("", r"\providecommand{\mathbfit}[1]{\boldsymbol{#1}}"),
    **_sans_serif("mathsfit", "", "m", "sl"),
    **_sans_serif("mathsfbf", r"\newcommand{\mathsfbf}{\mathbfsf}", "bx", "n"),
    **_sans_serif("mathsfbfit", r"\newcommand{\mathsfbfit}{\mathbfsfit}", "bx", "sl"),
    "bm": Macro(r"\newcommand{\bm}[1]{\boldsymbol{#1}}", r"\usepackage{bm}"),
    "mathbbm": Macro(r"\newcommand{\mathbbm}[1]{\mathbb{#1}}", r"\providecommand{\mathbbm}" + _BLACKBOARD),
    "mathds": Macro(r"\newcommand{\mathds}[1]{\mathbb{#1}}", r"\providecommand{\mathds}" + _BLACKBOARD),
    "nicefrac": _alike(r"\newcommand{\nicefrac}[2]{{}^{#1}\!/_{\!#2}}"),
    "sfrac": _alike(r"\newcommand{\sfrac}[2]{{}^{#1}\!/_{\!#2}}"),
    "llbracket": Macro(r"\newcommand{\llbracket}{\mathopen{⟦}}", r"\providecommand{\llbracket}{[\![}"),
    "rrbracket": Macro(r"\newcommand{\rrbracket}{\mathclose{⟧}}", r"\providecommand{\rrbracket}{]\!]}"),
    "bold": _alike(r"\newcommand{\bold}[1]{\mathbf{#1}}"),
    "widecheck": _alike(r"\newcommand{\widecheck}[1]{\check{#1}}"),
    "lt": Macro("", r"\providecommand{\lt}{<}"),
    "gt": Macro("", r"\providecommand{\gt}{>}"),
    "emph": Macro(r"\newcommand{\emph}[1]{\textit{#1}}", ""),
    "ensuremath": Macro(r"\newcommand{\ensuremath}[1]{#1}", ""),
    "textsuperscript": Macro(r"\newcommand{\textsuperscript}[1]{\text{$^{\text{#1}}$}}", ""),
    "textsubscript": Macro(r"\newcommand{\textsubscript}[1]{\text{$_{\text{#1}}$}}", ""),
    "textmd": Macro(r"\newcommand{\textmd}[1]{\text{#1}}", ""),
    "underbar": Macro(r"\newcommand{\underbar}[1]{\underline{#1}}", ""),
    "operatornamewithlimits": Macro(r"\newcommand{\operatornamewithlimits}{\operatorname*}", ""),
    "footnotesize": Macro(r"\newcommand{\footnotesize}{\small}", ""),
    "medspace": Macro(r"\newcommand{\medspace}{\:}", ""),
    "thickspace": Macro(r"\newcommand{\thickspace}{\;}", ""),
    "slash": Macro(r"\newcommand{\slash}{/}", ""),
    "pounds": Macro(r"\newcommand{\pounds}{\text{£}}", ""),
    "xspace": Macro(r"\newcommand{\xspace}{}", r"\usepackage{xspace}"),
    "qedhere": Macro(r"\newcommand{\qedhere}{}", r"\providecommand{\qedhere}{}"),
    "allowbreak": Macro(r"\newcommand{\allowbreak}{}", ""),
    **_from_package("amscd", "CD"),
    **_from_package("braket", "bra ket braket Bra Ket Braket set Set"),
    **_from_package("cancel", "cancel bcancel xcancel cancelto"),
    **_from_package("centernot", "centernot"),
    **_from_package("gensymb", "degree celsius ohm micro perthousand"),
    **_from_package("mathrsfs", "mathscr"),
    **_from_package("mhchem", "ce pu"),
    **_from_package("upgreek", " ".join("up" + letter for letter in _GREEK.split())),
    **_from_package("xcolor", "color textcolor colorbox fcolorbox definecolor"),
}
PREDEFINED = "".join(macro.mathjax for macro in MACROS.values())

_NAME = re.compile(r"\\(?:begin\s*\{)?([a-zA-Z]+)")
_DEFINED = re.compile(r"\\(?:(?:new|provide)command|Declare[a-zA-Z]+|def|let)\*?\s*\{?\s*\\([a-zA-Z]+)")


def latex_preamble(formulas: Iterable[str], definitions: Iterable[str]) -> list[str]:
    r"""Lists the lines that LaTeX needs, before the author's `definitions`, to set these `formulas`.

    >>> latex_preamble([r"\bm{x}"], [])
    ['\\usepackage{amsmath,amssymb,mathtools}', '\\usepackage{bm}']
    """
    own = "\n".join(definitions)
    everything = "\n".join([own, *formulas])
    needed = set(_NAME.findall(everything)) - set(_DEFINED.findall(own))
    lines = [macro.latex for name, macro in MACROS.items() if name in needed and macro.latex]
    lines += filter(None, map(symbols.latex_definition, sorted(needed)))
    if re.search(r"\\mathbb\s*\{?\s*1", "\n".join([everything, *lines])):
        lines.append(_BLACKBOARD_ONE)
    return list(dict.fromkeys([r"\usepackage{amsmath,amssymb,mathtools}", *lines]))
