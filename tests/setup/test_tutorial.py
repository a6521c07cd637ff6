"""Follows docs/tutorial.md as a reader would: makes its edits, types its commands and compares the output."""

import os
import re
import shlex
import subprocess
import sys

from support import PROJECT

PAGE = PROJECT / "docs" / "tutorial.md"
PROMPT = "(Pdb) "
GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_{part}": "reader" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}


class Reader:
    def __init__(self, folder):
        self.folder = folder
        self.outputs = []

    def file_with(self, text):
        files = [self.folder / "experiments.py", self.folder / "paper.md"]
        found = [file for file in files if text in file.read_text()]
        assert len(found) == 1, f"the page shows what the paper lacks:\n{text}"
        return found[0]

    def edit(self, diff):
        lines = diff.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        file = self.file_with(old)
        file.write_text(file.read_text().replace(old, new))

    def type(self, command, shown):
        program, *words = shlex.split(command)
        if program == "cd":
            self.folder = (self.folder / words[0]).resolve()
            return
        typed = [line.removeprefix(PROMPT) + "\n" for line in shown if line.startswith(PROMPT)]
        printed = [line for line in shown if not line.startswith(PROMPT)]
        result = subprocess.run(
            [sys.executable, "-m", program, *words] if program == "optreport" else [program, *words],
            cwd=self.folder,
            env=os.environ | GIT | {"PYTHONUNBUFFERED": "1"},
            input="".join(typed),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        output = result.stdout.replace(PROMPT, "")
        self.outputs.append((command, output))
        fails = bool(typed) or any(line.startswith("error:") for line in shown)
        assert result.returncode == int(fails), f"$ {command}\n{output}"
        assert not printed or re.fullmatch(pattern(printed), without_progress(output)), (
            f"$ {command}\n{output}"
        )


def pattern(lines):
    """A line with only … stands for any lines, and … within a line for any text."""
    return "".join(
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n" for line in lines
    )


def without_progress(output):
    """How many of these lines a build prints depends on the machine's speed."""
    return re.sub(r"(?m)^\d+ of \d+ jobs done\n", "", output)


def test_the_tutorial_does_what_it_says(tmp_path):
    reader = Reader(tmp_path)
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", PAGE.read_text()):
        if language == "diff":
            reader.edit(block)
        elif language == "console":
            for session in re.split(r"(?m)^\$ ", block)[1:]:
                command, *shown = session.splitlines()
                reader.type(command, shown)
        else:
            reader.file_with(block if language == "python" else block.rstrip())

    # These are promised in the page's sentences: going back, and building after `keep`, compute nothing.
    builds = [output for command, output in reader.outputs if command == "optreport paper"]
    assert ["Computed" in output for output in builds] == [True, True, False, True, True, False]
    assert "kept; 10 of 70 cells checked" in (reader.folder / "report/paper.html").read_text()
    assert (reader.folder / "report/paper-latex.zip").is_file()
    assert "debug.py" not in next(output for command, output in reader.outputs if "debug" in command)


def test_its_pictures_are_there_and_small():
    pictures = re.findall(r"!\[.*?\]\((.*?)\)", PAGE.read_text())
    assert pictures and all((PAGE.parent / name).stat().st_size < 60_000 for name in pictures)
