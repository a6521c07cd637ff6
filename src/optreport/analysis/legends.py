"""Internal: legends that cover no curve."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend

_MOST_LINES = 12  # in one column beside a plot
_LETTERS_AN_INCH = 18
_LETTERS_A_HANDLE = 10  # with the gap before the next entry


def add_legend(axes: Axes) -> None:
    """Adds a legend, which leaves the plot when it is drawn if it would cover a curve there."""
    legend, figure = axes.legend(), axes.get_figure(root=True)
    assert figure is not None
    layout = figure.get_layout_engine()
    if type(layout) is ConstrainedLayoutEngine:
        figure.set_layout_engine(layout := _LegendLayout(**layout.get()))
    if isinstance(layout, _LegendLayout):
        layout.legends.append(legend)


class _LegendLayout(ConstrainedLayoutEngine):
    """Only at the time of drawing are the panels, their limits and the user's own additions known."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.legends: list[Legend] = []

    def execute(self, fig: Figure) -> Any:
        legends = [axes.get_legend() for axes in fig.axes]
        ours = [legend for legend in self.legends if legend in legends]  # the user may have replaced some
        self.legends = []
        for legend in ours:  # one that is larger than its panel would squeeze it
            legend.set_in_layout(False)
        layout = super().execute(fig)
        repeated = len({tuple(_labels(legend)) for legend in ours}) < len(ours)
        if not repeated and not any(map(_covers, ours)):
            return layout
        if len(fig.axes) == 1:
            columns = math.ceil(len(_labels(ours[0])) / _MOST_LINES)
            fig.axes[0].legend(loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
        else:
            _share(fig, ours)
        return super().execute(fig)


def _labels(legend: Legend) -> list[str]:
    return [text.get_text() for text in legend.get_texts()]


def _covers(legend: Legend) -> bool:
    axes, box = legend.axes, legend.get_window_extent()
    assert isinstance(axes, Axes)
    lines = [line.get_transform().transform_path(line.get_path()) for line in axes.lines]
    bands = [band.get_transform().transform_path(p) for band in axes.collections for p in band.get_paths()]
    return (
        box.height > axes.bbox.height
        or box.width > axes.bbox.width
        or any(path.intersects_bbox(box, filled=False) for path in lines)
        or any(path.intersects_bbox(box, filled=True) for path in bands)
    )


def _share(figure: Figure, legends: list[Legend]) -> None:
    """Replaces the panels' legends with one below them all."""
    handles: dict[str, Any] = {}
    for legend in legends:
        handles |= dict(zip(_labels(legend), legend.legend_handles, strict=True))
        legend.remove()
    room, widths = (
        figure.get_figwidth() * _LETTERS_AN_INCH,
        [len(text) + _LETTERS_A_HANDLE for text in handles],
    )
    lines = 1 if sum(widths) <= room else math.ceil(len(handles) / max(1, room // max(widths)))
    columns = math.ceil(len(handles) / lines)
    figure.legend(handles.values(), list(handles), loc="outside lower center", ncols=columns)
