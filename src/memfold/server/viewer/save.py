"""The `save` command, which writes the editor's text, merged with any change that was made meanwhile."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from memfold.markdown.header_merge import merge_headers, split_header
from memfold.markdown.line_diff import differences
from memfold.markdown.text_merge import Merged, in_form_of, lines_of, merge_text, normalised
from memfold.notes.lookup import locate_note
from memfold.server.viewer.rewriting import rewrite
from memfold.store.command import AllowSecret, Argument, DryRun, NoteName, command
from memfold.store.session import Call
from memfold.store.writes import Written, write


@dataclass(kw_only=True)
class Part:
    """Some lines of a merged text. The two versions differ only where both sides changed the same lines."""

    mine: str
    theirs: str


@dataclass(kw_only=True)
class Saved(Written):
    """If there are `parts`, nothing was written. Choose a side of each, and save that with `current` as the base."""

    parts: list[Part] = field(default_factory=list)
    current: str = ""
    was_merged: bool = False


@command("write", "")
def save(
    call: Call,
    id: NoteName,
    base: Annotated[str, Argument("The text that the editor started from.")],
    text: Annotated[str, Argument("The text in the editor.")],
    *,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Saved:
    """Replace a note's or an entry's text. Every line that the editor did not change keeps its bytes."""
    store, name = locate_note(call, id, "write")
    old, mine = normalised(base), normalised(text)
    theirs, merged = old, Merged.clean(mine)

    def with_changes(current: str) -> str:
        nonlocal theirs, merged
        theirs = normalised(current)
        merged = _merge(old, mine, theirs)
        return in_form_of(current, merged.ours) if merged.is_clean else current

    plan = partial(rewrite, name=name, reword=with_changes)
    written = write(store, "edit", plan, dry_run=dry_run, allow_secret=allow_secret).fields_among(call.stores)
    if merged.is_clean:
        return Saved(**written, was_merged=theirs.replace("\r", "\n") != old.replace("\r", "\n"))
    return Saved(**written, parts=_parts_of(merged), current=theirs)


def _merge(base: str, mine: str, theirs: str) -> Merged:
    """Merge as `sync` does, but ask about a line that one side removed and the other edited."""
    headers, bodies = zip(*map(split_header, (base, mine, theirs)), strict=True)
    by_lines = merge_text(base, mine, theirs, edits_survive=False)
    if by_lines.is_clean and (headers[0] in headers[1:] or headers[1] == headers[2]):
        return by_lines
    return Merged.joined([merge_headers(headers[0], headers[1], headers[2]), merge_text(*bodies, edits_survive=False)])


def _parts_of(merged: Merged) -> list[Part]:
    mine, theirs = lines_of(merged.ours), lines_of(merged.theirs)
    parts, done = [], 0
    for start, end, their_start, their_end in differences(mine, theirs):
        shared = "".join(mine[done:start])
        differing = Part(mine="".join(mine[start:end]), theirs="".join(theirs[their_start:their_end]))
        parts += [Part(mine=shared, theirs=shared), differing]
        done = end
    return [*parts, Part(mine="".join(mine[done:]), theirs="".join(mine[done:]))]
