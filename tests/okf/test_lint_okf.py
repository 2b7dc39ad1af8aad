"""`lint --okf`: each finding from a bundle that shows it, and the repairs."""

from pathlib import Path

import pytest
from support import contents, lay_out, refused

import memfold

FIELDS = "title: Kiln\ndescription: How it fires.\ntags: [pottery]\ntimestamp: 2031-03-04T09:00:00Z\n"
TYPES = ["issue-capsule", "topic-doc", "run-summary", "code-context", "reference"]
TYPES += [f"{kind}-memory-node" for kind in ("milestone", "project", "area", "repository")]


def concept(extra="", body="Cone six.\n", type="Guide"):
    return f"---\ntype: {type}\n{FIELDS}{extra}---\n\n{body}"


def index(version="0.1", extra=""):
    return f'---\nokf_version: "{version}"\n{extra}---\n\n# Guides\n\n* [Kiln](kiln.md) - How it fires.\n'


def found(memory, **options):
    result = memory.lint(okf=True, **options)
    return [
        (each.level, each.code, Path(each.path).relative_to(result.store).as_posix()) for each in result.diagnostics
    ]


@pytest.fixture
def bundle(memory_of):
    return lambda files, version="0.1": memory_of({"index.md": index(version), "kiln.md": concept(), **files})


@pytest.mark.parametrize("type", TYPES)
def test_a_concept_of_each_type_conforms(bundle, type):
    assert found(bundle({"kiln.md": concept(type=type)})) == []


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"])
@pytest.mark.parametrize(
    ("code", "path", "text", "before", "later"),
    [
        ("missing-header", "a.md", "Just text.\n", "error", "warning"),
        ("missing-type", "a.md", f"---\n{FIELDS}---\n", "error", "warning"),
        ("missing-type", "a.md", concept(type='""'), "error", "warning"),
        ("bad-header", "a.md", "---\ntype: Guide\ntitle: a: b\n---\n", "error", "error"),
        ("bad-header", "a.md", "---\ntype: Guide\n", "error", "error"),
        ("bad-header", "a.md", "---\n- type\n---\n", "error", "error"),
        ("index-bad-structure", "shed/index.md", "---\ntitle: Shed\n---\n# Shed\n", "error", "error"),
        ("log-bad-heading", "log.md", "# Log\n\n## Spring\n\n* Fired.\n", "error", "error"),
        ("log-flat", "log.md", "# Log\n\n* Fired.\n", "error", "error"),
        ("log-undated-entry", "log.md", "* Fired.\n\n## 2031-03-04\n", "warning", "warning"),
        ("log-out-of-order", "log.md", "## 2031-03-04\n\n## 2031-03-05\n", "warning", "warning"),
        ("log-has-header", "log.md", "---\ntitle: Log\n---\n# Log\n", "warning", "error"),
        ("duplicate-key", "a.md", concept("title: Oven\n"), "warning", "error"),
        (
            "missing-recommended",
            "a.md",
            concept().replace("timestamp: 2031-03-04T09:00:00Z\n", ""),
            "warning",
            "warning",
        ),
        ("broken-link", "a.md", concept(body="[gone](/gone.md)\n"), "warning", "warning"),
        ("broken-link", "a.md", concept(body="[case](Kiln.md)\n"), "warning", "warning"),
        ("wiki-only-link", "a.md", concept(body="[[kiln]]\n"), "warning", "warning"),
        ("malformed-field", "a.md", concept("verified: yesterday\n"), None, "warning"),
        ("malformed-field", "a.md", concept("sources: [{title: Manual}]\n"), None, "warning"),
        ("stale", "a.md", concept("stale_after: 2001-01-01\n"), None, "info"),
        ("extension-field", "a.md", concept("x-acme-cone: 6\n"), "info", "info"),
    ],
)
@pytest.mark.parametrize("version", ["0.1", "0.3"])
def test_one_fault_gives_one_finding_at_its_versions_level(bundle, saved, version, code, path, text, before, later):
    level = before if version == "0.1" else later
    findings = [each for each in found(bundle({path: saved(text)}, version)) if each[1] != "unknown-version"]
    assert findings == [(level, code, path)] * bool(level)


