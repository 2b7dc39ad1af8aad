"""Read and edit the glossary's table. `recall` reads it for every query, so this does not use the Markdown parser."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memfold.catalog.terms import simplified
from memfold.markdown.names import fold_case
from memfold.markdown.text import Lines, one_line

PATH = "memorbs/HQ/glossary.md"
TABLE = "| Term | Definition | Aliases | Related Entity |\n| --- | --- | --- | --- |\n"

# People leave the `|` in a wikilink unescaped, so it must not end the cell.
_CELL = re.compile(r"\|((?:\[\[[^\[\]]*\]\]|\\.|[^|\\])*+)(?=\|)")


class Term(NamedTuple):
    term: str
    definition: str
    aliases: list[str]
    entity: str
    line: int

    @property
    def names(self) -> list[str]:
        return [self.term, *self.aliases]


def _cells(line: str) -> list[str]:
    return _CELL.findall(line.strip().removesuffix("|") + "|") if line.lstrip().startswith("|") else []


def _is_separator_row(line: str) -> bool:
    return bool(re.fullmatch(r"[\s|:-]+", line)) and "-" in line and "|" in line


def terms_in(text: str) -> list[Term]:
    lines = [*Lines(text).all(), ""]
    terms = []
    for number, line in enumerate(lines[:-1]):
        cells = [re.sub(r"\\([|\\])", r"\1", cell.strip()) for cell in _cells(line)]
        if cells and cells[0] and not _is_separator_row(line) and not _is_separator_row(lines[number + 1]):
            term, definition, aliases, entity = [*cells, "", "", ""][:4]
            names = [name.strip() for name in re.split("[,，、;]", aliases) if name.strip(" -—")]
            terms.append(Term(term.strip("*`"), definition, names, entity, number))
    return terms


def find(terms: Sequence[Term], name: str) -> list[Term]:
    """Look a name up as a term, and then as an alias. If neither matches, try the other Chinese script."""
    for fold in (fold_case, normalise):
        wanted = fold(one_line(name))
        exact = [term for term in terms if fold(term.term) == wanted]
        if found := exact or [term for term in terms if wanted in map(fold, term.aliases)]:
            return found
    return []


def normalise(text: str) -> str:
    return simplified(fold_case(text))


def mentions(text: str, name: str) -> bool:
    """Tell whether normalised `text` has `name` as a whole word. Chinese has no spaces, so any occurrence counts."""
    name = fold_case(name) if text.isascii() else normalise(name)  # the Chinese tables are slow to load
    return len(name) > 1 and name in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", text))


def expand(query: str, text: str) -> list[str]:
    """Return all names of each term that the query mentions. `text` is the glossary."""
    normalised = normalise(query)
    return [
        name for term in terms_in(text) if any(mentions(normalised, name) for name in term.names) for name in term.names
    ]


def with_term(
    text: str, old: Term | None, term: str, definition: str | None, aliases: Sequence[str], entity: str | None
) -> str:
    """Return the glossary with a new row, or with the given cells of the row `old` changed."""
    lines = Lines(text if any(map(_is_separator_row, text.splitlines())) else f"{text.rstrip()}\n\n{TABLE}".lstrip())
    cells = _cells(lines[old.line]) if old else [_cell(term)]
    cells += [" "] * (4 - len(cells))
    known = old.aliases if old else []
    added = [alias for alias in dict.fromkeys(aliases) if fold_case(alias) not in map(fold_case, [term, *known])]
    for column, value in ((1, definition), (2, ", ".join([*known, *added]) if added else None), (3, entity)):
        cells[column] = cells[column] if value is None else _cell(value)
    row = f"|{'|'.join(cells)}|"
    if old:
        lines.replace(old.line, row)
    else:
        lines.insert(max(number for number, line in enumerate(lines.all()) if _cells(line)) + 1, [row])
    return str(lines)


def _cell(text: str) -> str:
    return " " + re.sub(r"[|\\]", r"\\\g<0>", one_line(text)) + " "
