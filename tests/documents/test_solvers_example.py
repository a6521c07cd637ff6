"""The solvers example, built once, against a closed form and SciPy; and then with one more solver."""

import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from paper_support import compute, copy_example, optreport
from pypdf import PdfReader
from scipy import stats

from optreport.style import PALETTE

FAMILIES, PRACTICE_SEEDS, FRESH_SEEDS = 3, 5, 10


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = copy_example("solvers", tmp_path_factory.mktemp("examples") / "solvers")
    optreport(folder, "paper", "--cores", 1)
    return folder


def read(paper, name, *index):
    return pd.read_csv(paper / "results" / "tables" / f"{name}.csv", index_col=index).sort_index()


def test_gradient_descent_takes_the_iterations_of_its_closed_form(paper):
    """On least squares, each entry of the gradient shrinks by its own factor in every step."""
    step = read(paper, "best", "family", "solver").step["least squares", "gradient descent"]
    costs = read(paper, "costs", "family", "solver", "seed").iterations["least squares", "gradient descent"]
    scales = np.geomspace(1, 0.1, 20)
    assert len(costs) == FRESH_SEEDS
    for seed, iterations in costs.items():
        random = np.random.default_rng(seed)
        basis, _ = np.linalg.qr(random.normal(size=(300, 20)))
        first = random.normal(size=300) @ basis * scales
        norms = np.linalg.norm(first * (1 - step * scales**2) ** np.arange(1001)[:, None], axis=1)
        assert iterations == np.argmax(norms <= 1e-6 * norms[0])


def test_runs_that_never_reach_the_tolerance_are_counted_in_print(paper):
    costs = read(paper, "costs", "family", "solver", "seed").iterations
    runs = costs["unscaled logistic", "gradient descent"]
    reached = runs[np.isfinite(runs)]
    assert 1 < len(reached) < FRESH_SEEDS
    low, high = stats.ttest_1samp(reached, 0).confidence_interval()
    expected = f"{reached.mean():.0f}[{low:.0f},{high:.0f}]({len(reached)}of{FRESH_SEEDS})"
    text = "".join(
        "".join(page.extract_text().split()) for page in PdfReader(paper / "report/paper.pdf").pages
    )
    assert expected in text and "diverged" not in text
    assert f"({len(reached)} of {FRESH_SEEDS})" in (paper / "report/latex/tables/iterations.tex").read_text()


@pytest.mark.parametrize("figure", ["convergence", "profiles"])
def test_the_solvers_have_the_palettes_first_colours(paper, figure):
    drawing = (paper / "results" / "figures" / f"{figure}.svg").read_text()
    assert [colour in drawing for colour in PALETTE] == [True] * 5 + [False] * 2


@pytest.mark.parametrize(("name", "options"), [("article", ""), ("IEEEtran", "conference")])
def test_its_export_compiles_in_an_empty_folder(paper, tmp_path, name, options):
    if not shutil.which("kpsewhich") or subprocess.run(["kpsewhich", f"{name}.cls"]).returncode:
        pytest.skip(f"LaTeX's {name} is not installed")
    text = (paper / "paper.md").read_text()
    venue = f"latex: {{class: {name}, options: [{options}]}}"
    (paper / "paper.md").write_text(text.replace("---", f"---\n{venue}", 1))
    optreport(paper, "export", "latex", "--cores", 1)
    (paper / "paper.md").write_text(text)
    zipfile.ZipFile(paper / "report/paper-latex.zip").extractall(tmp_path)
    for _ in range(2):
        subprocess.run(
            ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"], cwd=tmp_path, check=True
        )
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert (
        "Overfull \\hbox" not in log
        and "undefined references" not in log
        and "undefined citations" not in log
    )
    pages = "".join("".join(page.extract_text().split()) for page in PdfReader(tmp_path / "paper.pdf").pages)
    assert all(part in pages for part in ("Theorem1.", "Proof.", "Algorithm1", "Polyak(1964)"))


def test_one_more_solver_runs_only_its_own_cells(paper):
    """This changes the folder, so it comes last."""
    times = read(paper, "costs", "family", "solver", "seed").seconds
    with (paper / "methods.py").open("a") as file:
        file.write(
            "\n\ndef light_ball(loss, start, record, step):\n    heavy_ball(loss, start, record, step, 0.3)\n"
        )
    code = (paper / "experiments.py").read_text()
    code = code.replace('    "FISTA":', '    "light ball": methods.light_ball,\n    "FISTA":')
    code = code.replace(
        '+ grid(solver=named("CG"))',
        '+ grid(solver=named("CG")) + grid(solver=named("light ball"), step=[1, 2])',
    )
    (paper / "experiments.py").write_text(code)
    assert compute(paper).computed == {
        "tuning": FAMILIES * PRACTICE_SEEDS * 2,
        "final": FAMILIES * FRESH_SEEDS,
    }
    assert read(paper, "costs", "family", "solver", "seed").seconds[times.index].equals(times)
