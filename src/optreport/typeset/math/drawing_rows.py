"""ziamath lays out each row twice, to learn how tall its brackets must be, and so a nested one 2ⁿ times."""

from typing import Any
from xml.etree.ElementTree import Element

from ziamath.nodes.mrow import Mrow

from optreport.typeset.math.spacing import SCRIPTS


def _stretches(node: Element) -> bool:
    return _stretches(node[0]) if node.tag in SCRIPTS else node.get("stretchy") == "true"


class Row(Mrow, tag="mrow"):
    """Defining it makes ziamath use it. It measures only the rows that have such brackets."""

    def _get_height_nostretch(self, line: list[Element], **options: Any) -> tuple[float, float]:
        return super()._get_height_nostretch(line, **options) if any(map(_stretches, line)) else (0, 0)
