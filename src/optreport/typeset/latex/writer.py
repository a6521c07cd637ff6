"""Writes the tree as the body of a LaTeX manuscript, much as a co-author would have typed it."""

import re
from collections.abc import Sequence

from markdown_it.common.normalize_url import normalizeLink

from optreport.typeset import tree
from optreport.typeset.latex.floats import Floats
from optreport.typeset.latex.inlines import Inlines
from optreport.typeset.latex.text import environment, escaped, label
from optreport.typeset.plain import plain
from optreport.typeset.tree import KINDS, UNLABELLED

_SECTIONS = ("section", "subsection", "subsubsection", "paragraph")
_DEEPEST_LIST = 4  # LaTeX's own lists go no deeper
_DEEPEST_STEP = 8
_BY_NUMBER = (
    "plain",
    "unsrt",
    "abbrv",
    "alpha",
    "ieeetr",
    "IEEEtran",
    "IEEEtranN",
    "siam",
    "acm",
    "splncs04",
)
_SHAPES = {"question": r"\itshape", "small": r"\small"}


class Writer(Inlines):
    def __init__(self, document: tree.Document) -> None:
        super().__init__()
        self.floats = Floats(self)
        self.numeric_citations = document.venue.bibliography_style in _BY_NUMBER
        self._document = document
        self._depth = 0  # of lists and quotations
        self._in_argument = False  # of a command, where verbatim code cannot stand
        self._in_appendix = False
        nodes = list(tree.walk(document))
        self._referred = {node.key for node in nodes if isinstance(node, tree.Reference)}
        self._referred |= {node.address[1:] for node in nodes if isinstance(node, tree.Link)}
        targets = (getattr(node, "target", None) for node in nodes)
        self._printed = {target.key for target in targets if target and not target.screen_only}

    def label(self, target: tree.Target) -> str:
        is_chosen = target.key.startswith(target.kind) and not target.key.endswith(UNLABELLED)
        return rf"\label{{{label(target.key)}}}" if is_chosen or target.key in self._referred else ""

    # Within a paragraph

    def inline(self, node: tree.Inline) -> str:
        match node:
            case tree.Note() if self._held is None:
                self._notes += 1
                return rf"\footnote{{{self.note_text(node)}}}"
            case tree.Styled() | tree.Link() | tree.Citation() if self._held is None:
                with self.boxed() as notes:
                    latex = self.inline(node)
                return latex + self.footnote_texts(notes)
            case tree.Link():
                return self._link(node)
            case tree.Reference():
                return self._reference(node)
            case tree.Citation():
                return self._citation(node)
            case tree.Equation() if not self._boxed:
                return self._equation(node)
            case tree.Image():
                return self.floats.image(node)
        return super().inline(node)

    def note_text(self, note: tree.Note) -> str:
        self._in_argument = True
        with self.unboxed():
            latex = self.blocks(note.blocks)
        self._in_argument = False
        return latex

    def footnote_texts(self, notes: list[tuple[int, tree.Note]]) -> str:
        return "".join(
            rf"\stepcounter{{footnote}}\footnotetext{{{self.note_text(note)}}}" for _, note in notes
        )

    def _boxed_line(self, nodes: Sequence[tree.Inline]) -> tuple[str, str]:
        """Gives a title, and the texts of its footnotes, which must follow it."""
        with self.boxed() as notes:
            latex = self.inlines(nodes)
        return latex, self.footnote_texts(notes)

    def _link(self, node: tree.Link) -> str:
        words = self.inlines(node.children)
        if node.address.startswith("#"):
            return (
                rf"\hyperref[{label(node.address[1:])}]{{{words}}}"
                if node.address[1:] in self._printed
                else words
            )
        address = re.sub(r"[%#&]", r"\\\g<0>", normalizeLink(node.address).replace("$", "%24"))
        if node.children == [tree.Text(node.address)] and "\\" not in address:
            return rf"\url{{{address}}}"
        return rf"\href{{{address}}}{{{words}}}" if address else words

    def _reference(self, node: tree.Reference) -> str:
        target, key = node.target, label(node.target.key)
        if target.screen_only:
            return f"{self.inlines(node.children)} of the HTML version"
        if not target.number:
            return self.inlines(node.children)
        if node.form == "number":
            return rf"\ref{{{key}}}"
        if target.kind == "eq" or node.form == "parenthesised":
            return rf"\eqref{{{key}}}"
        return rf"{target.word}~\ref{{{key}}}"

    def _citation(self, node: tree.Citation) -> str:
        works = node.works
        befores = [self.inlines(cited.before).strip() for cited in works]
        afters = [self.inlines(cited.after) for cited in works]
        keys = ",".join(cited.key for cited in works)
        before, after = befores[0], afters[-1].removeprefix(",").strip()
        notes = _optional(before) + _optional(after) if before else after and _optional(after)
        if node.form == "narrative" and self.numeric_citations:  # such a style may not know the names
            return rf"{escaped(works[0].work.names)}~\citep{notes}{{{keys}}}"
        if node.form == "narrative":
            return rf"\citet{notes}{{{keys}}}"
        years = [cited.year_only and not self.numeric_citations for cited in works]
        if (
            node.form == "parenthesised"
            and not any([*befores[1:], *afters[:-1]])
            and years in ([True], [False] * len(years))
        ):
            return (r"\citeyearpar" if years[0] else r"\citep") + f"{notes}{{{keys}}}"
        parts = []
        for cited, year, start, end in zip(works, years, befores, afters, strict=True):
            command = r"\citeyear" if year else r"\citealp"
            parts.append(f"{start} {command}{{{cited.key}}}{end}".strip())
        return "; ".join(parts) if node.form == "bare" else rf"\citetext{{{'; '.join(parts)}}}"

    def _equation(self, node: tree.Equation) -> str:
        is_numbered = any(line.target for line in node.lines)
        rows, values = [], 0
        for line in node.lines:
            row = self.formula(line.parts, node.typeset.bracketed, values)
            values += sum(not isinstance(part, str) for part in line.parts)
            if line.tag:
                row += rf" \tag{{{escaped(line.tag)}}}"
            numbering = self.label(line.target) if line.target else r"\nonumber" if is_numbered else ""
            rows.append(" ".join(filter(None, [row, numbering, line.ending])))
        body = "\n".join(rows)
        if not (node.environment or is_numbered):
            return f"\\[\n{body}\n\\]"
        name = (node.environment or "equation") + ("" if is_numbered else "*")
        return environment(name, body, node.argument)

    # Blocks

    def blocks(self, nodes: Sequence[tree.Block]) -> str:
        latex = ""
        for before, node, after in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
            if isinstance(node, tree.Heading) and isinstance(after, tree.References) and after.entries:
                text = self._bibliography_heading(node)
            else:
                text = self.block(node)
            if text:
                latex += ("\n" if _runs_on(before, node) else "\n\n") + text if latex else text
        return latex

    def block(self, node: tree.Block) -> str:
        match node:
            case tree.Paragraph():
                return self.inlines(node.children).strip()
            case tree.Heading():
                return self._heading(node)
            case tree.List():
                return self._list(node)
            case tree.DefinitionList():
                return self._definitions(node)
            case tree.Quote():
                return self._quoted("", node.blocks)
            case tree.Rule():
                return r"\noindent\hrulefill"
            case tree.PageBreak():
                return r"\newpage"
            case tree.CodeBlock():
                return self._code(node)
            case tree.Equation():
                return self._equation(node)
            case tree.Image():
                return self.floats.image(node)
            case tree.Box():
                return self._box(node)
            case tree.Theorem():
                return self._theorem(node)
            case tree.Steps():
                self.needs.add("step")
                return "\n".join(map(self._step, node.steps))
            case tree.Table():
                return self.floats.table(node)
            case tree.Float():
                return self.floats.float(node)
            case tree.References():
                return self._bibliography() if node.entries else ""

    def _heading(self, node: tree.Heading) -> str:
        start, number = "", node.target.number
        if number and node.level == 1:
            if self._in_appendix and node.kind == "section":
                raise self._document.venue.place.fault(
                    f"LaTeX cannot number the section “{plain(node.children)}” after an appendix. "
                    "Move it, or make it .unnumbered"
                )
            if node.kind == "appendix" and not self._in_appendix:
                start = (
                    "\\appendices\n" if self._document.venue.document_class == "IEEEtran" else "\\appendix\n"
                )
                self._in_appendix = True
        command = _SECTIONS[min(node.level, len(_SECTIONS)) - 1] + ("" if number else "*")
        if node.kind == "part":
            self.needs.add("part")
            command = "part*"
        title, notes = self._boxed_line(node.children)
        return f"{start}\\{command}{{{title}}}{self.label(node.target)}{notes}"

    def _bibliography_heading(self, node: tree.Heading) -> str:
        """BibTeX's list brings a heading of its own."""
        title, notes = self._boxed_line(node.children)
        renamed = "" if title == "References" else rf"\renewcommand{{\refname}}{{{title}}}"
        counter = _SECTIONS[node.level - 1] if node.target.number else ""
        counted = rf"\refstepcounter{{{counter}}}" if counter else ""
        return renamed + counted + self.label(node.target) + notes

    def _bibliography(self) -> str:
        style = self._document.venue.bibliography_style
        lines = [rf"\nocite{{{key}}}" for key in dict.fromkeys(self._document.uncited)]
        return "\n".join([*lines, rf"\bibliographystyle{{{style}}}", r"\bibliography{references}"])

    def _nested(self, name: str) -> str:
        """Gives the environment for a list at the current depth."""
        if self._depth <= _DEEPEST_LIST:
            return name
        self.needs.add("deeplist")
        return "deeplist"

    def _list(self, node: tree.List) -> str:
        self._depth += 1
        name, items = self._nested("itemize" if node.start is None else "enumerate"), []
        for number, item in enumerate(node.items, node.start or 0):
            mark = r"\textbullet" if node.start is None else f"{number}."
            is_usual = name != "deeplist" and node.start in (None, 1)
            items.append((r"\item " if is_usual else rf"\item[{mark}] ") + self._item(item))
        self._depth -= 1
        return environment(name, "\n".join(items))

    def _item(self, blocks: Sequence[tree.Block]) -> str:
        starts_with_words = blocks and isinstance(blocks[0], tree.Paragraph)
        return self.blocks(blocks) if starts_with_words else f"\\leavevmode\n{self.blocks(blocks)}"

    def _definitions(self, node: tree.DefinitionList) -> str:
        self._depth += 1
        name, items = self._nested("description"), []
        for item in node.items:
            term, notes = self._boxed_line(item.term)
            meanings = self._item([block for meaning in item.meanings for block in meaning])
            if name == "deeplist" or len(plain(item.term)) > 30:  # a label cannot wrap
                items.append(rf"\item[] \textbf{{{term}}}{notes}\quad {meanings}")
            else:
                items.append(rf"\item{_optional(term)}{notes} {meanings}")
        self._depth -= 1
        return environment(name, "\n".join(items))

    def _quoted(self, title: str, blocks: Sequence[tree.Block]) -> str:
        self._depth += 1
        name = self._nested("quote")
        body = f"{title}\n\n{self.blocks(blocks)}" if title else self._item(blocks)
        self._depth -= 1
        return environment(name, rf"\item[] {body}" if name == "deeplist" else body)

    def _box(self, node: tree.Box) -> str:
        if node.kind == "html-only":
            return self._passed_over(node)
        if node.kind in _SHAPES:
            return f"{{{_SHAPES[node.kind]}\n{self.blocks(node.blocks)}\\par}}"
        return self._quoted(self.inline(tree.Styled("strong", node.title)) if node.title else "", node.blocks)

    def _passed_over(self, box: tree.Box) -> str:
        """What only the HTML shows still takes its numbers, and its works are still listed, as in the PDF."""
        commands = []
        for node in tree.walk(box):
            if isinstance(node, tree.Cited):
                commands.append(rf"\nocite{{{node.key}}}")
            elif isinstance(node, tree.Heading) and node.target.number:
                commands.append(rf"\stepcounter{{{_SECTIONS[node.level - 1]}}}")
            elif target := _counted(node):
                self.needs.add(counter := KINDS[target.kind].lower())
                commands.append(rf"\stepcounter{{{counter}}}")
        return "".join(commands)

    def _theorem(self, node: tree.Theorem) -> str:
        title, notes = self._boxed_line(node.title)
        if node.target:
            name, start = KINDS[node.target.kind].lower(), title and _optional(title)
            start += self.label(node.target)
        else:
            name, start = "proof", rf"[{{\proofname{{}} ({title})}}]" if title else ""
        self.needs.add(name)
        return environment(name, self._item(node.blocks), start + notes)

    def _step(self, step: tree.Step) -> str:
        number = "" if step.number is None else step.number
        return (
            rf"\algorithmline{{{min(step.depth, _DEEPEST_STEP)}}}{{{number}}} {self.blocks(step.blocks)}\par"
        )

    def _code(self, node: tree.CodeBlock) -> str:
        code = node.code.text.expandtabs(4)
        if not self._in_argument and re.fullmatch(r"[ -~\n]*", code) and "lstlisting" not in code:
            self.needs.add("listings")
            return environment("lstlisting", code, "[language=Python]" if node.language == "python" else "")
        lines = (escaped(line).replace(" ", "\\ ") for line in code.split("\n"))
        return environment(
            "flushleft", "\\\\\n".join(rf"\mbox{{}}{line}" for line in lines), r"\ttfamily\footnotesize"
        )


def _optional(latex: str) -> str:
    """Braces keep a ] within an optional argument from ending it."""
    return f"[{{{latex}}}]" if "]" in latex else f"[{latex}]"


def _runs_on(before: tree.Block | None, node: tree.Block) -> bool:
    """A displayed formula is part of the sentence around it."""
    if isinstance(before, tree.Equation) and isinstance(node, tree.Paragraph):
        return plain(node.children)[:1].islower()
    return isinstance(node, tree.Equation) and isinstance(before, tree.Paragraph | tree.Equation)


def _counted(node: tree.Node) -> tree.Target | None:
    """Gives the target of a node that takes the next number of its kind."""
    match node:
        case tree.EquationLine(tag="") | tree.Float(letter="") | tree.Theorem():
            return node.target
    return None
