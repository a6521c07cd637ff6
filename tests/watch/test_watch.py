"""`--watch`, seen from a real browser."""

import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from http.client import HTTPConnection

import psutil
import pytest
from paper_support import is_alive, optreport, wait_until, write
from playwright.sync_api import expect, sync_playwright
from support import Pdf, edit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
EXPERIMENTS = """
@experiment
def run():
    return {"x": 1234}

@finding
def is_small(run):
    return run.x[0] < 5000
"""
TEXT = (
    "# Results\n\n"
    + "Filler.\n\n" * 150
    + '{% call claim("is_small") %}It is {{ value("run", "x") }}.{% endcall %}\n'
)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("watch"), experiments=EXPERIMENTS)
    (folder / "paper.md").write_text(TEXT)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        command = [sys.executable, "-m", "optreport", "paper", "--watch", f"--port={busy.getsockname()[1]}"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as watcher:
            try:
                port = int(re.search(r"http://127.0.0.1:(\d+)/", watcher.stdout.readline())[1])
                assert port != busy.getsockname()[1]
                yield folder, port, watcher
            finally:
                watcher.terminate()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_follows_saves_faults_and_claims(watched):
    folder, port, _ = watched
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(f"http://127.0.0.1:{port}/")
        text, faults = page.locator("body"), page.locator("#optreport-news #faults")
        expect(text).to_contain_text("It is 1234")
        wait_until((folder / "results/.steps/paper/paper_claims/done").exists)
        expect(page.locator("#optreport-news #busy")).to_be_hidden()

        page.evaluate("scrollTo({top: 2000, behavior: 'instant'})")
        edit(folder / "paper.md", "It is", "It was")
        expect(text).to_contain_text("It was 1234")
        page.wait_for_function("scrollY === 2000")

        edit(folder / "paper.md", '"x"', '"<b>y"')
        expect(faults).to_contain_text(re.compile(r"paper\.md:303: .*<b>y"))
        expect(text).to_contain_text("It was 1234")
        edit(folder / "paper.md", '"<b>y"', '"x"')
        expect(faults).to_be_hidden()
        assert len(list(folder.glob(".snakemake/log/*"))) == 1  # prose did not start Snakemake

        edit(folder / "experiments.py", "1234", "1234 / 0")
        expect(faults).to_contain_text("experiments.py:4: in run: ZeroDivisionError")
        edit(folder / "experiments.py", "1234 / 0", "6789")
        expect(faults).to_contain_text("paper.md:303: the claim is_small is false")
        expect(page.locator("#optreport-news #changes")).to_contain_text("1234 → 6789")
        edit(folder / "experiments.py", "5000", "7000")
        expect(faults).to_be_hidden()
        assert errors == []


def get(port, path, host="127.0.0.1"):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers={"Host": host})
    response = connection.getresponse()
    return response.status, response.read()


def test_only_the_report_is_served_and_only_to_this_machine(watched):
    folder, port, watcher = watched
    wait_until(lambda: get(port, "/paper.pdf")[0] == 200)
    (folder / "report" / "link.py").symlink_to(folder / "experiments.py")
    for path in (
        "/../experiments.py",
        "/%2e%2e/experiments.py",
        "/link.py",
        f"/{folder}/experiments.py",
        "/%00",
    ):
        assert get(port, path)[0] == 404
    assert get(port, "/paper.html", host="example.org")[0] == 403
    assert {c.laddr.ip for c in psutil.Process(watcher.pid).net_connections() if c.status == "LISTEN"} == {
        "127.0.0.1"
    }


def test_saves_during_a_build_are_kept_and_ctrl_c_leaves_a_finished_folder_and_no_process(watched):
    folder, _, watcher = watched
    builds = len(list(folder.glob(".snakemake/log/*")))
    write(folder, experiments=EXPERIMENTS.replace("1234", "42"))
    wait_until(lambda: len(list(folder.glob(".snakemake/log/*"))) > builds)
    write(folder, experiments=EXPERIMENTS.replace("1234", "43"))
    (folder / "paper.md").write_text(TEXT.replace("It is", "At last it is"))
    receipt, html = folder / "results/.steps/paper/paper_claims/done", folder / "report/paper.html"

    def is_finished():
        with suppress(FileNotFoundError):
            return "At last" in html.read_text() and receipt.stat().st_mtime >= html.stat().st_mtime

    wait_until(is_finished)

    family = psutil.Process(watcher.pid).children(recursive=True)
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait() == 0 and family
    wait_until(lambda: not any(map(is_alive, family)))
    assert "At last it is 43." in Pdf(folder / "report/paper.pdf")
    assert optreport(folder, "paper").stderr == "Nothing to be done.\n"
