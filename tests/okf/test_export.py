"""`export-okf --visibility private`: any store as a bundle that other readers accept."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
import yaml
from support import contents, lay_out, refused, said

import memfold

PNG = b"\x89PNG\r\n\x1a\n\x00\x01"
EVERY_LAYOUT = ("claude", "agent-vault", "okf", "plain", "memorb", "tiered")


def exported(memory, name="out"):
    memory.export_okf(visibility="private", output=name)
    return {path: data.decode(errors="replace") for path, data in contents(Path(name)).items()}


def header_of(text):
    """As a reader with a stock YAML parser sees it."""
    assert text.startswith("---\n")
    return yaml.safe_load(text.split("---\n")[1])


def errors_of(bundle):
    with memfold.open(bundle) as memory:
        return [each.message for each in memory.lint(okf=True).diagnostics if each.level == "error"]


@pytest.mark.parametrize("layout", EVERY_LAYOUT)
def test_every_layout_exports_a_bundle_that_conforms_and_answers(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        memory.remember("Staging runs on port 8443.", title="Staging port")
        before = contents(folder)
        files = exported(memory)
    assert contents(folder) == before
    assert header_of(files["index.md"]) == {"okf_version": "0.1"}
    assert "log.md" in files
    assert errors_of("out") == []
    with memfold.open("out") as bundle:
        assert bundle.where().layout == "okf"
        assert "8443" in bundle.recall("staging port").hits[0].snippet


@pytest.mark.parametrize("name", ["kepano", "memorb-sample", "okf-crlf", "okf-0.2-samples/acme_retail"])
def test_a_real_vault_exports_with_no_errors(vault, name):
    archive, _, inner = name.partition("/")
    with memfold.open(vault(archive) / inner) as memory:
        result = memory.export_okf(visibility="private", output="out")
        assert result.note_count >= memory.list(archived=True).total
    assert errors_of("out") == []


class TestHeaders:
    def test_missing_fields_are_derived(self, memory_of):
        files = exported(memory_of({"2031-03-04 firing.md": "# First firing\n\nIt cracked. Try #glaze again.\n"}))
        assert files["2031-03-04 firing.md"] == (
            "---\ntype: note\ntitle: First firing\ndescription: It cracked.\ntimestamp: 2031-03-04T00:00:00Z\n"
            "tags: [glaze]\n---\n\n# First firing\n\nIt cracked. Try #glaze again.\n"
        )

    def test_unknown_keys_keep_their_values(self, memory_of):
        header = "zip: 01204\ncountry: no\nat: 11:45\nrating: 1.10\nowner: {team: ops, rota: [a, b]}\n"
        memory = memory_of({"a.md": f"---\n{header}---\nText.\n"})
        exported(memory)
        with memfold.open("out") as bundle:
            assert memory.show("a").frontmatter.items() <= bundle.show("a").frontmatter.items()

    def test_a_concept_that_lacks_nothing_keeps_its_bytes(self, memory_of):
        text = "---\n# a remark\ntype: Table\ntitle:  'Tides'\ndescription: >\n  Two a day.\n---\nSee [b](b.md).\n"
        assert exported(memory_of({"a.md": text, "b.md": "B.\n"}))["a.md"] == text

    @pytest.mark.parametrize(
        ("written", "type"),
        [("type:\n", "note"), ('type: ["[[Books]]", Essays]\n', "Books"), ("metadata:\n  type: user\n", "user")],
    )
    def test_the_type_becomes_one_text(self, memory_of, written, type):
        assert header_of(exported(memory_of({"a.md": f"---\n{written}---\nText.\n"}))["a.md"])["type"] == type

    def test_a_header_that_is_not_yaml_is_mended_and_named(self, memory_of):
        result = memory_of({"a.md": "---\ntitle: Plan: two\n---\nText.\n"}).export_okf(
            visibility="private", output="out"
        )
        assert header_of(Path("out/a.md").read_text())["title"] == "Plan: two"
        assert "a.md" in said(result)

    def test_a_file_as_windows_saves_it_gives_the_same_concept(self, memory_of):
        text = "---\ntitle: A\ntags: x, y\n---\nSee [[b]].\n"
        files = exported(memory_of({"a.md": text, "c.md": "\ufeff" + text.replace("\n", "\r\n"), "b.md": "B.\n"}))
        assert files["a.md"] == files["c.md"]
        assert header_of(files["a.md"])["tags"] == ["x", "y"]

    def test_a_source_becomes_a_citation(self, memory_of):
        files = exported(memory_of({"a.md": "---\nsource: https://example.org/tides\n---\nTwo a day.\n"}))
        assert files["a.md"].endswith("\n\n# Citations\n\n[1] [https://example.org/tides](https://example.org/tides)\n")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[[Tide table]]", "[Tide table](sea/Tide%20table.md)"),
        ("[[tide table|the *tides*]]", r"[the \*tides\*](sea/Tide%20table.md)"),
        ("[[Tide table#May & June]]", "[Tide table > May & June](sea/Tide%20table.md#may--june)"),
        ("[[Tide table#^a1]]", "[Tide table](sea/Tide%20table.md#^a1)"),
        ("![[Tide table]]", "[Tide table](sea/Tide%20table.md)"),
        ("![[chart.png|300]]", "![chart.png](sea/chart.png)"),
        ("[[#Further on]]", "[Further on](#further-on)"),
        ("[[Not yet]]", "[Not yet](Not%20yet.md)"),
        (r"| [[Tide table\|tides]] |", "| [tides](sea/Tide%20table.md) |"),
        ("[t](Tide%20table.md)", "[t](sea/Tide%20table.md)"),
        ("[t](<sea/Tide table.md>)", "[t](<sea/Tide table.md>)"),
        ("`[[Tide table]]` [web](https://example.org)", "`[[Tide table]]` [web](https://example.org)"),
    ],
)
def test_links_become_standard_and_exact(memory_of, written, expected):
    files = exported(memory_of({"a.md": f"{written}\n", "sea/Tide table.md": "High.\n", "sea/chart.png": PNG}))
    assert files["a.md"].endswith(f"\n{expected}\n")


def test_links_in_a_header_follow(memory_of):
    files = exported(memory_of({"a.md": '---\nup: "[[b]]"\nsee: [[b]]\nsuperseded_by: "[[b]]"\n---\n', "b.md": "B.\n"}))
    assert {"up": "[b](b.md)", "see": "[b](b.md)", "superseded_by": "b.md"}.items() <= header_of(files["a.md"]).items()


def test_a_note_with_a_reserved_name_gets_another(memory_of):
    files = exported(
        memory_of({"trip/index.md": "Our trip.\n", "trip/LOG.md": "Day one.\n", "a.md": "[[trip/index]]\n"})
    )
    assert "Our trip." in files["trip/index-note.md"]
    assert "Day one." in files["trip/LOG-note.md"]
    assert "(trip/index-note.md)" in files["a.md"]


def test_indexes_stand_at_every_level_and_the_log_is_grouped_by_day(memory_of):
    dated = "---\ntype: {}\ndate: {}\n---\n{}\n".format
    files = exported(
        memory_of({"a/b/x.md": dated("tool", "2031-03-04", "An [x]."), "y.md": dated("idea", "5 March 2031", "A y.")})
    )
    assert files["index.md"].endswith("\n# Folders\n\n* [a](a/index.md)\n\n# Idea\n\n* [y](y.md) - A y.\n")
    assert files["a/index.md"] == "# Folders\n\n* [b](b/index.md)\n"
    assert files["a/b/index.md"] == "# Tool\n\n* [x](x.md) - An [x].\n"
    assert files["log.md"] == (
        "# Log\n\n## 2031-03-05\n\n* **Update**: [y](y.md)\n\n## 2031-03-04\n\n* **Update**: [x](a/b/x.md)\n"
    )


def test_what_people_wrote_in_an_index_is_kept(memory_of):
    memory = memory_of({"MEMORY.md": "Ask before pushing.\n\n- [Port](port.md) — staging\n", "port.md": "8443\n"})
    assert exported(memory)["index.md"].endswith("\nAsk before pushing.\n\n- [Port](port.md) — staging\n")


def test_a_shared_folder_beside_the_workspace_comes_inside_the_bundle(folder):
    lay_out(folder.parent, {"_shared/knowledge/dns.md": "Use the relay.\n"})
    lay_out(folder, {"MEMORY.md": "- See [[dns]].\n", "memory/2031-03-04.md": "- Fired.\n"})
    with memfold.open(folder) as memory:
        files = exported(memory)
    assert "[dns](_shared/knowledge/dns.md)" in files["MEMORY.md"]
    assert header_of(files["memory/2031-03-04.md"])["type"] == "daily"
    assert "Use the relay." in files["_shared/knowledge/dns.md"]


def test_a_copy_of_the_store_gives_the_same_archive(memory_of, folder):
    memory_of({"a.md": "![[p.png]]\n", "sub/b.md": "B.\n", "p.png": PNG}).export_okf(
        visibility="private", output="1.zip"
    )
    for file in shutil.copytree(folder, folder.parent / "copy").rglob("*"):
        os.utime(file, (1e9, 1e9))
    with memfold.open(folder.parent / "copy") as copy:
        copy.export_okf(visibility="private", output="2.zip")
    assert Path("1.zip").read_bytes() == Path("2.zip").read_bytes()
    with zipfile.ZipFile("1.zip") as archive:
        assert archive.read("p.png") == PNG


class TestTheTarget:
    def test_an_empty_folder_will_do(self, memory_of):
        Path("out").mkdir()
        assert "a.md" in exported(memory_of({"a.md": "A.\n"}))

    @pytest.mark.parametrize("output", ["full", "full/keep.zip"])
    def test_nothing_is_overwritten(self, memory_of, output):
        lay_out(Path.cwd(), {"full/keep.zip": "mine"})
        with refused(Path.cwd(), "exists"):
            memory_of({"a.md": "A.\n"}).export_okf(visibility="private", output=output)

    def test_it_cannot_be_in_the_store(self, memory_of, folder):
        memory = memory_of({"a.md": "A.\n"})
        with refused(folder, "bad-output"):
            memory.export_okf(visibility="private", output=folder / "out")

    def test_a_dry_run_lists_and_writes_nothing(self, memory_of):
        result = memory_of({"a.md": "A.\n"}).export_okf(visibility="private", dry_run=True)
        assert (result.files, os.listdir()) == (["a.md", "index.md", "log.md"], [])

    @pytest.mark.slow
    def test_the_command_asks_who_the_bundle_is_for(self, cli, folder):
        lay_out(folder, {"a.md": "A.\n"})
        assert cli("export-okf", "--store", folder).status == 2
        assert "exported 1 private note" in cli("export-okf", "--store", folder, "--visibility", "private").out
        assert os.listdir() == ["okf-export-private"]


def test_a_memorb_page_has_the_type_of_its_shelf(memory_of):
    pages = {"People/Kim.md": "person", "Orgs/Guild.md": "org", "Projects/Kiln.md": "project"}
    pages["People/2031-03-04-lunch.md"] = "note"
    files = exported(memory_of({f"memorbs/Long-Term/{path}": "Some words.\n" for path in pages}))
    assert {path: header_of(files[f"memorbs/Long-Term/{path}"])["type"] for path in pages} == pages


def test_a_mapping_that_gives_way_to_text_is_kept_beside_it(memory_of):
    header = header_of(exported(memory_of({"a.md": "---\ndescription: {fr: Ouvert}\n---\nOpen.\n"}))["a.md"])
    assert (header["description"], header["original_description"]) == ("Open.", {"fr": "Ouvert"})


def test_links_between_concepts_are_relative(memory_of):
    body = "[b](/areas/b.md#top) [[b]] [all](/areas/) [later](/areas/c.md) [site](/api/v1) [r][x]\n\n[x]: /areas/b.md\n"
    memory = memory_of({"issues/a.md": f"---\ntype: note\n---\n{body}", "areas/b.md": "B.\n"})
    memory.export_okf(visibility="private", output="out")
    assert (
        Path("out/issues/a.md")
        .read_text()
        .endswith(body.replace("/areas", "../areas").replace("[[b]]", "[b](../areas/b.md)"))
    )
