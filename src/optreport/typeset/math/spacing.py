"""TeX's spaces between the symbols of a formula, written into its MathML."""

import re
from xml.etree.ElementTree import Element

SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
THIN, MEDIUM, THICK = 0.167, 0.222, 0.278

_CLASSES = {
    "binary": "+−±∓×÷·⋅∗∘∙∪∩∧∨⊕⊗⊙∖⋆",
    "relation": "=<>≤≥⩽⩾≠≈≃≅≡∼∝≪≫∈∉∋⊂⊃⊆⊇→←↔⇒⇐⇔⟶⟵⟹⟸⟺↦∣∥:≔≺≻⪯⪰⟂",
    "open": "([{⟨⌊⌈",
    "close": ")]}⟩⌋⌉!",
    "punctuation": ",;",
    "operator": "∑∏∫∬∮⋃⋂",
}
CLASS_OF = {symbol: name for name, symbols in _CLASSES.items() for symbol in symbols}
BARS = ("|", "‖")


def _class(node: Element) -> str:
    if node.tag in SCRIPTS and len(node):
        return _class(node[0])
    if node.tag == "mo" and node.text:
        fence = (
            {"prefix": "open", "postfix": "close"}.get(node.get("form", "")) if node.get("fence") else None
        )
        return fence or ("operator" if node.text.isalpha() else CLASS_OF.get(node.text, "ordinary"))
    return "fenced" if node.tag == "mrow" and len(node) and node[0].get("fence") == "true" else "ordinary"


def _gap(left: str, right: str, script: bool) -> float:
    """The TeXbook's table of spaces, chapter 18."""
    if "operator" in (left, right) and {left, right} <= {"operator", "ordinary", "fenced"}:
        return THIN
    if (left, right) == ("close", "operator"):
        return THIN
    if script or left == "open" or left == right == "relation":
        return 0
    if "binary" in (left, right):
        return MEDIUM
    if left == "punctuation":
        return THIN
    return THICK if "relation" in (left, right) and right not in ("close", "punctuation") else 0


def add_spaces(node: Element, script: bool) -> None:
    for index, child in enumerate(node):
        add_spaces(child, script or (node.tag in SCRIPTS and index > 0))
    if node.tag == "mo":
        node.attrib |= {"lspace": "0", "rspace": "0"}
        if _class(node) != "ordinary" or node.text in (*BARS, "/"):
            node.attrib.setdefault("stretchy", "false")
    if node.tag not in ("math", "mrow", "mtd", "mstyle", "msqrt"):
        return
    children, left, bars = list(node), "", set[str]()
    del node[:]
    for index, child in enumerate(children):
        if child.tag != "mspace":
            kind = _class(child)
            symbol = (child[0] if child.tag in SCRIPTS else child).text or ""
            if kind == "ordinary" and symbol in BARS:
                kind = "close" if symbol in bars else "open"
                bars ^= {symbol}
            last = index + 1 == len(children) or _class(children[index + 1]) in ("close", "punctuation")
            if kind == "binary" and (last or left not in ("ordinary", "close", "fenced")):
                kind = "ordinary"  # a sign
            thousands = (
                left == "punctuation" and index > 1 and _is_thousands(*children[index - 2 : index + 1])
            )
            if left and not thousands and (gap := _gap(left, kind, script)):
                breaks = {"breaks": "true"} if left in ("relation", "binary") else {}
                node.append(Element("mspace", {"width": f"{gap}em", **breaks}))
            left = kind
        elif child.get("linebreak"):
            left = ""
        node.append(child)


def _is_thousands(before: Element, comma: Element, after: Element) -> bool:
    digits = f"{before.text}{comma.text}{after.text}"
    return bool(re.fullmatch(r"\d{1,3},0\d\d(\.\d+)?", digits))
