"""What holds for any note and any sequence of writes."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from reliability.harness import new_store, tree
from support import LAYOUTS, lay_out

import memfold
from memfold.markdown.body_edit import append, replace_once
from memfold.markdown.header_edit import set_field, unset_field
from memfold.markdown.note import Note

# Ways to write one key of a header. `K` stands for its name.
STYLES = [
    "K: plain words",
    "K:    spaced   # a remark",
    "K: 'single ''quoted'''",
    'K: "double \\u00e9 #1"',
    '"K": no',
    "K: 01204",
    "K: broke in #41",
    "K: Crème 🦉 備份",
    "K:",
    "K: a long\n  wrapped line",
    "K: |\n  kept\n\n  # lines",
    "K: |+\n  kept\n",
    "K: >-\n  folded\n  lines",
    "K: [a, 'b',\n  c]",
    "K: {inner: 1, other: [2]}",
    "K:\n- a\n- b: c",
    "K:\n    inner: 1  # a remark\n    other:\n      - 2",
    "K: &K [a]\nK-again: *K",
    "K: !!str 12",
    "# about K\n\nK: 11:45",
]
BODIES = ["", "Text.\n", "\n# Title\n\n- item", "Above.\n\n---\nkey: value\n---\n", "```\ncode\n```\n\n\n"]


@st.composite
def notes(draw, first=None):
    styles = draw(st.lists(st.sampled_from(STYLES), max_size=4))
    lines = [style.replace("K", f"key{number}") for number, style in enumerate(styles)]
    if first:
        lines.insert(draw(st.integers(0, len(lines))), first)
    header = "\n".join(["---", *lines, draw(st.sampled_from(["---", "...", "--- "])), ""]) if lines else ""
    text = header + draw(st.sampled_from(BODIES))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


TEXTS = st.text(max_size=12) | st.sampled_from(["no", "a: b", "#1", "1.10", "[[kiln]]", "---", " a\nb ", "2031-03-04"])
SCALARS = TEXTS | st.integers() | st.booleans() | st.none() | st.floats(allow_nan=False, allow_infinity=False)
VALUES = SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(st.sampled_from("xyz"), SCALARS, max_size=2)


def parsed(text):
    return Note("note.md", text.encode())


@pytest.mark.slow
@settings(max_examples=300)
@given(notes(), st.sampled_from(["new", "outer.new"]), VALUES)
def test_set_then_unset_restores_the_bytes(text, key, value):
    edited = set_field(text, key, value)
    added = {"new": value} if key == "new" else {"outer": {"new": value}}
    assert parsed(edited).header.fields == parsed(text).header.fields | added
    assert parsed(edited).body == parsed(text).body
    assert edited.count("\n") == edited.count("\r\n") or "\r\n" not in text
    assert unset_field(edited, key) == text


@settings(max_examples=150)
@given(
    st.sampled_from(["k: old", "k:   old  # why", "k: 'old'", 'k: "old"']).flatmap(notes),
    st.sampled_from(["new", "two words", "é"]),
)
def test_setting_a_value_changes_only_that_value(text, value):
    edited = set_field(text, "k", value)
    at = text.index("old", text.index("\nk:"))
    assert edited == text[:at] + value + text[at + 3 :]
    assert set_field(edited, "k", "old") == text


@settings(max_examples=150)
@given(notes(), st.sampled_from(["§", "- §\n- §", "$5 \\1 §"]))
def test_append_only_inserts_and_replace_has_an_inverse(text, addition):
    appended = append(text, addition)
    assert "".join(appended.split()) == "".join((text + addition).split())
    assert appended.startswith(text.rstrip())
    marked = text + "(tbd)"
    assert replace_once(replace_once(marked, "(tbd)", addition), addition, "(tbd)") == marked


@pytest.mark.slow
def test_an_edit_and_its_inverse_restore_the_file_and_its_mode_and_link(memory_of, folder):
    memory = memory_of({"note.md": ""}, "plain")
    (folder / "note.md").chmod(0o664)
    (folder / "alias.md").symlink_to("note.md")

    @settings(max_examples=15)
    @given(notes(), VALUES)
    def check(text, value):
        lay_out(folder, {"note.md": text})
        memory.edit("alias", set={"new": value})
        assert memory.show("note").frontmatter["new"] == value
        memory.edit("alias", unset="new")
        assert tree(folder) == {"note.md": text.encode(), "alias.md": "note.md"}
        assert (folder / "note.md").stat().st_mode & 0o777 == 0o664

    check()


@pytest.mark.parametrize("name", ["kepano", "memorb-sample", "okf-0.1-samples", "okf-0.2-samples", "okf-crlf"])
def test_set_then_unset_restores_every_note_of_a_real_vault(vault, name):
    """Each note goes through the splicer, and a few through the whole write path, which is slower."""
    root = vault(name)
    before = tree(root)
    files = sorted(path for path, data in before.items() if path.endswith(".md") and isinstance(data, bytes))
    for path in files:
        text = before[path].decode()
        edited = set_field(text, "probe", "a: b")
        assert parsed(edited).header.fields == parsed(text).header.fields | {"probe": "a: b"}, path
        assert unset_field(edited, "probe") == text, path
    with memfold.open(root, layout="plain") as memory:
        listed = memory.list(archived=True).notes
        for note in listed[:: len(listed) // 4 + 1]:
            assert memory.edit(note.id, set={"probe": 1}).changed == [note.path]
            memory.edit(note.id, unset="probe")
    assert listed
    assert tree(root) == before


NAMES = st.sampled_from(["kiln", "glaze", "clay"])
WORDS = st.sampled_from(["amber", "birch", "cobalt", "備份", "[[kiln]]", "[it](glaze.md)"])
WRITES = {
    "remember": lambda memory, name, word: memory.remember(f"Of {word}.", name=name, overwrite=True),
    "supersede": lambda memory, name, word: memory.remember(f"Now {word}.", supersedes=name, type="reference"),
    "describe": lambda memory, name, word: memory.edit(name, set={"description": word, "tags": ["t"]}),
    "append": lambda memory, name, word: memory.edit(name, append=word),
    "move": lambda memory, name, word: memory.move(
        name, "shed/" if word.isalpha() and has_folders(memory) else "wheel"
    ),
    "forget": lambda memory, name, word: memory.forget(name),
}


def has_folders(memory):
    return memory.where().layout != "agent-vault"


def save(memory, name, word):
    lay_out(Path(memory.where().path), {f"{name}.md": f"---\ntitle: {name} by hand\n---\n{word:6}\n"})


OTHERS = {
    "undo": lambda memory, name, word: memory.undo(),
    "fix": lambda memory, name, word: memory.lint(fix=True),
    "purge": lambda memory, name, word: memory.forget(name, purge=True),
    "save": save,
    "delete": lambda memory, name, word: Path(memory.show(name).path).unlink(),
    "rename": lambda memory, name, word: (file := Path(memory.show(name).path)).replace(file.with_stem("wheel")),
    "relabel": lambda memory, name, word: [
        index.write_text(index.read_text().replace("[", "[Old ", 1))
        for index in Path(memory.where().path).glob("*.md")
        if index.stem in ("MEMORY", "index")
    ],
}

# Each try makes a store, so shrinking a failure would take minutes. The sequences are short as they are.
UNSHRUNK = (Phase.generate,)


def steps(kinds, most):
    return st.lists(st.tuples(st.sampled_from(list(kinds)), NAMES, WORDS), min_size=3, max_size=most)


def stocked(tmp_path, layout):
    memory = memfold.open(new_store(Path(tempfile.mkdtemp(dir=tmp_path)), layout))
    memory.remember("Of amber.", name="kiln")
    memory.remember("Of birch, for the [[kiln]].", name="glaze")
    return memory


def take(memory, sequence):
    for kind, name, word in sequence:
        try:
            (WRITES | OTHERS)[kind](memory, name, word)
        except memfold.MemfoldError as refusal:
            expected = ("not-found", "moved", "exists", "ambiguous", "superseded", "changed-since", "nothing-to-undo")
            if refusal.code not in expected:
                raise


def answers(memory):
    """Scores are left out: deleted notes count in the index's statistics until it is rebuilt."""
    hits = {
        word: sorted((hit.id, hit.title, hit.snippet, hit.line) for hit in memory.recall(word).hits)
        for word in ("amber", "birch", "cobalt", "備份", "kiln", "old hand")
    }
    notes = memory.list(archived=True).notes
    return notes, memory.list().notes, memory.list(tag="t").notes, hits, [memory.links(note.id) for note in notes]


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=6, phases=UNSHRUNK)
@given(sequence=steps(WRITES | OTHERS, 9))
def test_any_writes_and_outside_edits_leave_the_answers_of_a_rebuild(tmp_path, layout, sequence):
    with stocked(tmp_path, layout) as memory:
        take(memory, sequence)
        refreshed = answers(memory)
        memory.reindex()
        assert answers(memory) == refreshed


