"""Finds credentials in a column whose heading names them, in Markdown tables, in CSV, and in lists."""

import re
from collections.abc import Iterator, Sequence

from memfold.secrets import english, values
from memfold.secrets.names import KINDS, Mention, Sort
from memfold.secrets.values import Found

_LONGEST_HEADING = 40
_ITEM = r"\s++(?:[-*+]|\d{1,2}\.) [^\n]{1,300}+"


def find(text: str, mentions: Sequence[Mention]) -> Iterator[Found]:
    end, place = -1, 0
    while place < len(mentions):
        start = text.rfind("\n", max(end, 0), mentions[place].start) + 1
        end = _line_end(text, mentions[place].start)
        first = place
        while place < len(mentions) and mentions[place].start < end:
            place += 1
        heading = text[start:end]
        if len(heading) < _LONGEST_HEADING and _is_label(heading, text, last := mentions[place - 1]):
            yield from _items(text, end, last.sort)
        separator = next((sign for sign in "|\t," if sign in heading), "")
        if separator and len(heading) < 400 and (columns := _columns(heading, separator, start, mentions[first:place])):
            while end < len(text) and text.count(separator, end, row_end := _line_end(text, end + 1)) >= max(columns):
                if separator not in (row := text[end + 1 : row_end]):
                    break
                yield from _cells(row, separator, end + 1, columns)
                end = row_end
            while place < len(mentions) and mentions[place].start < end:
                place += 1


def _is_label(line: str, text: str, mention: Mention) -> bool:
    """Whether the line announces credentials, as "API keys:" and "## Passwords" do."""
    ending = text[mention.end : _line_end(text, mention.end)].strip()
    is_label = ending.strip("*") == ":" or (line.startswith(("#", "**")) and not ending.strip("*"))
    return is_label and english.PUBLIC.isdisjoint(line.lower().split())


def _items(text: str, at: int, sort: Sort) -> Iterator[Found]:
    """The last word of each item in the list that follows."""
    while item := re.compile(_ITEM).match(text, at):
        at, line = item.end(), item[0].rstrip()
        value = line.rpartition(" ")[2].strip("`*")
        is_password = sort in ("password", "phrase", "login") and values.is_chosen(value)
        is_code = sort in ("pin", "code") and re.fullmatch(r"\d{4,12}|\w{4,5}-\w{4,5}", value)
        is_hash = values.is_identifier(value) and not english.IDENTIFIERS.isdisjoint(line.lower().split())
        if is_password or is_code or (values.is_key(value) and not is_hash):
            start = item.start() + line.rindex(value)
            yield KINDS[sort], start, start + len(value)


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _columns(heading: str, separator: str, offset: int, mentions: Sequence[Mention]) -> dict[int, Sort]:
    """The sort of credential in each column that has one. Prose and code with commas have none."""
    cells = heading.split(separator)
    is_prose = separator != "|" and re.search(r", |[(=*]|,\s*$|^\s{3}", heading)
    if is_prose or any(len(cell.strip()) > _LONGEST_HEADING for cell in cells):
        return {}
    columns: dict[int, Sort] = {}
    for mention in mentions:
        number = heading.count(separator, 0, mention.start - offset)
        said = set(re.findall(r"[a-z]+", cells[number].lower()))
        is_a_name = not re.search(r"\w\.\w|[`=]", cells[number])
        if is_a_name and mention.sort not in ("login", "code") and said.isdisjoint(english.ATTRIBUTES | english.PUBLIC):
            columns[number] = mention.sort
    return columns


def _cells(row: str, separator: str, start: int, columns: dict[int, Sort]) -> Iterator[Found]:
    for number, cell in enumerate(row.split(separator)):
        value = cell.strip().strip('`"').removeprefix("**").removesuffix("**")
        if number in columns and _is_secret(value, columns[number]):
            yield KINDS[columns[number]], start + cell.find(value), start + cell.find(value) + len(value)
        start += len(cell) + 1


def _is_secret(value: str, sort: Sort) -> bool:
    if sort == "key":
        return values.is_key(value)
    if value.isdecimal() or sort == "pin":
        return value.isdecimal() and len(value) >= 4
    return values.is_mixed(value) or (value.count("-") > 1 and english.is_plain_password(value))
