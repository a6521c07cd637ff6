"""One watcher through a session of writing, seen from a real browser. The tests leave its paper mended."""

import os
import re
import signal
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from paper_support import is_alive, optreport, wait_until, write
from playwright.sync_api import expect
from support import Pdf, edit
from watch_support import Tab, Watcher

from optreport.engine.store.build_lock import is_building, locked

EXPERIMENTS = """
@experiment
def run():
    return {"x": 1234}

@finding
def is_small(run):
    return run.x[0] < 5000

@finding
def is_even(run):
    return run.x[0] % 2 == 0
"""
CLAIM = '{% call claim("is_small") %}It is {{ value("run", "x") }}.{% endcall %}\n'
TEXT = "# Results\n\n" + "Filler.\n\n" * 150 + CLAIM


@pytest.fixture(scope="module")
def watcher(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("watch") / "paper", experiments=EXPERIMENTS)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        watcher = Watcher(folder, port=busy.getsockname()[1])
        assert watcher.port != busy.getsockname()[1]
    yield watcher
    watcher.stop()


@pytest.fixture
def folder(watcher, request):
    write(watcher.folder, experiments=EXPERIMENTS)
    (watcher.folder / "paper.md").write_text(f"{TEXT}\n`{request.node.name}`\n")
    return watcher.folder


@pytest.fixture
def tab(browser, watcher, folder, request):
    tab = Tab(browser, watcher.url)
    tab.is_current_with(re.compile(f"It is 1234.*{request.node.name}", re.S))
    yield tab
    assert tab.errors == []
    tab.page.close()


def wait_for_pdf(folder, tab, phrase):
    wait_until(lambda: (pdf := folder / "report/paper.pdf").exists() and phrase in Pdf(pdf))
    expect(tab.page.locator("#optreport-news")).to_have_attribute("data-state", "finished")


def test_prose_appears_at_the_same_place_and_its_faults_over_the_last_good_page(folder, tab):
    tab.page.evaluate("scrollTo({top: 2000, behavior: 'instant'})")
    edit(folder / "paper.md", "It is", "It was")
    tab.is_current_with("It was 1234")
    tab.page.wait_for_function("scrollY === 2000")

    edit(folder / "paper.md", '"x"', '"<b>y"')
    tab.is_outdated_by(re.compile(r"paper\.md:303: .*<b>y"))
    tab.shows("It was 1234")
    edit(folder / "paper.md", '"<b>y"', '"x"')
    expect(tab.news("faults")).to_be_hidden()
    assert not (folder / ".snakemake").exists()


def test_what_changed_has_every_flipped_finding_and_outlives_a_prose_edit(folder, tab):
    edit(folder / "experiments.py", "1234", "6789")
    tab.says("faults", "paper.md:303: the claim is_small is false")
    edit(folder / "paper.md", "It is", "It became")
    tab.is_current_with("It became 6789")
    for change in ("is_small: true → false", "is_even: true → false", "1234 → 6789"):
        tab.says("changes", change)

    tab.page.set_viewport_size({"width": 390, "height": 600})
    tab.page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
    tab.page.evaluate("scrollTo({top: 1e6, behavior: 'instant'})")
    last_line = tab.page.locator("p code").last.bounding_box()
    assert 0 < last_line["y"] + last_line["height"] <= tab.news("faults").bounding_box()["y"]


def test_prose_does_not_wait_for_a_fault_in_the_code(folder, tab):
    for fault, cause in (("1234 / 0", "experiments.py:4: in run: ZeroDivisionError"), ("1234 +", "py:4: ")):
        write(folder, experiments=EXPERIMENTS.replace("1234", fault))
        tab.is_outdated_by(cause)
        (folder / "paper.md").write_text(f"{TEXT}\nDespite {fault}\n")
        tab.shows(f"Despite {fault}")
        tab.says("outdated", "numbers on this page are not current")


def test_a_running_cell_holds_up_no_prose_and_survives_an_unrelated_file(folder, tab, tmp_path):
    starts, go_on = tmp_path / "starts", tmp_path / "go_on"
    slow = f'import os; os.system("echo >> {starts}; until [ -e {go_on} ]; do sleep 0.05; done"); return'
    edit(folder / "experiments.py", 'return {"x": 1234}', slow + ' {"x": 4321}')
    wait_until(starts.exists)
    write(folder, scratch="x = 1")
    (folder / "paper.md").rename(folder / "paper.md~")  # as Vim saves
    tab.is_outdated_by("paper.md")
    (folder / "paper.md").write_text(TEXT.replace("It is", "Meanwhile it is"))
    tab.shows("Meanwhile it is 1234")
    tab.says("outdated", "numbers on this page are not current")
    go_on.touch()
    tab.is_current_with("Meanwhile it is 4321")
    assert starts.read_text() == "\n"


