"""The typefaces, which come with Matplotlib: no system font is needed."""

import base64
from importlib.util import find_spec
from pathlib import Path

# Family, weight, style and file. "Wide" stands in for letters that the others lack.
_FACES = (
    ("Text", "normal", "normal", "STIXGeneral"),
    ("Text", "bold", "normal", "STIXGeneralBol"),
    ("Text", "normal", "italic", "STIXGeneralItalic"),
    ("Text", "bold", "italic", "STIXGeneralBolIta"),
    ("Code", "normal", "normal", "DejaVuSansMono"),
    ("Wide", "normal", "normal", "DejaVuSans"),
)


def font_faces() -> str:
    package = find_spec("matplotlib")  # found but not imported, which is slow
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    return "\n".join(
        f"@font-face {{ font-family: Report{family}; font-weight: {weight}; font-style: {style}; "
        f"src: url({_address(folder / f'{file}.ttf')}) }}"
        for family, weight, style, file in _FACES
    )


def _address(font: Path) -> str:
    return "data:font/ttf;base64," + base64.b64encode(font.read_bytes()).decode()