def test_an_undeclared_version_is_read_as_the_second(bundle):
    memory = bundle({"index.md": "# Guides\n", "a.md": "Text.\n", "b.md": concept("stale_after: 2001-01-01\n")})
    assert found(memory) == [("error", "missing-header", "a.md")]


@pytest.mark.parametrize(("version", "is_known"), [("0.1", True), ("0.2", True), ("0.10", False), ("next", False)])
def test_an_unknown_version_is_a_warning(bundle, version, is_known):
    assert found(bundle({}, version)) == [("warning", "unknown-version", "index.md")] * (not is_known)


def test_an_extension_is_told_of_once_and_later_needs_its_prefix(bundle):
    memory = bundle({"a.md": concept("cone: 6\n"), "b.md": concept("cone: 9\n")}, "0.3")
    assert found(memory)[1:] == [("info", "extension-field", "a.md"), ("info", "unprefixed-field", "a.md")]


def test_a_missing_title_and_description_are_synthesized(bundle):
    codes = [code for _, code, _ in found(bundle({"a.md": "---\ntype: Guide\n---\n# Glaze\n\nDip twice.\n"}))]
    assert codes == ["missing-recommended", "synthesized-description", "synthesized-title"]


def test_links_that_other_readers_can_follow_are_fine(bundle):
    body = "[a](/kiln.md) [b](./kiln.md#top) [c](https://example.com/x.md) [d](../out.md) [[kiln]] `[[code]]`\n"
    assert found(bundle({"a.md": concept(body=body)})) == []


@pytest.mark.parametrize(("type", "codes"), [("Guide", []), ("topic-doc", ["missing-recommended"])])
def test_only_project_memory_needs_tags(bundle, type, codes):
    memory = bundle({"kiln.md": concept(type=type).replace("tags: [pottery]\n", "")})
    assert [code for _, code, _ in found(memory)] == codes


def test_project_memory_knows_its_types_and_wants_citations(bundle):
    legacy = "issue: POT-7\nsource_refs: {linear_issue: 'linear:POT-7'}\n"
    cited = concept(legacy, "# Citations\n\n[1] [POT-7](https://example.com/7)\n", "issue-capsule")
    assert found(bundle({"a.md": concept(legacy, type="issue-capsule"), "b.md": cited})) == [
        ("warning", "missing-citations", "a.md"),
        ("warning", "unknown-type", "kiln.md"),
        ("info", "legacy-field", "a.md"),
    ]


@pytest.mark.parametrize("mark", ["x-memfold-visibility: public\n", "visibility: Public\n"])
def test_a_public_export_may_hold_only_public_concepts(bundle, mark):
    files = {"a.md": concept("visibility: public\n"), "b.md": concept("opensymphony: {visibility: private}\n")}
    memory = bundle({"index.md": index(extra=mark), **files})
    assert [path for _, _, path in found(memory, code="private-concept")] == ["b.md", "kiln.md"]
    assert memory.lint(okf=True).errors == 2