def undo_one_of(memory, numbers):
    """The first that is not held up by a later write. The newest never is."""
    for number in numbers:
        try:
            return memory.undo(number).change
        except memfold.MemfoldError as refusal:
            if refusal.code not in ("changed-since", "exists") or number == max(numbers):
                raise
    raise AssertionError(numbers)


def loosely(entries):
    """Undoing out of order can leave the index's lines in another order or with a gap."""
    return {
        name: sorted(filter(None, data.splitlines())) if name in ("index.md", "MEMORY.md") else data
        for name, data in entries.items()
    }


@pytest.mark.parametrize("in_order", [True, False], ids=["newest-first", "any-order"])
@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=4, phases=UNSHRUNK)
@given(sequence=steps(WRITES, 6), data=st.data())
def test_undoing_everything_restores_the_folder(tmp_path, layout, in_order, sequence, data):
    with stocked(tmp_path, layout) as memory:
        root, earlier = Path(memory.where().path), memory.history().total
        before = tree(root)
        take(memory, sequence)
        numbers = [change.change for change in memory.history().changes[:-earlier]]
        numbers = numbers if in_order else list(data.draw(st.permutations(numbers)))
        while numbers:
            numbers.remove(undo_one_of(memory, numbers))
    assert tree(root) == before if in_order else loosely(tree(root)) == loosely(before)
