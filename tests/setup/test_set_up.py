"""`./run`, with stand-ins for the installers that record their calls."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from optreport import pango
from optreport.errors import InputError

ROOT = Path(__file__).parents[2]
SHELL_TOOLS = ("bash", "cat", "cksum", "dirname", "ln", "mkdir", "rm", "sed")


class Machine:
    """A checkout on a machine that has the shell's tools, and only such others as a test gives it."""

    def __init__(self, folder):
        self.project, self.bin, self.log = folder / "a project", folder / "bin", folder / "calls"
        for part in (self.project, self.bin):
            part.mkdir()
        for name in ("run", "environment.yml", "requirements.txt", "pyproject.toml"):
            shutil.copy(ROOT / name, self.project)
        for name in SHELL_TOOLS:
            (self.bin / name).symlink_to(shutil.which(name))
        self.give("uname", "echo Linux")
        self.give("id", "echo 0")
        self.give("inner-python", "")
        self.make_environment = f'mkdir -p .env/bin; ln -s "{self.bin}/inner-python" .env/bin/python'

    def give(self, name, script):
        (self.bin / name).write_text(f'#!/bin/sh\necho {name} "$@" >>"{self.log}"\n{script}\n')
        (self.bin / name).chmod(0o755)

    def give_python(self, lacking="nothing"):
        cases = f'*{lacking}*|*"(3, 14)"*) exit 1;; "-m venv"*) {self.make_environment};;'
        self.give("python3", f'case "$*" in {cases} esac')

    def run(self, *command):
        self.log.write_text("")
        result = subprocess.run(
            [self.project / "run", *command], env={"PATH": str(self.bin)}, capture_output=True, text=True
        )
        return result, self.log.read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_conda_is_asked_for_conda_forge_alone_and_once(machine):
    machine.give("conda", machine.make_environment)
    result, calls = machine.run("python", "first")
    assert result.returncode == 0 and result.stdout == ""
    assert "--override-channels --channel conda-forge python=3.12 pango=" in calls
    assert "-m pip install" in calls and "-m compileall" in calls
    assert "install" not in machine.run("python", "second")[1]


def test_a_failed_set_up_runs_nothing_and_is_tried_again(machine):
    machine.give("micromamba", machine.make_environment)
    machine.give("inner-python", '[ "$2" != pip ]')
    for _ in range(2):
        result, calls = machine.run("python", "command")
        assert result.returncode and "pip install" in calls and "python command" not in calls


@pytest.mark.parametrize(("lacking", "package"), [("ensurepip", "python3-venv"), ("libgomp", "libgomp1")])
def test_apt_installs_what_is_missing_or_the_error_names_it(machine, lacking, package):
    machine.give_python(lacking)
    machine.give("apt-get", "exit 100")
    result, _ = machine.run("python")
    assert result.returncode and f"`apt install {package}`" in result.stderr
    machine.give("apt-get", "")
    result, calls = machine.run("python")
    assert result.returncode == 0 and f"--no-install-recommends {package}\n" in calls


def test_an_old_python_is_refused_with_the_way_on(machine):
    machine.give_python("version_info")
    assert "error: install Python 3.11 or later" in machine.run("python")[0].stderr


def test_homebrews_libraries_are_shown_to_any_python(machine):
    machine.give_python()
    machine.give("uname", "echo Darwin")
    machine.give("brew", "echo /brewed")
    result, calls = machine.run("bash", "-c", "true")
    assert result.returncode == 0 and "brew install --quiet pango libomp" in calls
    if sys.platform != "darwin":  # which hides the variable from its own shell
        shown = machine.run("bash", "-c", "echo $DYLD_FALLBACK_LIBRARY_PATH")[0].stdout
        assert shown.startswith("/brewed/lib:")


def test_on_macos_a_missing_pango_names_the_library_path(monkeypatch, tmp_path):
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library libgobject-2.0-0')")
    monkeypatch.setitem(os.environ, "PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match=r"libgobject.*brew install pango.*DYLD_FALLBACK_LIBRARY_PATH"):
        pango.require_pango()


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.15"])
def test_every_dependency_has_one_pin_within_its_bounds(python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = map(Requirement, (ROOT / "requirements.txt").read_text().splitlines())
    version = {"python_version": python, "python_full_version": f"{python}.0"}
    pins = [pin for pin in pins if not pin.marker or pin.marker.evaluate(version)]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        found = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert len(found) == 1 and found[0] in wanted.specifier, f"pin {wanted} again: docs/setup.md"
