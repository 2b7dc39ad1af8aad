"""The merges of `sync`, git and the viewer, and git's conflict markers.

One text holds three versions, so that they stay related as it is changed. A line that starts with `<` was added by us,
with `>` by them, and with `=` by both. One that starts with `{` was removed by us, with `}` by them, and with `~` by
both. Any other line is in all three.
"""

import re
from collections import Counter
from functools import partial

from memfold.markdown.conflicts import conflict_blocks, conflict_sides, without_conflicts
from memfold.markdown.header import Header
from memfold.markdown.header_merge import merge_headers, split_header
from memfold.markdown.import_merge import merge_logs
from memfold.markdown.text import BOM
from memfold.markdown.text_merge import in_form_of, lines_of, normalised
from memfold.server.viewer.save import _merge, _parts_of
from memfold.store.discovery import layout_named
from memfold.sync.merge.contents import merge_contents

_SIGNS_OF_VERSIONS = ("{}~", "<=}", ">={")


def _versions(text):
    def version(signs):
        return "".join(
            line[line[0] in signs :] for line in lines_of(text) if line[0] in signs or line[0] not in "<>={}~"
        )

    return map(version, _SIGNS_OF_VERSIONS)


def _words(text):
    return set(re.findall(r"\w+", text))


def _body(text):
    return split_header(normalised(text))[1].rstrip("\r\n")


def _require_nothing_lost(versions, results):
    """Each side's result has that side's new words, and no line is lost that nobody touched."""
    base, *sides = versions
    untouched = set.intersection(
        *({line for line, n in Counter(each.split("\n")).items() if n == 1} for each in versions)
    )
    assert _words("\n".join(untouched)) <= _words("\n".join(results)), "an untouched line is lost"
    for side, result in zip(sides, results, strict=True):
        assert _words(side) - _words(base) <= _words(result), "an added word is lost"
        assert _words(result) <= _words("\n".join(versions)), "a word from nowhere"


def file(path, text, choice):
    def merge(*versions):
        return [each.decode() for each in merge_contents(layout_named("okf"), path, *(v.encode() for v in versions))]

    if "\0" in text or BOM in text[1:]:
        return
    base, ours, theirs = versions = list(_versions(text))
    if path == "note.md":
        for changed in ((base, ours, base), (base, base, ours), (base, ours, ours)):
            assert [*map(_body, merge(*changed))] == [_body(ours)] * 2 or "---" in text, "one change does not win"
    if not any(split_header(normalised(each))[0] for each in versions):
        _require_nothing_lost(versions, merge(base, ours, theirs))
    else:
        merge(base, ours, theirs)


def header(text, choice):
    texts = [f"---\n{normalised(each)}---\n" for each in _versions(text)]
    if any(split_header(each)[1] for each in texts):
        return
    base, *sides = (Header(each).tree for each in texts)
    merged = merge_headers(*texts)
    for own, other, result in zip(sides, sides[::-1], map(Header, merged), strict=True):
        assert not result.problem, "the merged header is invalid"
        # An alias changes with its anchor, and a block of text with the blank lines below it.
        for key in own | base if merged.is_clean and not re.search(r"[*|>]", "".join(texts)) else ():
            assert (
                other.get(key) != base.get(key)
                or result.tree.get(key) == own.get(key)
                or (key not in own and key in other)
            ), "a change of one side is lost"


def save(text, choice):
    versions = list(_versions(text))
    base, mine, theirs = map(normalised, versions)
    assert in_form_of(versions[2], theirs) == versions[2], "an unchanged text changes its bytes"
    assert _merge(base, mine, base) == (mine, mine), "the editor's text is not what is saved"
    merged = _merge(base, mine, theirs)
    parts = _parts_of(merged)
    assert ("".join(each.mine for each in parts), "".join(each.theirs for each in parts)) == merged, "parts differ"
    if "---" not in text:
        _require_nothing_lost((base, mine, theirs), merged)


def imported_log(text, choice):
    _, own, other = _versions(text)
    merged = merge_logs(own, other)
    assert _words(own) <= _words(merged), "a word of the store's log is lost"
    if not re.search("```|~~~|<!--|%%", text):  # one that is never closed hides what is added
        assert merge_logs(merged, other) == merged, "importing again adds more"


def markers(text, choice):
    blocks = conflict_blocks(text)
    offsets = [offset for block in blocks for offset in block]
    assert offsets == sorted(offsets), "blocks overlap"
    assert all(at in (0, len(text)) or text[at - 1] == "\n" for at in offsets), "a block is not whole lines"
    assert without_conflicts(text, keep_numbering=True).count("\n") == text.count("\n"), "lines moved"
    conflict_sides(text)
    # A conflict between any two texts that have no markers is found whole, whatever fences they open.
    ours, _, theirs = re.sub(r"[<=>|]{7}", "", text).partition("\x01")
    ours, theirs = normalised(ours), normalised(theirs)
    if not re.search(r"[<=>|]{7}", ours + theirs):
        written = f"a\n<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> b\nz\n"
        assert conflict_sides(written) == ("a\nz\n", f"a\n{ours}z\n", f"a\n{theirs}z\n"), "a conflict is misread"


NOTES = [
    "# Kiln\n\n~One fact.\n<One thing.\n>One matter.\n\n- a\n<- b\n>- c\n{- d\n}- e\n\n=End.",
    "---\r\ntitle: Kiln\r\n<a: 1\r\n>b: 2\r\n---\r\nText\r\n<```\r\n<code\r\n<```\r\n>## More\r\n",
]
LISTS = [
    "# Index\n\n## A\n~- [A](a.md) - hook\n<- [Ay](a.md) - hook\n>- [A](a.md) - why\n  - [N](n.md)\n\n{## B\n"
    "{- [B](b.md)\n>| [C](c.md) | c |\n<- [[d]]\n",
    "# Log\n\n<## 2031-03-05\n<\n<* Up (10:00:00Z)\n<\n## 2031-03-04\n\n~- 09:00 one two ^k\n<- 09:00 one three ^k\n"
    ">- 09:00 one four ^k\n>  more\n>### 10:00 Event\n}text\n",
]
HEADERS = ["title: Kiln\n~tags: [a, b]\n<tags: [a, c]\n>tags: [b, d]\nm:\n  k: v\n<  x: 1\n>  y: 2\n{n: 1\n># why\n"]
CONFLICTS = ["a\n<<<<<<< HEAD\nb\n||||||| base\nc\n=======\nd\n>>>>>>> x\n```\n<<<<<<< e\n```\n", "```\nb\x01~~~\nc"]
TARGETS = {
    "merge-note": (partial(file, "note.md"), NOTES),
    "merge-index": (partial(file, "index.md"), LISTS),
    "merge-log": (partial(file, "log.md"), LISTS),
    "merge-day": (partial(file, "2031-03-04.md"), LISTS),
    "merge-header": (header, HEADERS),
    "save": (save, NOTES),
    "imported-log": (imported_log, LISTS),
    "markers": (markers, CONFLICTS),
}
