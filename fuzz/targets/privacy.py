"""Private passages and secrets. Each target puts something that must be hidden into the text."""

import re

from memfold.conversations.private import without_private
from memfold.disclosure.passages import PrivatePassages, remove_spans
from memfold.secrets import redacted, secrets_in
from targets.notes import MARK

_MARKED = [
    f"\n\n{MARK} <!-- private -->\n\n",
    f"\n\n<!-- private:start -->\n\n{MARK}\n\n<!-- private:end -->\n\n",
    f" <private>{MARK}</private> ",
    f"\n- {MARK} <!-- private -->\n",
]
# Made in parts, so that no scanner takes this file for a leak.
_TOKEN = "ghp" + "_" + "Zq8Lm2Xv7Rt4Yb9Kc3Wd6Hn1Fs5Jp0Ga7UeT"


def private(text, choice):
    text = text.replace("\r", "")
    spans = PrivatePassages(text).spans
    offsets = [0, *(offset for span in spans for offset in span), len(text) + 1]  # with a last line end
    assert offsets == sorted(offsets), "spans overlap, or are outside the text"
    if not re.search("`|~~~", text):  # a mark in code is an example
        before, _, after = text.partition("\x01")
        marked = before + _MARKED[choice % len(_MARKED)] + after
        assert MARK not in remove_spans(marked, PrivatePassages(marked).spans), "marked text is public"


def private_turn(text, choice):
    before, _, after = text.partition("\x01")
    assert MARK not in without_private(f"{before}<private>{MARK}</private>{after}"), "marked text is kept"
    assert "private" in text.lower() or without_private(text) == text, "unmarked text changed"


def secrets(text, choice):
    found = secrets_in(text)
    offsets = [0, *(offset for each in found for offset in (each.start, each.end)), len(text)]
    assert offsets == sorted(offsets), "secrets overlap, or are outside the text"
    assert all(each.line == text.count("\n", 0, each.start) + 1 for each in found), "a secret is not on its line"
    assert not secrets_in(clean := redacted(text)), "a secret is left"
    assert found or clean == text, "text without a secret changed"
    before, _, after = text.partition("\x01")
    assert _TOKEN[4:] not in redacted(f"{before} {_TOKEN} {after}"), "a token is left"


MARKED = [
    "# A <!-- private -->\n\nb[^1]\n\x01# C\n- d #private\n  e\n\n%% private %%\n<details>\n[^1]: f\n",
    "<private>a\x01</private>\n> [!private]\n> b\n\n| c |\n|---|\n<!-- end private -->\n```\n<private>\n```",
]
SECRETS = [
    "The password is Tr0ub4dor&3.\x01postgres://ada:s3cr3tPw9@db.example/x\n"
    "curl -u a:Xy7kPq2z -H 'Authorization: Bearer a1'",
    '| user | password |\n|---|---|\n| ada | k9Xv2mQp |\n\x01api_key = "q7Lp0Zr4Vt8N"\n密码是 Ab3dE9fG',
]
TARGETS = {"private": (private, MARKED), "private-turn": (private_turn, MARKED), "secrets": (secrets, SECRETS)}
