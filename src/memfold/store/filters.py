"""The filters that `recall` and `list` share."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated

from memfold.catalog.tables import Filter, Tables, has_type
from memfold.errors import UsageError
from memfold.notices import some_of, warn
from memfold.store.command import Argument, listed

BYTES_PER_TOKEN = 4

Type = Annotated[str | None, Argument("Only notes of this type.")]
Tags = Annotated[str | Sequence[str], Argument("Only notes with this tag. Repeat it to require several.")]
Since = Annotated[str | date | None, Argument("Only notes dated on or after this day.", "DATE")]
Until = Annotated[str | date | None, Argument("Only notes dated on or before this day.", "DATE")]
AsOf = Annotated[str | date | None, Argument("The facts that held on this day.", "DATE")]
Archived = Annotated[bool, Argument("Include archived, superseded and expired notes.")]
InScope = Annotated[str | None, Argument("Only the notes of this scope.", "user|local|project")]
Offset = Annotated[int, Argument("Skip this many, to get the next page.", "N")]


def day_of(flag: str, value: str | date | None) -> str | None:
    if value is None:
        return None
    from memfold.markdown.dates import AmbiguousDateError, read_day

    try:
        day = read_day(str(value))
    except AmbiguousDateError as error:
        raise UsageError("bad-date", f"{flag}: {error}.") from None
    if day is None:
        raise UsageError("bad-date", f"{flag}: `{value}` is not a date. Write it as YYYY-MM-DD.")
    return day.isoformat()


def visibility_of(written: str | None) -> str | None:
    if written and written.lower() not in ("public", "private"):
        raise UsageError("bad-usage", f"--visibility is public or private, not `{written}`.")
    return written.lower() if written else None


def split_tags(tags: str | Sequence[str]) -> list[str]:
    names = (name.strip().removeprefix("#") for tag in listed(tags) for name in tag.split(","))
    return list(dict.fromkeys(filter(None, names)))


def filter_of(
    today: date, type: Type, tag: Tags, since: Since, until: Until, as_of: AsOf, archived: Archived
) -> Filter:
    if not all(map(split_tags, listed(tag))):
        raise UsageError("empty-text", "--tag names no tag. Give it a value, or leave it out.")
    day = day_of("--as-of", as_of)
    first, last = day_of("--since", since), day_of("--until", until)
    return Filter(day or today.isoformat(), type, split_tags(tag), first, last, day is not None, archived)


def warn_if_unused(which: Filter, tables: Tables) -> None:
    """Warn of a type that no note has, so that a typing mistake is not taken for an empty result."""
    if which.type and not any(has_type(type, which.type) for type in tables.types()):
        warn(
            "unused-filter",
            f"no note has the type `{which.type}`. The types here are: {some_of(tables.types(), 12) or 'none'}.",
        )


def check_budget(budget: int | None) -> None:
    if budget is not None and budget < 1:
        raise UsageError("bad-number", "--budget must be 1 or more.")


def check_page(k: int | None, offset: int) -> None:
    if (k is not None and k < 1) or offset < 0:
        raise UsageError("bad-number", "-k must be 1 or more, and --offset 0 or more.")