def test_a_missing_file_is_awaited_wherever_it_is(folder, tab, tmp_path):
    latin_1 = os.fsdecode(b"caf\xe9.py")
    (folder / latin_1).touch()
    cases = [
        ("def run(file=Path('a/b/n.txt')):", "int(file.read_text())", folder / "a/b/n.txt"),
        ("def run():", f"int(Path('{tmp_path}', 'c', 'n').read_text())", tmp_path / "c/n"),
        ("def run(n=int(open('d/e/n').read())):", "n", folder / "d/e/n"),
        ("def run(n=__import__('later').n):", "n", folder / "later.py"),
    ]
    for number, (head, value, file) in enumerate(cases, 11):
        code = EXPERIMENTS.replace("def run():", head).replace("1234", value)
        write(folder, experiments="from pathlib import Path\n" + code)
        tab.is_outdated_by("later" if file.suffix == ".py" else f"{file.parent.name}/{file.name}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("n = " * (file.suffix == ".py") + str(number))
        tab.is_current_with(f"It is {number}.")

    (folder / "paper.md").write_text('# Results\n\n{% include "parts/more/late.md" %}\n')
    tab.is_outdated_by("late.md")
    (folder / "parts/more").mkdir(parents=True)
    (folder / "parts/more/late.md").write_text("Late, but here.")
    tab.is_current_with("Late, but here.")


def test_warnings_of_cells_and_of_the_text_reach_the_page(folder, tab):
    edit(folder / "experiments.py", 'return {"x', 'import warnings; warnings.warn("too steep"); return {"x')
    tab.says("warnings", "too steep")
    (folder / "paper.md").write_text(f"---\ntitle: A\nfontsize: 12pt\n---\n{TEXT}")
    tab.says("warnings", re.compile("too steep.*fontsize", re.S))
    tab.news("warnings").get_by_role("button").click()
    edit(folder / "paper.md", "It is", "It stays")
    tab.is_current_with("It stays")
    expect(tab.news("warnings")).to_be_hidden()


def test_a_seventh_tab_follows_too(browser, watcher, folder, tab):
    others = [Tab(browser, watcher.url) for _ in range(6)]
    edit(folder / "paper.md", "It is", "Everywhere it is")
    for other in others:
        other.is_current_with("Everywhere it is")
        other.page.close()


def test_it_waits_for_another_build_and_then_undoes_that_builds_options(folder, tab, monkeypatch):
    edit(folder / "experiments.py", 'run():\n    return {"x": 1234}', 'run(x=22):\n    return {"x": x}')
    wait_for_pdf(folder, tab, "It is 22.")
    monkeypatch.chdir(folder)
    with locked():
        edit(folder / "paper.md", "It is", "Beside it is")
        tab.is_current_with("Beside it is 22")
        tab.says("busy", "another build is running")
    wait_for_pdf(folder, tab, "Beside it is 22.")
    optreport(folder, "paper", "--config", "run={x: 33}", "--cores=1")
    wait_for_pdf(folder, tab, "Beside it is 22.")
    tab.is_current_with("Beside it is 22")


def test_workers_that_die_are_replaced(watcher, folder, tab):
    edit(folder / "paper.md", "It is", "Alive it is")
    wait_for_pdf(folder, tab, "Alive it is")
    workers = psutil.Process(watcher.process.pid).children()
    for worker in workers:
        worker.kill()
    wait_until(lambda: not any(map(is_alive, workers)))
    edit(folder / "paper.md", "Alive", "Revived")
    wait_for_pdf(folder, tab, "Revived it is 1234")
    edit(folder / "experiments.py", "1234", "2468")
    tab.is_current_with("Revived it is 2468")


def test_only_the_report_is_served_and_only_with_the_token(watcher, folder, tab):
    def status(path, host="127.0.0.1"):
        connection = HTTPConnection("127.0.0.1", watcher.port)
        connection.request("GET", path, headers={"Host": host})
        return connection.getresponse().status

    start = urlsplit(watcher.url).path
    wait_until(lambda: status(f"{start}paper.pdf") == 200)
    for path in ("/", "/paper.html", "/paper.pdf", "/.news", f"/{'0' * 32}/paper.html", "/%C3%A9/"):
        assert status(path) == 403
    (folder / "report" / "link.py").symlink_to(folder / "experiments.py")
    for name in ("../experiments.py", "%2e%2e/experiments.py", "link.py", f"{folder}/experiments.py", "%00"):
        assert status(start + name) == 404
    assert status(f"{start}paper.html", host="example.org") == 403
    connections = psutil.Process(watcher.process.pid).net_connections()
    assert {one.laddr.ip for one in connections if one.status == "LISTEN"} == {"127.0.0.1"}
    assert (folder / "results/.cache/watch-token").stat().st_mode & 0o077 == 0


def test_code_that_must_come_before_the_libraries_gets_a_new_worker(folder, tab):
    """NumPy reads this variable when it is imported."""
    top = "import os\nos.environ['NUMPY_MADVISE_HUGEPAGE'] = '0'\nimport numpy\n"
    value = "70 + numpy._core.multiarray._set_madvise_hugepage(False)"
    write(folder, experiments=top + EXPERIMENTS.replace("1234", value))
    tab.is_current_with("It is 70.")


def test_ctrl_c_leaves_a_finished_folder_and_no_process(watcher, folder, tab, monkeypatch):
    for number in ("42", "43"):
        write(folder, experiments=EXPERIMENTS.replace("1234", number))
    edit(folder / "paper.md", "It is", "At last it is")
    wait_for_pdf(folder, tab, "At last it is 43.")
    monkeypatch.chdir(folder)
    wait_until(lambda: not is_building())

    family = psutil.Process(watcher.process.pid).children(recursive=True)
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait() == 0 and family
    wait_until(lambda: not any(map(is_alive, family)))
    tab.says("outdated", "No longer watching")
    assert optreport(folder, "paper").stderr == "Nothing to be done.\n"
