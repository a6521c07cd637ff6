"""The wheel, installed in a new environment away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig

from study_support import frame
from support import QUICK, Pdf, copy_project


def test_the_commands_write_only_under_out(tmp_path):
    source, environment, work, home = (
        copy_project(tmp_path / "source"),
        tmp_path / "env",
        tmp_path / "work",
        tmp_path / "home",
    )
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    (wheel,) = source.glob("dist/*.whl")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment / "bin" / "python",
        "install",
        "--no-deps",
        "--no-index",
        wheel,
    ]
    subprocess.run(pip, check=True)
    # The libraries come from the tests' environment, so that nothing is downloaded. Its optreport does not.
    (site,) = environment.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    source.rename(tmp_path / "gone")

    work.mkdir()
    home.mkdir()
    frame().to_csv(work / "table.csv", index=False)
    (work / "small.json").write_text(json.dumps(QUICK))
    variables = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("XDG_", "PYTHONPATH", "NUMBA_"))
    }

    def files():
        return {
            path
            for path in tmp_path.rglob("*")
            if path.is_file() and path.suffix != ".pyc" and work / "out" not in path.parents
        }

    def optreport(*words):
        command = [environment / "bin" / "optreport", *words]
        return subprocess.check_output(command, cwd=work, env=variables | {"HOME": str(home)}, text=True)

    before = files()
    assert (
        optreport("build", "--out", "out", "--configfile", "small.json") == "Report: out/report/report.pdf\n"
    )
    assert "with the seed 777" in Pdf(work / "out" / "report" / "report.pdf")
    assert str(site) in next(work.glob("out/.snakemake/log/*")).read_text()
    assert "not enough data to say" in " ".join(
        optreport("study", "table.csv", "--target=y", "--seeds=1", "--out=out").split()
    )
    predicted = optreport("predict", "out/results/studies/table/model.json", "table.csv").split()
    assert predicted[0] == "y" and (frame()["y"] - list(map(float, predicted[1:]))).std() < 0.4
    optreport("new", "out/paper")
    assert optreport("paper", "out/paper") == "Report: out/paper/report/paper.pdf\n"
    assert files() == before
    snakemake = [environment / "bin" / "python", "-m", "snakemake", "--cores=8"]
    again = subprocess.run(snakemake, cwd=work / "out/paper", env=variables, capture_output=True, text=True)
    assert again.returncode == 0 and "Nothing to be done" in again.stderr
