"""The workflow's rules, each to the right of those that it reads from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from optreport.job import run_job
from optreport.report.figures.style import BLUE, draw, panels
from optreport.rows import Rows

INDENT = 0.075  # of the figure's width, for each step along the longest path


def rule_graph(rule_edges: Rows) -> Figure:
    """A line for each rule, like a commit graph: its dot is joined to the dots of its sources."""
    sources = {
        rule: rows.without(reads="").column("reads") for rule, rows in rule_edges.groups("rule").items()
    }
    figure, (axes,) = panels(height=0.145 * len(sources))
    depths: Counter[str] = Counter()
    places = {}
    for line, (rule, reads) in enumerate(sources.items()):
        depths[rule] = max((depths[source] + 1 for source in reads), default=0)
        places[rule] = x, y = INDENT * depths[rule], -line
        for source_x, source_y in (places[source] for source in reads):
            corner = [(source_x, source_y), (source_x, y + 0.5), (source_x, y), (source_x + 0.012, y), (x, y)]
            codes = [Path.MOVETO, Path.LINETO, Path.CURVE3, Path.CURVE3, Path.LINETO]
            axes.add_patch(PathPatch(Path(corner, codes), fill=False, edgecolor="#999999", linewidth=0.6))
        axes.plot(x, y, "o", color=BLUE)
        axes.text(x + 0.012, y, rule, va="center", fontsize=8)
    axes.set(xlim=(-0.02, 1), ylim=(-len(sources), 1))
    axes.set_axis_off()
    return figure


def draw_rule_graph(graph: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    edges = [{"rule": rule, "reads": source} for rule, reads in graph.items() for source in reads or [""]]
    rows = Rows(edges, source="results/curves/rule_edges.csv")
    return draw(rule_graph)(rule_edges=rows) | {"rule_edges": rows}


if __name__ == "__main__":
    run_job(draw_rule_graph)
