"""The tree as plain text, for titles, descriptions and answer.txt."""

from collections.abc import Iterator, Sequence

from optreport.typeset import tree


def plain(nodes: Sequence[tree.Inline]) -> str:
    """Gives one line of words, without the footnotes."""
    return " ".join(_text(nodes).split())


def _text(nodes: Sequence[tree.Inline]) -> str:
    return "".join(map(_inline, nodes))


def _inline(node: tree.Inline) -> str:
    match node:
        case tree.Text() | tree.Code():
            return node.text
        case tree.Value():
            return node.printed.text
        case tree.Formula() | tree.Equation():
            return node.typeset.text
        case tree.Citation():
            return _text(citation_words(node))
        case tree.Image():
            return _text(node.description)
        case tree.LineBreak():
            return " "
        case tree.Note():
            return ""
        case tree.Claimed() if node.ends and not node.claim.finding:
            return f"{_text(node.children)} {verdict(node)}"
    return _text(node.children)


def verdict(node: tree.Claimed) -> str:
    name = node.claim.finding.name_
    return f"[false claim: {name}]" if name else "[false claim]"


def citation_words(citation: tree.Citation) -> list[tree.Inline]:
    """Spells out a citation by author and year, with a link to each work."""
    words: list[tree.Inline] = []
    for cited in citation.works:
        address, work = f"#ref-{cited.key}", cited.work
        if citation.form == "narrative" and not cited.after:
            return [tree.Link(address, [tree.Text(f"{work.names} ({work.year})")])]
        if citation.form == "narrative":
            link = tree.Link(address, [tree.Text(f"{work.names} ({work.year}")])
            return [link, *cited.after, tree.Text(")")]
        link = tree.Link(address, [tree.Text(work.year if cited.year_only else f"{work.names}, {work.year}")])
        words += [tree.Text("; "), *cited.before, link, *cited.after]
    return words[1:] if citation.form == "bare" else [tree.Text("("), *words[1:], tree.Text(")")]


def unlinked(nodes: Sequence[tree.Inline]) -> list[tree.Inline]:
    """Copies a title to stand inside a link: without links, notes, claims or evidence of its own."""
    copy: list[tree.Inline] = []
    for node in nodes:
        match node:
            case tree.Link() | tree.Reference() | tree.Claimed():
                copy += unlinked(node.children)
            case tree.Citation():
                copy += unlinked(citation_words(node))
            case tree.Styled():
                copy.append(tree.Styled(node.style, unlinked(node.children)))
            case tree.Value():
                copy.append(tree.Value(node.printed, None))
            case tree.Note():
                pass
            case _:
                copy.append(node)
    return copy


def paragraphs(blocks: Sequence[tree.Block]) -> Iterator[str]:
    """Yields the text of the blocks, as the PDF has it."""
    for block in blocks:
        match block:
            case tree.Paragraph() | tree.Heading():
                yield plain(block.children)
            case tree.Equation() | tree.Image():
                yield plain([block])
            case tree.CodeBlock():
                yield block.code.text
            case tree.List():
                for item in block.items:
                    yield from paragraphs(item)
            case tree.DefinitionList():
                for definition in block.items:
                    yield plain(definition.term)
                    for meaning in definition.meanings:
                        yield from paragraphs(meaning)
            case tree.Steps():
                for step in block.steps:
                    yield from paragraphs(step.blocks)
            case tree.Table():
                columns = ([c.header, *(cell.children for cell in c.cells)] for c in block.columns)
                yield "\n".join("  ".join(map(plain, row)) for row in zip(*columns, strict=True))
            case tree.Box(kind="html-only"):
                pass
            case tree.Box() | tree.Theorem():
                yield plain(block.title)
                yield from paragraphs(block.blocks)
            case tree.Quote():
                yield from paragraphs(block.blocks)
            case tree.Float():
                yield plain(block.caption)
                yield from paragraphs(block.blocks)
                yield from block.notes
