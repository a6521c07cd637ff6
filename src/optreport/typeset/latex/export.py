"""Packs a manuscript's LaTeX for arXiv or a venue, and compiles it first where TeX is installed."""

import io
import os
import re
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from optreport.errors import InputError
from optreport.typeset.latex.manuscript import MAIN, sources
from optreport.typeset.manuscript import Manuscript
from optreport.typeset.reading import Reader
from optreport.typeset.render import parse

_PDFLATEX = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", MAIN)
_MOST_SECONDS = 120  # for one run of TeX
_NOTICED = 10  # points by which a line must be too long to be reported
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Submission:
    zip: bytes
    pdf: bytes | None  # None if it was not compiled
    warnings: list[str]


def export(manuscript: Manuscript, compile_first: bool) -> Submission:
    """Raises InputError for a false claim, for what LaTeX cannot express, and where TeX stops."""
    reader = Reader(Path(manuscript.text).parent)
    parsed = parse(manuscript, reader)
    for claim in parsed.false_claims:
        name = f" {claim.finding}" if claim.finding else ""
        raise InputError(f"{claim.file}:{claim.line}: the claim{name} is false, so nothing is exported")
    warnings: list[str] = []
    files, pdf = sources(parsed.document, reader, warnings), None
    if compile_first:
        made = compiled(files, warnings)
        pdf = made.pop(".pdf")
        files |= {str(Path(MAIN).with_suffix(suffix)): content for suffix, content in made.items()}
    return Submission(_zipped(files), pdf, warnings)


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # with no date, so that the same text gives the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def compiled(files: dict[str, bytes], warnings: list[str]) -> dict[str, bytes]:
    """Compiles the files in an empty folder. Gives the .pdf, and the .bbl if there is one."""
    lines = files[MAIN].decode().split("\n")
    with TemporaryDirectory() as name:
        folder, main = Path(name), Path(name, MAIN)
        for file, content in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        _run(_PDFLATEX, folder)
        if b"\\bibdata" in main.with_suffix(".aux").read_bytes():
            _run(("bibtex", main.stem), folder)
            _run(_PDFLATEX, folder)
        log = _run(_PDFLATEX, folder)
        if "Rerun to get" in log:
            log = _run(_PDFLATEX, folder)
        if not main.with_suffix(".pdf").exists():
            raise InputError("the text is empty, so LaTeX made no pages")
        warnings += list(dict.fromkeys(_warnings(log, lines)))[:_MOST_WARNINGS]
        made = (main.with_suffix(suffix) for suffix in (".pdf", ".bbl"))
        return {path.suffix: path.read_bytes() for path in made if path.exists()}


def _run(command: tuple[str, ...], folder: Path) -> str:
    variables = os.environ | {"max_print_line": "1000"}  # TeX would break its messages at 79 characters
    try:
        run = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{command[0]} was still running after {_MOST_SECONDS} s. Does a macro call itself?"
        ) from None
    log = run.stdout.decode(errors="replace")
    if run.returncode:
        found = [*re.findall(r"(?m)^!.*", log)[:1], *re.findall(r"(?m)^l\.\d+ .*", log)[:1]]
        cause = "\n".join(f"  {line:.300}" for line in found or log.strip().split("\n")[-6:])
        raise InputError(
            f"{command[0]} stopped on the exported text:\n{cause}\n"
            "With --no-compile the sources are written as they are, to look at or to compile elsewhere"
        )
    return log


def _warnings(log: str, lines: list[str]) -> list[str]:
    """Picks from TeX's log what a reader would see: text off its column or page, and undefined names."""
    found = []
    for points, where, first in re.findall(
        r"Overfull \\hbox \((\d+)\.\d+pt too wide\) (.*?lines? (\d+))", log
    ):
        if int(points) >= _NOTICED:
            line = int(first) - 1 if "detected" in where else int(first)  # a display is found at its end
            near = next((text for text in lines[:line][::-1] if text and not text.startswith("\\end")), "")
            found.append(f"{MAIN}:{first}: this is {points} pt wider than its column: {near:.70}")
    pattern = r"Warning: (Float too large.*|(?:Reference|Citation) .* undefined.*)|(Missing character.*)"
    return found + [f"{MAIN}: {''.join(message)}" for message in re.findall(pattern, log)]
