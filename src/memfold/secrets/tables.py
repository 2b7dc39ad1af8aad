"""Find secrets under a heading that names them: in a column of a Markdown table or CSV, or in a list."""

import re
from collections.abc import Iterator, Sequence

from memfold.secrets import english, values
from memfold.secrets.cues import KINDS, Category, Found, Mention

_MAX_HEADING_LENGTH = 40
_ITEM = r"\s++(?:[-*+]|\d{1,2}\.) [^\n]{1,300}+"


def find(text: str, mentions: Sequence[Mention]) -> Iterator[Found]:
    end, index = -1, 0
    # A list's items can be labels themselves. Remember how far each category was read, so that no list is read twice.
    read_to: dict[Category, int] = {}
    while index < len(mentions):
        start = text.rfind("\n", max(end, 0), mentions[index].start) + 1
        end = _line_end(text, mentions[index].start)
        first = index
        while index < len(mentions) and mentions[index].start < end:
            index += 1
        heading = text[start:end]
        if len(heading) < _MAX_HEADING_LENGTH and _is_label(heading, text, last := mentions[index - 1]):
            at = end
            if at > read_to.get(last.category, 0):
                while item := re.compile(_ITEM).match(text, at):
                    at = read_to[last.category] = item.end()
                    yield from _find_in_item(item, last.category)
        separator = next((character for character in "|\t," if character in heading), "")
        if (
            separator
            and len(heading) < 400
            and (columns := _credential_columns(heading, separator, start, mentions[first:index]))
        ):
            while end < len(text) and text.count(separator, end, row_end := _line_end(text, end + 1)) >= max(columns):
                if separator not in (row := text[end + 1 : row_end]):
                    break
                yield from _find_in_row(row, separator, end + 1, columns)
                end = row_end
            while index < len(mentions) and mentions[index].start < end:
                index += 1


def _is_label(line: str, text: str, mention: Mention) -> bool:
    """Whether the line introduces a list of credentials, as "API keys:" and "## Passwords" do."""
    ending = text[mention.end : _line_end(text, mention.end)].strip()
    is_label = ending.strip("*") == ":" or (line.startswith(("#", "**")) and not ending.strip("*"))
    return is_label and english.PUBLIC_QUALIFIERS.isdisjoint(line.lower().split())


def _find_in_item(item: re.Match[str], category: Category) -> Iterator[Found]:
    """Yield the last word of a list item, if it is a secret."""
    line = item[0].rstrip()
    value = line.rpartition(" ")[2].strip("`*")
    is_password = category in ("password", "phrase", "login") and values.is_likely_password(value)
    is_code = category in ("pin", "code") and re.fullmatch(r"\d{4,12}|\w{4,5}-\w{4,5}", value)
    is_hash = values.is_identifier(value) and not english.IDENTIFIERS.isdisjoint(line.lower().split())
    if is_password or is_code or (values.is_key(value) and not is_hash):
        start = item.start() + line.rindex(value)
        yield KINDS[category], start, start + len(value)


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _credential_columns(heading: str, separator: str, offset: int, mentions: Sequence[Mention]) -> dict[int, Category]:
    """Return the category of each column that holds credentials. Prose or code with commas has none."""
    cells = heading.split(separator)
    is_prose = separator != "|" and re.search(r", |[(=*]|,\s*$|^\s{3}", heading)
    if is_prose or any(len(cell.strip()) > _MAX_HEADING_LENGTH for cell in cells):
        return {}
    columns: dict[int, Category] = {}
    for mention in mentions:
        number = heading.count(separator, 0, mention.start - offset)
        words = set(re.findall(r"[a-z]+", cells[number].lower()))
        is_name = not re.search(r"\w\.\w|[`=]", cells[number])
        if (
            is_name
            and mention.category not in ("login", "code")
            and words.isdisjoint(english.ATTRIBUTES | english.PUBLIC_QUALIFIERS)
        ):
            columns[number] = mention.category
    return columns


def _find_in_row(row: str, separator: str, start: int, columns: dict[int, Category]) -> Iterator[Found]:
    for number, cell in enumerate(row.split(separator)):
        value = cell.strip().strip('`"').removeprefix("**").removesuffix("**")
        if number in columns and _is_secret(value, columns[number]):
            yield KINDS[columns[number]], start + cell.find(value), start + cell.find(value) + len(value)
        start += len(cell) + 1


def _is_secret(value: str, category: Category) -> bool:
    if category == "key":
        return values.is_key(value)
    if value.isdecimal() or category == "pin":
        return value.isdecimal() and len(value) >= 4
    return values.is_mixed(value) or (value.count("-") > 1 and english.is_word_password(value))
