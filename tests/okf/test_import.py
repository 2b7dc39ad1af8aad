"""`import-okf`: anyone's bundle, into any layout."""

import stat
import struct
import tempfile
import unicodedata
import zipfile
from pathlib import Path

import pytest
from support import contents, ids, lay_out, refused, said

import memfold
from memfold.catalog.source import ReadingRules
from memfold.layout.base import Layout
from memfold.layout.planner import IndexRules, Planner
from memfold.store.discovery import layouts

LAYOUTS = ("okf", "plain", "claude", "agent-vault", "tiered", "memorb")
KILN = (
    "---\r\ntype: Equipment\r\ntitle: 'Kiln'  # the big one\r\nx-potter-cones: [6, 10]\r\nresource: /data/curve.csv\r\n"
    "---\r\n\r\nThe kiln fires [celadon](/glazes/celadon.md#firing-notes). ![curve](../data/curve.csv)\r\n"
)
BUNDLE = {
    "index.md": '---\nokf_version: "0.2"\nx-memfold-visibility: public\n---\n\n# Pottery\n\nKept by the studio.\n\n'
    "* [Kiln](tools/kiln.md) - the big one\n",
    "log.md": "# Log\n\n## 2025-03-02\n\n* **Create**: [Kiln](/tools/kiln.md) arrived.\n",
    "tools/kiln.md": KILN,
    "glazes/celadon.md": "---\ntype: Glaze\ntitle: Celadon\n---\n\nPale green, in [the kiln](../tools/kiln.md).\n\n"
    "## Firing notes\n\nCool it slowly.\n",
    "glazes/old.md": "---\ntype: Glaze\nstatus: deprecated\nsuperseded_by: /glazes/celadon.md\n---\n\nLead white.\n",
    "data/curve.csv": b"\xff0,20\n",
}


def concept(text, type="note"):
    return f"---\ntype: {type}\n---\n\n{text}\n"


def zipped(file, files):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file


def errors(memory):
    return [found.message for found in memory.lint().diagnostics if found.level == "error"]


@pytest.fixture
def bundle(tmp_path):
    return lay_out(tmp_path / "bundle", BUNDLE)


@pytest.fixture
def new(folder):
    opened = []

    def make(layout="okf", files=()):
        memfold.init(folder, layout=layout)
        opened.append(memfold.open(lay_out(folder, dict(files))))
        return opened[-1]

    yield make
    for memory in opened:
        memory.close()


