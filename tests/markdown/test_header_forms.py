"""A header in an unusual form is changed rightly or left alone. It never gets a second above it."""

import pytest
from support import contents, ids, refused

BODY = "The kiln is fired on Fridays.\n"
YAML = "---\ntitle: Kiln\n---\n"
TOML = '+++\ntitle = "Big kiln"\ntags = ["clay"]\ndate = 2031-03-04\ndraft = true\n+++\n'
# Each with the cause that a refusal names.
FORMS = {
    "TOML": (TOML + BODY, "TOML"),
    "TOML with CRLF and a BOM": ("\ufeff" + (TOML + BODY).replace("\n", "\r\n"), "TOML"),
    "invalid TOML": ("+++\ntitle = Kiln\n+++\n" + BODY, "not valid TOML"),
    "unclosed TOML": ('+++\ntitle = "Kiln"\n\n' + BODY, "not valid TOML"),
    "TOML between dashes": ('---\ntitle = "Kiln"\n---\n' + BODY, "key: value"),
    "no space after the colon": ("---\ntitle:Kiln\n---\n" + BODY, "key: value"),
    "CR throughout": ((YAML + BODY).replace("\n", "\r"), "CR alone"),
    "CR in the header": (YAML.replace("\n", "\r") + BODY, "CR alone"),
    "JSON": ('{\n  "title": "Kiln"\n}\n\n' + BODY, "JSON"),
    "JSON between semicolons": (';;;\n"title": "Kiln"\n;;;\n' + BODY, "just `---`"),
    "a named language": ('---json\n{"title": "Kiln"}\n---\n' + BODY, "just `---`"),
    "four dashes": ("----\ntitle: Kiln\n----\n" + BODY, "just `---`"),
    "below a comment": ("<!-- generated -->\n" + YAML + BODY, "very start"),
    "below many blank lines": ("\n" * 12 + YAML + BODY, "very start"),
    "indented": (" " + YAML + BODY, "very start"),
    "two BOMs": ("\ufeff\ufeff" + YAML + BODY, "very start"),
    "in a conflict": (f"<<<<<<< HEAD\n{YAML}=======\n{YAML}>>>>>>> topic\n{BODY}", "very start"),
    "unclosed": ("---\ntitle: Kiln\n\n" + BODY, "no closing"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_write_that_sets_a_key_is_refused_with_the_cause(memory_of, folder, form):
    text, cause = FORMS[form]
    memory = memory_of({"kiln.md": text, "oven.md": "---\ntags: [heat]\n---\nThe oven is cold.\n"}, "plain")
    code = "not-utf8" if form == "CR throughout" else "unsafe-edit"
    for write in (
        lambda: memory.edit("kiln", set={"status": "checked"}),
        lambda: memory.edit("kiln", unset="title"),
        lambda: memory.remember("The kiln is fired on Mondays.", supersedes="kiln"),
    ):
        with refused(folder, code, cause):
            write()
    assert "kiln" in ids(memory.recall("fridays").hits)


@pytest.mark.parametrize("form", FORMS)
def test_counting_a_reading_and_lint_fix_leave_the_page_alone(memory_of, folder, form):
    path = "memorbs/Long-Term/People/Kiln.md"
    memory = memory_of({path: FORMS[form][0]}, "memorb")
    assert "Fridays" in memory.show("Kiln").body
    memory.lint(fix=True)
    assert contents(folder)[path] == FORMS[form][0].encode()


def test_a_toml_header_is_read_and_the_text_below_it_can_be_edited(memory_of, folder):
    memory = memory_of({"kiln.md": TOML + BODY}, "plain")
    shown = memory.show("kiln")
    assert (shown.title, shown.tags, shown.date, shown.body) == ("Big kiln", ["clay"], "2031-03-04", BODY)
    assert shown.frontmatter["draft"] is True
    assert not memory.lint().diagnostics
    memory.edit("kiln", replace=("Fridays", "Mondays"))
    assert (folder / "kiln.md").read_bytes().decode() == TOML + BODY.replace("Fridays", "Mondays")


@pytest.mark.parametrize("text", ["\n\n---\ntitle: Kiln\n---\n", "---\ntitle: Kiln\n...\n"])
def test_a_header_below_blank_lines_or_closed_by_dots_is_edited_in_place(memory_of, folder, text):
    memory_of({"kiln.md": text + BODY}, "plain").edit("kiln", set={"title": "Oven"})
    assert (folder / "kiln.md").read_bytes().decode() == text.replace("Kiln", "Oven") + BODY


@pytest.mark.parametrize(
    "text",
    ["---\nA line of prose.\n---\n", "---\nhttps://example.com\n", "<!-- a -->\n# Kiln\n", '{"a": 1}\n{"a": 2}\n'],
)
def test_a_note_without_a_header_still_gets_one(memory_of, folder, text):
    memory_of({"kiln.md": text}, "plain").edit("kiln", set={"title": "Kiln"})
    assert (folder / "kiln.md").read_bytes().decode() == YAML + text
