"""Merge two versions of a header key by key. A key that only one side changed keeps that side's text."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from textwrap import dedent, indent
from typing import Any

from memfold.errors import MemfoldError
from memfold.markdown.dates import AmbiguousDateError, read_moment
from memfold.markdown.header import Header, load_block, resolve_scalars, top_level_blocks
from memfold.markdown.header_edit import set_field
from memfold.markdown.text_merge import Merged, changed_one, merge_text

# Of two times, these keys take the later. `at` is OKF's `generated.at`.
_LAST_TIMES = ("updated", "modified", "timestamp", "at")
# If both sides added one of these keys, it takes the earlier time.
_FIRST_TIMES = ("created", "date", "formed_at", "archived_at", "valid_from", "valid_until")
# Either side's value will do. Each successor of a note still names it in its own `supersedes`.
_INCIDENTAL = ("originsessionid", "by", "superseded_by")
_NESTED_KEYS = re.compile(r"([^\n]*:[ \t]*\n)((?: +[^\s-].*\n)(?: .*\n|\n)*)")


def split_header(text: str) -> tuple[str, str]:
    """Return a text's header, with its delimiters, and its body. A header that is not valid YAML counts as body."""
    header = Header(text)
    keys = [key for key, _, _ in top_level_blocks(header.source)]
    end = header.body_start if not header.problem and keys == list(header.tree) else 0
    return text[:end], text[end:]


def merge_headers(base: str | None, ours: str, theirs: str, counters: Collection[str] = ()) -> Merged:
    """Merge headers as `split_header` gives them. `counters` are the keys that count reads or date the last one."""
    sources = Header(base or "").source, Header(ours).source, Header(theirs).source
    merged = _merge_keys(None if base is None else sources[0], sources[1], sources[2], counters)
    model = ours or theirs
    header = Header(model)
    opening, closing = model[: header.start], model[header.start + len(header.source) :]
    whole = Merged(*(opening + source + closing if source else "" for source in merged))
    # One side may have removed an anchor that the other now refers to.
    return Merged(ours, theirs) if any(Header(each).problem for each in whole) else whole


def _blocks(source: str) -> dict[str, str]:
    """Return the lines of each key. Comments above the first key are under ""."""
    spans = list(top_level_blocks(source))
    return {"": source[: spans[0][1] if spans else None]} | {key: source[start:end] for key, start, end in spans}


def _merge_keys(base: str | None, ours: str, theirs: str, counters: Collection[str]) -> Merged:
    old, mine, other = _blocks(base or ""), _blocks(ours), _blocks(theirs)
    parts = []
    for key in mine | other:
        blocks = old.get(key, ""), mine.get(key, ""), other.get(key, "")
        count = _merge_counts(key, *blocks, has_base=base is not None) if key in counters else None
        parts.append(Merged.clean(count) if count else _merge_key(key, *blocks, counters))
    return Merged.joined(parts)


def _merge_counts(key: str, base: str, ours: str, theirs: str, *, has_base: bool) -> str | None:
    """Add up what each side counted. Without a base, one may be a copy of the other, so take the higher."""
    old, mine, other = _value(base) or 0, _value(ours), _value(theirs)
    if not all(type(each) is int for each in (old, mine, other)):
        return None
    return _with_value(ours, key, max(mine + other - old, 0) if has_base else max(mine, other))


def _merge_key(key: str, base: str, ours: str, theirs: str, counters: Collection[str]) -> Merged:
    if ours == theirs or base in (ours, theirs):
        return Merged.clean(changed_one(base, ours, theirs))
    if not ours or not theirs:  # an edit survives the key's removal
        return Merged.clean(ours or theirs)
    if not key:
        return merge_text(base, ours, theirs)
    nested = [_NESTED_KEYS.fullmatch(block) for block in (base, ours, theirs)]
    if nested[1] and nested[2] and isinstance(_value(ours), dict) and isinstance(_value(theirs), dict):
        name, lines = nested[1].groups()
        inner = _merge_keys(dedent(nested[0][2]) if nested[0] else None, dedent(lines), dedent(nested[2][2]), ())
        return Merged(*(name + indent(each, " " * (len(lines) - len(lines.lstrip()))) for each in inner))
    settled = _merge_values(key, base, ours, theirs, is_last_time=key.lower() in _LAST_TIMES or key in counters)
    return Merged.clean(settled) if settled else Merged(ours, theirs)


def _merge_values(key: str, base: str, ours: str, theirs: str, *, is_last_time: bool) -> str | None:
    """Return the lines of a key that both sides changed, or None if their values conflict."""
    old, mine, other = _value(base), _value(ours), _value(theirs)
    if mine == other or old in (mine, other):  # one side changed only how it is written
        return theirs if mine == old else ours
    if key.lower() in _INCIDENTAL:
        return theirs
    if isinstance(mine, list) and isinstance(other, list):
        return _with_value(ours, key, _merge_lists(old if isinstance(old, list) else [old], mine, other))
    times = {_time_of(mine): ours, _time_of(other): theirs}
    if "" not in times and (is_last_time or (key.lower() in _FIRST_TIMES and not base)):
        return times[max(times) if is_last_time else min(times)]
    return None


def _merge_lists(old: list[Any], mine: list[Any], other: list[Any]) -> list[Any]:
    in_old, in_mine, in_other = ({*map(_hashable, items)} for items in (old, mine, other))
    removed, known = in_old - in_other, in_old | in_mine
    kept = [item for item in mine if _hashable(item) not in removed]
    return kept + [item for item in other if _hashable(item) not in known]


def _hashable(item: Any) -> str:
    return json.dumps(item, sort_keys=True)


def _value(block: str) -> Any:
    return resolve_scalars(next(iter((load_block(block) or {}).values()), None))


def _with_value(block: str, key: str, value: Any) -> str | None:
    with suppress(MemfoldError):
        return Header(set_field(f"---\n{block}---\n", key, value)).source
    return None


def _time_of(value: object) -> str:
    """Return a time in a form that sorts, or "" if the value is not one."""
    with suppress(AmbiguousDateError):
        return read_moment(str(value), utc_days=True) or ""
    return ""