@pytest.mark.parametrize("into", [None, "from studio"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_bundle_arrives_whole_once_and_can_be_undone(new, folder, bundle, layout, into, stop_clock):
    move_clock = stop_clock("2026-03-01T10:00:00")
    memory = new(layout)
    memory.remember("The wheel wobbles.", title="Wheel")
    before = contents(folder)
    assert "Pale green" in memory.import_okf(bundle, into=into, dry_run=True).diff
    assert contents(folder) == before

    first = memory.import_okf(bundle, into=into)
    assert (first.action, first.diagnostics) == ("imported", [])
    assert errors(memory) == []
    assert memory.lint(code="broken-link").diagnostics == []
    kiln, celadon = memory.show("Kiln"), memory.show("Celadon")
    assert kiln.frontmatter["x-potter-cones"] == [6, 10]
    assert "Equipment" in (kiln.type, kiln.frontmatter.get("original_type"))
    assert celadon.id in ids(memory.links(kiln.id).outgoing)
    assert kiln.id in ids(memory.links(celadon.id).outgoing)
    assert len(memory.links(celadon.id).incoming) >= 2
    [curve] = folder.rglob("curve.csv")
    assert curve.read_bytes() == BUNDLE["data/curve.csv"]
    assert ids(memory.recall("lead white").hits) == []
    assert memfold.open(folder).where().layout == layout

    move_clock("2026-03-04T11:11:00")
    again = memory.import_okf(bundle, into=into)
    assert (again.action, again.changed, again.note_count, again.unchanged_count) == (
        "unchanged",
        [],
        0,
        first.note_count,
    )
    memory.undo()
    assert contents(folder) == before


@pytest.mark.parametrize("layout", ["okf", "plain"])
def test_paths_and_bytes_are_kept_where_the_layout_allows(new, folder, bundle, layout):
    new(layout).import_okf(bundle)
    for path in ("tools/kiln.md", "glazes/celadon.md", "glazes/old.md"):
        assert (folder / path).read_bytes() == BUNDLE[path].encode()
    assert (folder / "index.md").exists() == (layout == "okf")


def test_into_keeps_links_from_the_root_and_path_fields_working(new, folder, bundle):
    new().import_okf(bundle, into="studio/")
    moved = KILN.replace("(/glazes", "(/studio/glazes").replace(": /data", ": /studio/data")
    assert (folder / "studio/tools/kiln.md").read_bytes() == moved.encode()
    assert "superseded_by: /studio/glazes/celadon.md" in (folder / "studio/glazes/old.md").read_text()
    assert (folder / "studio/index.md").read_text().startswith("# Pottery")
    assert "(studio/index.md)" in (folder / "index.md").read_text()


def test_a_one_fact_layout_gets_its_fields_links_and_index_lines(new, folder, bundle):
    result = new("claude").import_okf(bundle)
    kiln = (folder / "kiln.md").read_bytes().decode()
    assert "original_type: Equipment\r\n" in kiln
    assert "name: kiln\r\n" in kiln
    assert "[[celadon#Firing notes]]" in kiln
    assert 'superseded_by: "[[celadon]]"' in (folder / "old.md").read_text()
    index = (folder / "MEMORY.md").read_text()
    assert "- [Kiln](kiln.md) — the big one\n" in index
    assert "old.md" not in index
    assert "Kept by the studio." in (folder / "index-note.md").read_text()
    assert "log.md: this layout does not keep a log" in said(result)


@pytest.mark.slow
def test_the_index_stays_within_its_cap_and_namesakes_stay_apart(new, folder, tmp_path):
    files = {f"shelf{number % 2}/pot{number // 2}.md": concept(f"Pot number {number}.") for number in range(210)}
    memory = new("claude")
    result = memory.import_okf(lay_out(tmp_path / "many", files))
    assert result.note_count == len(memory.list().notes) == 210
    assert "and 5 more: it has no line in MEMORY.md" in said(result)
    assert "Pot number 3." in (folder / "shelf1-pot1.md").read_text()
    assert errors(memory) == []


def test_a_blank_index_adopts_the_bundles_but_never_its_public_mark(new, folder, bundle):
    new().import_okf(bundle)
    assert (folder / "index.md").read_text().startswith('---\nokf_version: "0.2"\n---\n\n# Pottery\n\nKept by the')


def test_the_stores_index_and_log_are_merged_with_the_bundles(new, folder, bundle):
    index = '---\nokf_version: "0.1"\n---\n\n# Mine\n\nMy own words.\n\n* [Wheel](wheel.md) - wobbles\n'
    log = "# Mine\n\n## 2025-04-01\n\n* April.\n\n## 2025-03-02\n\n* March.\n\n## 2025-01-01\n\n* January.\n"
    lay_out(bundle, {"log.md": BUNDLE["log.md"] + "\n## 2025-02-01\n\n* February.\n"})
    memory = new("okf", {"index.md": index, "log.md": log, "wheel.md": concept("It wobbles.")})
    memory.import_okf(bundle)
    merged = (folder / "index.md").read_text()
    assert merged.startswith(index.replace("words.\n", "words.\n\nKept by the studio.\n"))
    assert "(tools/index.md)" in merged
    arrived = "* March.\n* **Create**: [Kiln](/tools/kiln.md) arrived.\n\n## 2025-02-01\n\n* February.\n"
    assert (folder / "log.md").read_text().endswith(log.removeprefix("# Mine\n").replace("* March.\n", arrived))
    assert memory.import_okf(bundle).changed == []


@pytest.mark.parametrize("own", ["café.md", "CAFÉ.md", unicodedata.normalize("NFD", "café.md")])
def test_a_clash_is_refused_unless_forced_or_avoided(new, folder, tmp_path, own):
    memory = new("okf", {own: concept("Mine.")})
    bundle = lay_out(tmp_path / "b", {"café.md": concept("Theirs."), "other.md": concept("See [it](/café.md).")})
    with refused(folder, "exists", own):
        memory.import_okf(bundle)
    memory.import_okf(bundle, into="theirs")
    assert "Mine." in (folder / own).read_text()
    memory.import_okf(bundle, force=True)
    assert "Theirs." in (folder / own).read_text()
    assert len(memory.list().notes) == 4
    assert memory.lint(code="broken-link").diagnostics == []


def test_a_forced_note_takes_its_index_line_along(new, folder, tmp_path):
    memory = new()
    memory.import_okf(lay_out(tmp_path / "b", {"port.md": concept("It is 80.")}))
    memory.import_okf(lay_out(tmp_path / "b", {"port.md": concept("It is 443.")}), force=True)
    assert "(port.md) - It is 443.\n" in (folder / "index.md").read_text()


@pytest.mark.parametrize("own", [{"data/curve.csv": "other"}, {"tools": "a file"}, {"data/curve.csv/x.txt": "x"}])
def test_attachments_and_folders_clash_too(new, folder, bundle, own):
    memory = new("okf", own)
    with refused(folder, "exists"):
        memory.import_okf(bundle)


def test_what_does_not_conform_is_mended_and_reported(new, folder, tmp_path):
    files = {
        "bare.md": "# Bare\n\nNo header.\n",
        "untyped.md": "---\ncolour: red # keep\n---\nText.\n",
        "issues/POT-1.md": "---\nissue: POT-1\n---\nA capsule.\n",
        "broken.md": "---\ntype: Glaze\ntitle: POT-2: crazing\nprivate: true\n---\nCracks.\n",
        "unclosed.md": "---\ntype: Glaze\nNever closed.\n",
        "latin.md": b"---\ntype: note\n---\ncaf\xe9\n",
        "issues/index.md": "---\ncolour: red\n---\n# Issues\n\n* [Gone](gone.md)\n* [One](issues/POT-1.md)\n",
        "log.md": "# Log\n\n## 3 March 2025\n\n* Fired.\n\n## Someday\n\n* Sweep.\n",
        "memory.yaml": "memory_root: elsewhere\n",
    }
    memory = new()
    result = memory.import_okf(lay_out(tmp_path / "b", files))
    assert {(Path(found.path).name, found.code, found.fixable) for found in result.diagnostics} == {
        ("bare.md", "missing-header", True),
        ("untyped.md", "missing-type", True),
        ("POT-1.md", "missing-type", True),
        ("broken.md", "bad-header", True),
        ("unclosed.md", "bad-header", True),
        ("latin.md", "not-utf8", False),
        ("index.md", "index-bad-structure", True),
        ("log.md", "log-bad-heading", True),
    }
    assert all(found.advice and found.advice in found.message for found in result.diagnostics)
    assert errors(memory) == []
    assert (folder / "untyped.md").read_text() == "---\ncolour: red # keep\ntype: note\n---\nText.\n"
    assert memory.show("POT-1").type == "issue-capsule"
    broken = memory.show("broken")
    assert (broken.title, broken.frontmatter["visibility"]) == ("POT-2: crazing", "private")
    assert "title: POT-2: crazing\n" in broken.body
    assert "Never closed." in memory.show("unclosed").body
    assert all(words in (folder / "log.md").read_text() for words in ("## 2025-03-03", "Fired.", "Someday", "Sweep."))
    assert "* [One](POT-1.md)" in (folder / "issues/index.md").read_text()
    assert "memory.yaml" in said(result)
    assert not (folder / "memory.yaml").exists()
    assert memory.import_okf(tmp_path / "b").changed == []


def test_archives_as_macos_and_windows_make_them(new, folder, tmp_path):
    files = {
        "My bundle/": "",
        "My bundle\\deep\\a.md": concept("Backslashes."),
        "My bundle/cafeXX.md": concept("Unflagged."),
        "My bundle/._a.md": "fork",
        "My bundle/.memfold.toml": 'layout = "claude"',
        "My bundle/.git/config": "",
        "__MACOSX/My bundle/._a.md": "fork",
    }
    file = zipped(tmp_path / "b.zip", files)
    file.write_bytes(file.read_bytes().replace(b"cafeXX", "cafe\u0301".encode()))
    result = new().import_okf(file)
    assert set(contents(folder)) == {"deep/a.md", "café.md", "deep/index.md", "index.md", "log.md"}
    assert ".git, .memfold.toml" in said(result)


def patched(file, offset, form, value):
    """Change one field of every entry in the zip's central directory."""
    first, *records = file.read_bytes().split(b"PK\x01\x02")
    records = [bytearray(b"PK\x01\x02" + record) for record in records]
    for record in records:
        struct.pack_into(form, record, offset, value)
    file.write_bytes(first + b"".join(records))


@pytest.mark.parametrize("name", ["../out.md", "a/../../out.md", "..\\out.md", "/out.md", "C:\\out.md", "a\nb.md"])
def test_an_entry_that_leaves_the_root_is_refused(new, folder, tmp_path, name):
    memory = new()
    with refused(folder, "unsafe-bundle"):
        memory.import_okf(zipped(tmp_path / "b.zip", {"a.md": concept("Fine."), name: concept("Out.")}))


@pytest.mark.parametrize(
    ("offset", "form", "value", "code"),
    [
        (8, "<H", 1, "bad-archive"),  # encrypted
        (10, "<H", zipfile.ZIP_BZIP2, "bad-archive"),
        (16, "<I", 7, "bad-archive"),  # a wrong checksum
        (24, "<I", 3 * 1024**3, "over-limit"),
        (24, "<I", 10, "bad-archive"),  # larger than it says
        (38, "<I", (stat.S_IFLNK | 0o777) << 16, "unsafe-bundle"),
    ],
)
def test_a_bad_archive_is_refused(new, folder, tmp_path, offset, form, value, code):
    memory, file = new(), zipped(tmp_path / "b.zip", {"a.bin": "0" * 100_000, "b.md": concept("Fine.")})
    patched(file, offset, form, value)
    with refused(folder, code):
        memory.import_okf(file)
    assert not list(Path(tempfile.gettempdir()).glob("memfold-import-*"))


def test_what_is_no_bundle_is_refused(new, folder, bundle, tmp_path):
    memory = new()
    with refused(folder, "outside-store"):
        memory.import_okf(bundle, into="../up")
    (bundle / "link.md").symlink_to(bundle / "index.md")
    cases = {bundle: "unsafe-bundle", bundle / "log.md": "bad-archive", bundle / "data": "not-a-bundle"}
    for path, code in (cases | {tmp_path / "none": "not-found", "": "not-found"}).items():
        with refused(folder, code):
            memory.import_okf(path)


@pytest.mark.parametrize("path", ["memorbs/a.md", "memory/2025-01-01.md", "agent/facts/a.md"])
def test_an_import_never_changes_the_stores_layout(new, folder, tmp_path, path):
    new().import_okf(lay_out(tmp_path / "b", {path: concept("A.")}))
    assert memfold.open(folder).where().layout == "okf"


@pytest.mark.parametrize(
    "name", ["kepano", "memorb-sample", "okf-crlf", "okf-0.1-samples/ga4", "okf-0.2-samples/acme_retail"]
)
def test_export_import_export_gives_the_same_concepts(vault, new, tmp_path, name):
    top, _, inner = name.partition("/")
    with memfold.open(vault(top) / inner) as source:
        source.export_okf(visibility="private", output=tmp_path / "one")
    memory = new()
    assert memory.import_okf(tmp_path / "one").diagnostics == []
    memory.export_okf(visibility="private", output=tmp_path / "two")
    one, two = (
        {
            path: data
            for path, data in contents(tmp_path / each).items()
            if Path(path).name not in ("index.md", "log.md")
        }
        for each in ("one", "two")
    )
    assert one
    assert one == two


def test_the_command(cli, new, folder, tmp_path):
    new()
    result = cli.json("import-okf", zipped(tmp_path / "b.zip", BUNDLE), "--store", folder)
    assert (result["note_count"], result["diagnostics"]) == (3, [])
    assert str(folder / "tools/kiln.md") in result["changed"]


class CardsPlanner(Planner):
    one_fact = True
    required_fields = ("title",)
    index_rules = IndexRules(blank="# Cards\n", required=True)

    def folder_for(self, fact):
        return "cards"


class Cards(Layout):
    reading = ReadingRules(index_name="CARDS.md")

    def recognise(self, folder):
        return folder if (folder / "CARDS.md").is_file() else None

    def planner(self):
        return CardsPlanner


def test_a_layout_that_knows_nothing_of_imports_takes_one(new, folder, bundle, monkeypatch):
    monkeypatch.setitem(layouts(), "cards", Cards("cards"))
    memory = new("cards")
    memory.import_okf(bundle)
    assert memory.lint().diagnostics == []
    assert "- [Kiln](cards/kiln.md)" in (folder / "CARDS.md").read_text()
    assert "(/cards/celadon.md#firing-notes)" in (folder / "cards/kiln.md").read_text()
    assert memory.import_okf(bundle).changed == []


def test_a_zip_with_two_wrappers_a_folder_icon_and_names_in_a_code_page(new, folder, tmp_path):
    files = {"b/b/index.md": "# Index\n", "b/b/Icon\r": "", "b/b/cafX.md": concept("Open.")}
    file = zipped(tmp_path / "b.zip", files)
    file.write_bytes(file.read_bytes().replace(b"cafX", "café".encode("cp437")))
    assert "may be garbled: b/b/café.md" in said(new().import_okf(file))
    assert set(contents(folder)) == {"café.md", "index.md", "log.md"}


def test_the_type_note_is_no_loss_where_a_layout_lacks_it(new, tmp_path):
    assert new("claude").import_okf(lay_out(tmp_path / "b", {"a.md": concept("Open.")})).warnings == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_index_line_and_a_structured_value_are_kept_or_reported(new, folder, tmp_path, layout):
    memory = new(layout)
    memory.remember("Slip dries overnight.", title="Slip")
    files = {"index.md": "* [A](a.md) - ask Kim first\n", "a.md": concept("Open.", "note\ndescription: {fr: Ouvert}")}
    warnings = said(memory.import_okf(lay_out(tmp_path / "b", files)))
    stored = b"".join(contents(folder).values())
    assert b"Ouvert" in stored
    assert (b"ask Kim first" in stored) != ("the text of its index line is lost" in warnings)
