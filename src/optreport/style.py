"""Internal: the house style, and what a paper's `matplotlibrc` and top-level code make of it.

The house style must be in place before that code runs. Comparing Matplotlib's settings afterwards would miss
a line such as `plt.rcParams["axes.spines.top"] = True`, which only restores a default. Importing Matplotlib
takes long, so the style is applied when the paper imports it, and not at all if it never does.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

WIDTH = 6.3  # inches: the width of the text
# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#555555")
# For a paper with more labels than that. Most are from Paul Tol's muted scheme.
MORE_COLOURS = (
    *("#332288", "#999933", "#882255", "#44aa99", "#8c510a", "#000000"),
    *("#aa4499", "#117733", "#cc6677", "#ddcc77", "#999999"),
)

STYLE: Any = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "figure.figsize": (WIDTH, 2.65),
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "figure.constrained_layout.use": True,
}
# These hold whatever style a user chooses.
_FILES: Any = {
    "svg.hashsalt": "optreport",  # the same bytes on every run
    "svg.fonttype": "path",
    "svg.image_inline": True,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_NOT_STYLE = ("backend", "interactive", "toolbar", "webagg", "savefig.directory")

# The paper's matplotlibrc, or all the settings as its top-level code left them.
_papers_style: Path | dict[Any, Any] = {}


def use_house_style() -> None:
    """Sets Matplotlib's defaults, our style, and the paper's own. The machine's matplotlibrc has no say."""
    import matplotlib as mpl
    import matplotlib.style

    mpl.style.use(["default", STYLE])
    if isinstance(_papers_style, Path):
        mpl.rcParams.update(_styling(mpl.rc_params_from_file(_papers_style, use_default_template=False)))
    else:
        mpl.rcParams.update(_papers_style)
    mpl.rcParams.update(_FILES)


@contextmanager
def recorded(folder: Path) -> Iterator[None]:
    """Takes the paper's style from `folder/matplotlibrc` and from the code that runs inside."""
    global _papers_style
    file = folder / "matplotlibrc"
    _papers_style = file if file.is_file() else {}
    if "matplotlib" in sys.modules:
        use_house_style()
    sys.meta_path.insert(0, finder := _ApplyOnImport())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
    if "matplotlib" in sys.modules:
        _papers_style = _styling(sys.modules["matplotlib"].rcParams)


def _styling(settings: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: settings[key] for key in settings if not key.startswith(_NOT_STYLE)}


class _ApplyOnImport(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name != "matplotlib" or (spec := PathFinder.find_spec(name, path)) is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_apply(module: ModuleType) -> None:
            execute(module)
            use_house_style()

        loader.exec_module = execute_and_apply
        return spec
