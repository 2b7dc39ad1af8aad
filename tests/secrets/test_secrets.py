"""No write brings a credential into memory, and `lint` finds those that are there."""

from pathlib import Path

import pytest
from support import contents, lay_out, refused

TOKEN = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEY = "\n".join(
    [
        "-----BEGIN " + "PRIVATE KEY-----",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7",
        "-----END PRIVATE KEY-----",
    ]
)
PASSWORD = "DB_PASSWORD=" + "k9fLq2xW7z"


@pytest.mark.parametrize(
    "secret",
    [TOKEN, KEY, PASSWORD, "The password is " + "k9fL#q2xW7z.", "postgres://app:" + "k9fLq2xW7z@db.example/app"],
)
def test_it_is_refused_with_its_kind_and_line_but_not_its_value(memory_of, folder, secret):
    with refused(folder, "secret", r"line 3 of the text holds a secret \(.+\).*`allow_secret`") as caught:
        memory_of({}).remember(f"To deploy:\n\n{secret}")
    assert not any(piece in caught.value.message for piece in ("a1B2", "MIIE", "k9fL"))


def test_no_field_lets_one_in_and_the_override_does(memory, folder):
    for fields in ({"title": f"Use {TOKEN}"}, {"why": PASSWORD}, {"source": TOKEN}):
        with refused(folder, "secret") as caught:
            memory.remember("A fact.", **fields)
        assert "a1b2" not in caught.value.message.lower()
    saved = memory.remember(f"The sample is {TOKEN}", title="Sample", allow_secret=True)
    assert TOKEN in memory.show(saved.id).body


def test_hashes_and_talk_of_passwords_pass(memory_of):
    text = "Fixed in 9f2c41d7a0b35e8c6d1f4a7b2e5c8d0f3a6b9c12 for"
    text += " 0b0e7c3a-5d1f-4c8e-9a2b-7f6e5d4c3b2a; the password is in the safe."
    assert memory_of({}).remember(text).action == "created"


def test_other_writes_are_guarded_too(memory_of, folder):
    memory = memory_of(
        {"a.md": "DB_PASSWORD=<yours>\n", "memory/2031-03-04.md": "- Fired.\n", "MEMORY.md": "- A.\n"}, "plain"
    )
    lay_out(Path.cwd(), {"bundle/b.md": f"---\ntype: note\n---\n{TOKEN}\n"})
    writes = [
        lambda: memory.edit("a", append=TOKEN),
        lambda: memory.edit("a", replace=("<yours>", PASSWORD[12:])),
        lambda: memory.edit("a", set={"key": TOKEN}),
        lambda: memory.merge("a", "MEMORY", text=TOKEN),
        lambda: memory.import_okf("bundle"),
    ]
    for write in writes:
        with refused(folder, "secret"):
            write()
    with refused(folder, "secret"):
        memory_of({}, "tiered").checkpoint(trigger="failure", daily=TOKEN)


def test_a_stored_one_is_found_by_lint_and_its_note_can_still_be_mended(memory_of, cli, folder):
    memory = memory_of({"a.md": f"# Deploy\n\nUse {TOKEN} here.\n", "b.md": "[[a]]\n"})
    run = cli("lint", "--store", folder)
    assert (run.status, "a.md:3" in run.out, "a1B2" in run.out) == (1, True, False)
    memory.edit("a", replace=("here", "there"))
    memory.move("a", "deploy")
    memory.edit("deploy", replace=(TOKEN, "the token in the safe"))
    assert memory.lint().diagnostics == []


def test_no_name_or_reason_lets_one_in(memory, folder, layout):
    saved = memory.remember("The kiln is hot.", type="domain" if layout == "tiered" else None).id
    writes = [lambda: memory.remember("A fact.", name=TOKEN), lambda: memory.move(saved, TOKEN)]
    writes += [lambda: memory.forget(saved, reason=TOKEN)] * (layout in ("agent-vault", "okf", "memorb"))
    for write in writes:
        with refused(folder, "secret") as caught:
            write()
        assert "a1b2" not in caught.value.message.lower()


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])
def test_one_that_was_let_in_spreads_no_further(memory, folder):
    first = memory.remember(f"The forge key is {TOKEN}", allow_secret=True)
    assert sum(b"a1b2" in f"{path}".lower().encode() + data.lower() for path, data in contents(folder).items()) == 1
    second = memory.remember("The forge key is k77.")
    said = [first.id, second.similar, memory.review().diagnostics, memory.forget(first.id, dry_run=True).diff]
    assert "a1b2" not in str(said).lower()
    memory.forget(memory.merge(second.id, first.id).id)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_among_old_lines_is_reported_at_its_own_line(memory_of, folder, newline):
    memory = memory_of({"a.md": newline.join(f"Line {number}." for number in range(1, 50))})
    with refused(folder, "secret", "line 33 of a.md"):
        memory.edit("a", set={"owner": "Ada"}, replace=("Line 30.", f"The token is {TOKEN}"))


@pytest.mark.parametrize("field", ["why", "how", "tag", "description", "source", "type"])
def test_no_field_lets_in_a_stated_password(memory, folder, field):
    with refused(folder, "secret"):
        memory.remember("A fact.", **{field: "the password is Walrus2031"})


def test_a_name_made_from_a_stated_password_is_refused(memory, folder, layout):
    saved = memory.remember("The kiln is hot.", type="domain" if layout == "tiered" else None).id
    with refused(folder, "secret") as caught:
        memory.move(saved, "the password is Walrus2031")
    assert "walrus" not in caught.value.message.lower()


def test_a_new_row_is_read_under_its_old_heading(memory_of, folder):
    memory = memory_of({"a.md": "| Host | Password |\n|---|---|\n| wiki | in the safe |\n"})
    with refused(folder, "secret", "line 4 of a.md"):
        memory.edit("a", replace=("safe |", "safe |\n| db | Walrus2031 |"))


def test_a_short_secret_is_new_even_if_its_letters_were_there(memory_of, folder):
    memory = memory_of({"a.md": "Order 48215 has shipped.\n"})
    with refused(folder, "secret"):
        memory.edit("a", append="The PIN is 4821.")


@pytest.mark.parametrize(
    ("encoding", "padding"), [("utf-16", 0), ("utf-16-le", 0), ("utf-16-be", 0), ("utf-32", 0), ("utf-8", 11_000_000)]
)
def test_an_attachment_is_read_in_any_encoding_and_at_any_size(memory_of, folder, encoding, padding):
    memory = memory_of({}, "memorb")
    orb = memory.remember("The kiln is hot.").id
    Path("call.txt").write_bytes(f"{' ' * padding}Use {TOKEN}.".encode(encoding))
    with refused(folder, "secret"):
        memory.orb_attach(orb, "call.txt")
