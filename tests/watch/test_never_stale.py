"""Whatever happens to the files, the page ends up as a plain build's, or says that it is not."""

import random
import shutil
import time

from paper_support import optreport, published, wait_until, write
from playwright.sync_api import expect
from support import Pdf, edit

EXPERIMENTS = """
from pathlib import Path
import matplotlib.pyplot as plt
import numpy as np
from helpers import HELPED

AT_TOP = int(Path("top/deep/n.txt").read_text())

@experiment
def run(declared=Path("declared")):
    return {
        "code": CODE,
        "helper": HELPED,
        "top": AT_TOP,
        "declared": sum(int(file.read_text()) for file in declared.rglob("*.txt")),
        "linked": int(Path("link/deep/n.txt").read_text()),
        "noise": np.random.normal(),
    }

@figure
def line(run):
    plt.plot([0, run.noise[0]])
    return plt.gcf()
"""
NUMBERS = ("code", "helper", "top", "declared", "linked")
TEXT = "# Results\n\nSee " + ", ".join(f'{{{{ value("run", "{name}") }}}}' for name in NUMBERS)
TEXT += ', {% include "parts/deep/n.txt" %}, PROSE.\n\n{% call figure("line") %}A line.{% endcall %}\n'
FOLDERS = {"top": "top", "declared": "declared", "linked": "link", "part": "parts"}


class Paper:
    """It knows what its page must say, without a build."""

    def __init__(self, folder):
        self.folder, self.last = write(folder), 10
        self.numbers = dict.fromkeys([*NUMBERS, "part", "prose"], 0)
        self.point_link()
        for name in self.numbers:
            self.save(name)

    @property
    def sentence(self):
        return f"See {', '.join(map(str, self.numbers.values()))}."

    def file(self, name):
        files = {"code": "experiments.py", "helper": "helpers.py", "prose": "paper.md"}
        return self.folder / (files.get(name) or f"{FOLDERS[name]}/deep/n.txt")

    def save(self, name, to=None):
        self.numbers[name] = self.last = self.last + 1
        texts = {
            "code": "from optreport import experiment, figure\n" + EXPERIMENTS.replace("CODE", "NUMBER"),
            "helper": "HELPED = NUMBER\n",
            "prose": TEXT.replace("PROSE", "NUMBER"),
        }
        (path := to or self.file(name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(texts.get(name, "NUMBER").replace("NUMBER", str(self.last)))

    def save_by_renaming(self, name):
        self.save(name, to=self.folder / ".new")
        (self.folder / ".new").replace(self.file(name))

    def remake_folder(self, name):
        shutil.rmtree(self.file(name).parents[1].resolve())
        self.save(name, to=self.file(name).resolve())

    def point_link(self):
        target = self.folder.parent / f"data{self.last}"
        self.save("linked", to=target / "deep/n.txt")
        (self.folder / ".link").symlink_to(target)
        (self.folder / ".link").replace(self.folder / "link")


def test_a_random_session(tmp_path, watch):
    paper, chance = Paper(tmp_path / "paper"), random.Random(21)
    watcher, tab = watch(paper.folder)
    tab.is_current_with(paper.sentence)

    def take_away(name):
        paper.file(name).rename(away := tmp_path / "away")
        tab.is_outdated_by("")
        away.rename(paper.file(name))

    def restart():
        watcher.stop()
        tab.says("outdated", "No longer watching")
        paper.save(chance.choice(NUMBERS))
        watcher.start()
        tab.page.reload()

    def replace_the_whole_folder():
        paper.folder.rename(old := tmp_path / "old")
        shutil.copytree(old, paper.folder, symlinks=True, ignore=shutil.ignore_patterns(".*"))
        paper.save("code")

    actions = [
        *((chance.choice([paper.save, paper.save_by_renaming]), name) for name in paper.numbers),
        *((paper.remake_folder, name) for name in FOLDERS),
        *((take_away, name) for name in chance.sample(["helper", "top", "linked", "part", "prose"], 3)),
        *[(paper.point_link,), (tab.page.reload,)] * 2,
        (shutil.rmtree, paper.folder / "results/tables", True),
        (restart,),
        (replace_the_whole_folder,),
    ]
    chance.shuffle(actions)
    for action, *arguments in actions:
        if action == tab.page.reload:  # it would collide with a reload of the page's own
            tab.is_current_with(paper.sentence)
        action(*arguments)
        if chance.random() < 0.6:
            tab.is_current_with(paper.sentence)
        else:
            time.sleep(chance.uniform(0, 0.4))  # the next action comes in the middle of the work
    paper.save("code")  # so that the last numbers come from a worker that had preloaded its libraries
    tab.is_current_with(paper.sentence)
    wait_until(lambda: (pdf := paper.folder / "report/paper.pdf").exists() and paper.sentence in Pdf(pdf))
    expect(tab.page.locator("#optreport-news")).to_have_attribute("data-state", "finished")

    outputs = shutil.ignore_patterns("results", "report", "optreport.lock")
    plain = shutil.copytree(paper.folder, tmp_path / "plain", symlinks=True, ignore=outputs)
    optreport(plain, "paper", "--cores=1")
    assert published(paper.folder) == published(plain)
    assert (paper.folder / "optreport.lock").read_text() == (plain / "optreport.lock").read_text()
    start, _, end = (plain / "report/paper.html").read_bytes().rpartition(b"</body>")
    served = tab.page.request.get(f"{watcher.url}paper.html").body()
    assert served.startswith(start + b"<script") and served.endswith(end) and tab.errors == []


def test_snakemakes_options_and_then_frozen(tmp_path, watch):
    folder = write(tmp_path / "paper", experiments="@experiment\ndef run(x=1):\n    return {'x': x + 10}\n")
    (folder / "paper.md").write_text('# Results\n\nIt is {{ value("run", "x") }}.\n')
    (config := tmp_path / "trial.yaml").write_text("run: {x: 2}\n")
    watcher, tab = watch(folder, "--retries=0", "--cores=1", "--configfile", config.name)
    tab.is_current_with("It is 12.")
    edit(folder / "paper.md", "It is", "It was")
    tab.is_current_with("It was 12.")
    assert len(list(folder.glob(".snakemake/log/*"))) == 1
    edit(config, "2", "3")
    tab.is_current_with("It was 13.")
    watcher.stop()

    watcher, tab = watch(folder, "--frozen")
    edit(folder / "paper.md", "It was", "It stays")
    tab.is_current_with("It stays 13.")
    edit(folder / "experiments.py", "@experiment", "import absent\n@experiment")
    tab.is_current_with("The results may be out of date: experiments.py differs")
    tab.shows("It stays 13.")
