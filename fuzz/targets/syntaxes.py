"""The header reader that skips the YAML parser, and the syntaxes of Logseq and basic-memory."""

import yaml

from memfold.layouts.logseq.names import file_stem, page_name
from memfold.markdown import outliners
from memfold.markdown.header import load_yaml
from memfold.markdown.note import Note
from memfold.markdown.simple_yaml import load_simple_yaml
from memfold.markdown.text import one_line
from memfold.store.discovery import layout_named
from targets.notes import MARK

LOGSEQ, BASIC_MEMORY = (layout_named(name).reading.syntax for name in ("logseq", "basic-memory"))


def _with_types(tree):
    """Whether a scalar was quoted decides whether it is a number."""
    if isinstance(tree, dict):
        return [(key, _with_types(each)) for key, each in tree.items()]
    return [_with_types(each) for each in tree] if isinstance(tree, list) else (type(tree), tree)


def simple_header(text, choice):
    if tree := load_simple_yaml(text):
        try:
            assert _with_types(tree) == _with_types(load_yaml(text)), "the two readers disagree"
        except yaml.YAMLError:
            raise AssertionError("invalid YAML was read") from None


def _require_sound_links(page):
    for link in page.links:
        assert 0 <= link.start <= link.end <= len(page.text), "a link outside the text"
        assert "\n" not in (page.relation_of(link) or ""), "a relation of several lines"
    assert all(page.tags + page.aliases), "an empty tag or alias"


def outline(text, choice):
    page = Note("page.md", text.encode(), LOGSEQ)
    _require_sound_links(page)
    assert len(outliners.flattened(text)) == len(text), "flattening moved the text"
    assert set(text.replace("*", "-").replace("+", "-").split()) <= {
        *outliners.as_blocks(text).replace("*", "-").replace("+", "-").split()
    }, "making blocks lost a word"
    if page.header.is_bare or not (page.header.present or page.header.problem):
        edited = page.with_text(outliners.with_property(page.text, MARK, "word"))
        assert edited.header.fields == page.header.fields | {MARK: "word"}, "a new property changed another"
        assert edited.body.split() == page.body.split(), "a new property changed the body"
        assert outliners.with_property(edited.text, MARK, None).split() == page.text.split(), "removing took more"


def outline_value(text, choice):
    if not (line := one_line(text)):
        return
    key, value = [("description", line), ("title", line), ("tags", [line, "b"])][choice % 3]
    written = outliners.render_properties({key: value, "last": "kept"})
    read = Note("page.md", written.encode(), LOGSEQ).header.tree
    assert list(read) == [key, "last"], "a value changed the other properties"
    # Logseq cannot escape brackets, or the quotes around a title.
    assert read[key] == value or {"[", "]"} & {*line} or (key, line[0]) == ("title", '"'), "a value is not read back"


def page_file(text, choice):
    if name := "/".join(filter(None, one_line(text).strip("/ ").split("/"))):
        assert not set(stem := file_stem(name)) & set('/\\:*?"<>|'), "a name that no file can have"
        assert page_name(stem) == name, "a page's name is not read back"


def relations(text, choice):
    _require_sound_links(Note("note.md", text.encode(), BASIC_MEMORY))


PAGES = [
    "title:: Kiln\ntags:: a, [[b, c]], #d\n\n- One [[Two]] #three\n  id:: 64f\n\t- ((64f)) [x]([[y]])\n",
    '\ufeff- alias:: A\r\n  note:: "#b"\r\n- ```\r\n  code\r\n  ```\r\n  :LOGBOOK:\r\n# Head\r\n* item',
]
TARGETS = {
    "simple-header": (simple_header, ["a: b c\nt: [x, 'y', \"z\"]\nl:\n  - 1\n  - ''\nm:\n  k: http://v#w\n"]),
    "outline": (outline, PAGES),
    "outline-value": (outline_value, ['"a" #b, c', "Kiln:: hot"]),
    "page-file": (page_file, ["a/b_/c___d%2F", "con", ".a."]),
    "relations": (relations, ['- [fact] a #b\n- part_of [[Kiln]]\n- "is a" [[memory://a/b|c]] memory://d.e\n']),
}
