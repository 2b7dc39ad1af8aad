"""The messages of commits, and the descriptions of pull requests."""

from memfold.project.sources.claims import Claims, branch_claims, is_key, without_keys
from memfold.project.sources.descriptions import read_description


def message(text, choice):
    title, _, body = text.partition("\n")
    claims = Claims("example/lantern")
    for key in (*claims.of_message(title, body), *claims.referred_to(text), *branch_claims(title)):
        assert is_key(key), "a claim that is not a key"
        assert key.lstrip("#") in text.upper(), "a key from nowhere"
    assert "ZZ-7" in claims.of_message(title, f"{body}\n\nCloses ZZ-7."), "a closed issue is not claimed"
    assert without_keys(title) or not title, "a title is emptied"


def description(text, choice):
    title, _, body = text.partition("\n")
    for items in read_description(body, title):
        assert all(item.strip() and "\n" not in item for item in items), "an item is not one line"


MESSAGES = [
    "fix(ENG-7): retry (#12)\nCloses #3, ENG-8 and https://github.com/example/lantern/issues/4\n\nRefs: UTF-8",
    "[ENG-7] Retry\n## Why\nIt drops, so we wait. Risk: slow.\n<!-- a -->\n## Tests\n- [x] ran `it`\n"
    "```\nb\n```\nSigned-off-by: A",
]
TARGETS = {"commit": (message, MESSAGES), "description": (description, MESSAGES)}
