"""From LaTeX to MathML with TeX's spacing made explicit, so that text and drawings are spaced alike."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from optreport.errors import InputError, suggestion
from optreport.typeset.formats import LOWERED, POWER, TIMES_TEN
from optreport.typeset.math.spacing import BARS, CLASS_OF, add_spaces

FIRST_VALUE = 0xF0000  # the private character that stands for a formula's first printed value
_SPELLINGS = {
    r"\\(arg)\s*(?:\\[,!]\s*)?\\(min|max)(?![a-zA-Z])": r"\\operatorname{\1\2}",
    r"\\(argmin|argmax|arg|sign|prox|diag|tr)(?![a-zA-Z])": r"\\operatorname{\1}",
    r"\\operatorname\*": r"\\operatorname",
    r"\\(begin|end)\{(?:aligned|split|align)\}": r"\\\1{align*}",
    r"\\bm(?![a-zA-Z])": r"\\boldsymbol",
    r"\\(?:nonumber|notag)(?![a-zA-Z])": "",
    r"(?<!\\)\|\|": r"\\|",
    r"\\(begin|end)\{gather(?:ed|\*)?\}": r"\\\1{matrix}",
    r"\\(?:begin|end)\{equation\*?\}": "",
    r"\\sim(?![a-zA-Z])": "∼",
    r"\\not\s*=": "≠",
    r"\\not\s*\\in(?![a-zA-Z])": "∉",
    r":=": "≔",
}
_WITH_LIMITS = ("min", "max", "argmin", "argmax", "lim", "sup", "inf")
_ENVIRONMENTS = ("align*", "cases", "array", "matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix")


def element(
    tag: str, text: str | None = None, children: Sequence[Element] = (), **attributes: str
) -> Element:
    node = Element(tag, attributes)
    node.text = text
    node.extend(children)
    return node


def parse(latex: str, values: Sequence[tuple[str, bool]], inline: bool) -> Element:
    """`values` has each printed value's text, and whether it is a number."""
    from latex2mathml.converter import convert_to_element

    for pattern, spelling in _SPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    bare = re.sub(r"\\[^a-zA-Z]", "", latex)
    if bare.count("{") != bare.count("}"):
        raise InputError("the braces of a formula do not match")
    if own := re.search(r"\\(?:tag|label)\b", bare):
        raise InputError(f"{own[0]} does not number a formula here. Put {{#eq-name}} after the closing $$")
    for name in re.findall(r"\\begin\{([^}]*)\}", latex):
        if name not in _ENVIRONMENTS:
            raise InputError(
                f"unknown environment {name} in a formula{suggestion(name, ('aligned', *_ENVIRONMENTS))}"
            )
    try:
        root = convert_to_element(latex.replace("\\%", "％"), display="inline" if inline else "block")
    except Exception as error:  # the converter's errors have no common base, and only their names speak
        cause = re.sub(r"(?<=.)(?=[A-Z])", " ", type(error).__name__.removesuffix("Error")).lower()
        known = type(error).__module__.startswith("latex2mathml")
        raise InputError(f"a formula is not valid LaTeX{f' ({cause})' * known}") from None
    root.attrib.pop("xmlns", None)
    for node in list(root.iter()):
        _clean(node)
        _fill(node, values)
    add_spaces(root, script=False)
    return root


def _clean(node: Element) -> None:
    expected = {"mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3}.get(node.tag, len(node))
    if len(node) != expected:
        raise InputError("a fraction or script in a formula lacks a part")
    if not node.text:
        return
    text = re.sub(r"&#x(\w+);", lambda code: chr(int(code[1], 16)), node.text).replace("％", "%")
    if unknown := re.search(r"\\[a-zA-Z]+", text):  # it would be printed as it stands
        from latex2mathml import commands
        from latex2mathml.symbols_parser import SYMBOLS

        names = [name for name in (*vars(commands).values(), *commands.FUNCTIONS) if isinstance(name, str)]
        hint = suggestion(unknown[0], [name for name in (*SYMBOLS, *names) if name.startswith("\\")])
        raise InputError(f"unknown macro {unknown[0]} in a formula{hint if '?' in hint else ''}")
    if node.tag == "mtext":
        node.text = re.sub(r"\\([_&#$ ])", r"\1", text)
        return
    node.text = {"*": "∗", "·": "⋅", "-": "−"}.get(text, text)  # the text star is small, and raised already
    if node.tag == "mi" and (node.text in (*CLASS_OF, *BARS) or (len(text) > 1 and text.isalpha())):
        node.tag = "mo"
    if node.tag == "mi" and re.fullmatch("[Α-Ω∇]", text) and "mathvariant" not in node.attrib:
        node.set("mathvariant", "normal")
    if node.tag == "mo" and node.text in _WITH_LIMITS:
        node.set("movablelimits", "true")


def _fill(node: Element, values: Sequence[tuple[str, bool]]) -> None:
    text = node.text or ""
    if len(text) != 1 or ord(text) < FIRST_VALUE:
        node.text = text.translate({FIRST_VALUE + i: value for i, (value, _) in enumerate(values)}) or None
        return
    index = ord(text) - FIRST_VALUE
    value, numeric = values[index]
    node.tag, node.text, node.attrib = "mrow", None, {"value": str(index)}
    if CLASS_OF.get(sign := value.replace("-", "−")) in ("binary", "relation"):
        node.tag, node.text = "mo", sign
        return
    parts = POWER.split(value) if numeric else [value]
    for part, power in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if part:
            node.append(
                element(
                    "mtext", (part.removesuffix(TIMES_TEN[-2:]) if power else part).replace(" ", "\u00a0")
                )
            )
        if power:
            node.append(element("msup", None, [element("mn", "10"), element("mn", power.translate(LOWERED))]))