def test_a_link_out_of_the_root_escapes(bundle, folder):
    memory, outside = bundle({}), lay_out(folder.parent / "outside", {"a.md": concept()})
    (folder / "a.md").symlink_to(outside / "a.md")
    (folder / "more").symlink_to(outside)
    (folder / "oven.md").symlink_to("kiln.md")
    assert found(memory) == [("error", "path-escapes", "a.md"), ("error", "path-escapes", "more")]


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "memorb", "tiered"])
def test_a_store_of_any_layout_is_judged_and_mended(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        memory.remember("The kiln needs [[glaze]] and a day to cool.")
        codes = {code for _, code, _ in found(memory)}
        assert ("wiki-only-link" in codes) == (layout != "agent-vault")
        assert not any(each.fixable for each in memory.lint(okf=True, fix=True).diagnostics)


def test_the_command_fails_on_an_error_and_knows_its_own_codes(cli, bundle, folder):
    memory = bundle({"a.md": "Text.\n"})
    run = cli("lint", "--okf", "--store", folder)
    assert (run.status, "error missing-header" in run.out) == (1, True)
    with refused(folder, "bad-usage", "missing-index"):
        memory.lint(okf=True, code="index-dead-line")


class TestFix:
    def test_a_folder_gets_an_index_at_every_level_as_one_change(self, memory_of, folder):
        memory = memory_of({"shed/hot/kiln.md": concept()})
        before = contents(folder)
        assert [path for _, _, path in found(memory)] == ["index.md", "shed/hot/index.md", "shed/index.md"]
        assert "+* [Kiln](kiln.md)" in memory.lint(okf=True, fix=True, dry_run=True).diff
        assert contents(folder) == before
        assert found(memory, fix=True) == []
        assert (folder / "index.md").read_text().startswith('---\nokf_version: "0.1"\n---\n')
        assert "[hot](hot/index.md)" in (folder / "shed/index.md").read_text()
        assert (folder / "shed/hot/index.md").read_text() == "# Guide\n\n* [Kiln](kiln.md) - How it fires.\n"
        memory.undo()
        assert contents(folder) == before

    def test_the_index_above_keeps_its_text_and_gains_the_folder(self, bundle, folder):
        root = index().replace("\n", "\r\n")
        bundle({"index.md": root, "shed/wheel.md": concept()}).lint(okf=True, fix=True)
        assert (folder / "index.md").read_bytes().decode() == root + "\r\n# Folders\r\n\r\n* [shed](shed/index.md)\r\n"

    @pytest.mark.parametrize("newline", ["\n", "\r\n"])
    @pytest.mark.parametrize(
        ("log", "days"),
        [
            (
                "- 2031-03-04 Lit.\n  Slowly.\n- 2031-03-05: Fired.\n- Cooled (2031-03-05)",
                "## 2031-03-05\n\n- Cooled (2031-03-05)\n- 2031-03-05: Fired.\n\n"
                "## 2031-03-04\n\n- 2031-03-04 Lit.\n  Slowly.\n",
            ),
            (
                "## 4 March 2031\n* Lit.\n## [2031-03-05] firing\nHot.\n## 2031-03-04\n* Swept.\n",
                "## 2031-03-05\n\n### [2031-03-05] firing\nHot.\n\n## 2031-03-04\n\n* Lit.\n* Swept.\n",
            ),
            ("- POT-7: Due 2040-01-01 [pending]\n", "## 2031-03-04\n\n- POT-7: Due 2040-01-01 [pending]\n"),
        ],
    )
    def test_a_log_is_regrouped_with_every_line(self, bundle, folder, newline, log, days):
        memory = bundle({"log.md": f"# Log\n\n{log}".replace("\n", newline), "POT-7.md": concept()})
        assert found(memory, fix=True) == []
        assert (folder / "log.md").read_bytes().decode() == f"# Log\n\n{days}".replace("\n", newline)
        assert memory.lint(okf=True, fix=True).changed == []

    @pytest.mark.parametrize(
        "log",
        [
            "- 2031-03-04 Lit.\n- Fired, some day.\n",
            "## 2031-03-04\n* Lit.\n## Ideas\n## 2031-03-05\n",
            "<<<<<<< ours\n- 2031-03-04 Lit.\n=======\n- 2031-03-05 Lit.\n",
            b"- 2031-03-04 Caf\xe9.\n",
        ],
    )
    def test_a_log_that_needs_judgment_is_left(self, bundle, log):
        result = bundle({"log.md": log}).lint(okf=True, fix=True)
        assert (result.changed, bool(result.errors)) == ([], True)


@pytest.mark.parametrize(("name", "count"), [("okf-0.1-samples", 3), ("okf-0.2-samples", 4)])
def test_the_sample_bundles_have_no_errors(vault, name, count):
    errors = []
    for root in filter(Path.is_dir, vault(name).iterdir()):
        with memfold.open(root) as memory:
            errors.append(memory.lint(okf=True).errors)
    assert errors == [0] * count
