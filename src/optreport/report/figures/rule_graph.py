"""The workflow's rules, each to the right of those that it reads from."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from optreport.job import run_job
from optreport.report.figures.style import BLUE, GREY, draw, panels
from optreport.rows import Rows

INDENT = 0.024  # of the figure's width, from one rule to the next


def rule_graph(rule_edges: Rows) -> Figure:
    """Each rule has a row and a column of its own, so no two edges can be confused."""
    rules = list(rule_edges.groups("rule"))
    figure, (axes,) = panels(height=0.135 * len(rules))
    for edge in rule_edges.without(reads=""):
        source, reader = rules.index(edge["reads"]), rules.index(edge["rule"])
        axes.plot(
            [source, source, reader], [source, reader, reader], color="#aaaaaa", linewidth=0.6, zorder=1
        )
        axes.plot(source, reader, "o", color=GREY, markersize=2.2)
    for place, rule in enumerate(rules):
        axes.plot(place, place, "s", color=BLUE)
        axes.text(place + 0.6, place, rule, va="center", fontsize=8)
    axes.set(xlim=(-1, 1 / INDENT), ylim=(len(rules), -1))
    axes.set_axis_off()
    return figure


def draw_rule_graph(graph: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    edges = [{"rule": rule, "reads": source} for rule, reads in graph.items() for source in reads or [""]]
    rows = Rows(edges, source="results/curves/rule_edges.csv")
    return draw(rule_graph)(rule_edges=rows) | {"rule_edges": rows}


if __name__ == "__main__":
    run_job(draw_rule_graph)
