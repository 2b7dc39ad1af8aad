import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memfold.conversations.statements import gist, lasting_statements

LASTING = [
    # Said outright.
    "from now on use pnpm",
    "remember that staging is on 8443",
    "next time ask before deleting anything",
    "how many times do i have to say it, use the logger not print",
    # Rules and corrections of how the agent works.
    "no, we never squash",
    "don't add dependencies without asking me",
    "can you please stop using em dashes",
    "whenever you touch the schema, regenerate the types",
    "When a test fails, fix the code, not the test.",
    "your summaries are way too long",
    # Tastes, decisions and facts.
    "I'd rather you ask than guess",
    "we decided to drop the queue because it doubled the ops work",
    "I'm colour-blind, so don't rely on red and green",
    "my daughter is allergic to peanuts",
    "actually the prod database is postgres 14, not 16",
    # No stock phrase.
    "we use tabs here",
    "secrets go in vault, not in env files",
    "every PR needs a changelog entry",
    "our releases go out on thursdays",
    "commit messages: always in English, never past tense",
    # As people type.
    "alwasy use absolute paths",
    "remeber i dont have sudo",
    "Please don’t ever add co-author lines",
    "fix the import also we never use relative imports",
    # Chinese, in both scripts.
    "以后都用 pnpm",
    "從現在起請用繁體中文回答",
    "记住，测试环境的端口是 8443",
    "不要再加注释了",
    "我們決定不用訊息佇列了，因為維護成本太高",
]
ORDINARY = [
    "",
    # Tasks and questions.
    "use a dictionary instead of all those if statements",
    "merge main into my branch",
    "add a remember me checkbox",
    "should we use pnpm from now on?",
    "do we always squash",
    "We use Express. How do I add CORS?",
    # Bug reports.
    "it always crashes",
    "the callback never fires",
    "Our webhook handler never receives the event in staging.",
    "we never close the connection in this function, fix that",
    # Specifications.
    "the function should always return a list",
    "build a todo app. tasks are stored in localStorage. never show more than 50.",
    "When a payment fails, retry three times and then email the customer.",
    # One-off instructions and remarks.
    "for now always use npm",
    "don't touch that file",
    "remember to close the file handle",
    "I prefer the first one",
    "never mind",
    # Somebody else's words.
    'the README says "always run make first"',
    "my boss said we should never use ORMs",
    "proofread: We always put customers first. We never compromise.",
    "Here is the email from my landlord\n\nFrom now on rent is due on the 1st.\n\nWrite a reply.",
    "# Contributing\n\nAlways sign your commits.",
    "```\nalways use the pool\n```\nwhy does this leak",
    "> we decided to drop python 3.8\nwhen was that?",
    "WARNING: never use pip as root",
    # Hypotheticals.
    "what if we decided to drop the queue",
    "suppose we never release the lock",
    # Chinese.
    "登录以后页面就白屏了",
    "这次先用 npm",
    "加一個記住密碼的功能",
    "以后会不会有性能问题？",
]


@pytest.mark.parametrize("prompt", LASTING)
def test_a_lasting_statement_is_returned_as_written(prompt):
    assert lasting_statements(prompt) == [prompt]


@pytest.mark.parametrize("prompt", ORDINARY)
def test_an_ordinary_request_holds_none(prompt):
    assert lasting_statements(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "statements"),
    [
        ("Fix app.py. Oh and we never use default exports.", ["we never use default exports."]),
        ("Never use mocks. They hid a bad migration. Thanks!", ["Never use mocks. They hid a bad migration."]),
        ("The test db is on 5433. Remember that.", ["The test db is on 5433. Remember that."]),
        ("Remember that.", []),
        ("A few ground rules:\n- no emojis\n- small commits", ["no emojis", "small commits"]),
        ("I prefer tabs. Call me Sam. I prefer tabs.", ["I prefer tabs.", "Call me Sam."]),
        ("here's the log:\n```\nnever retry\n```\nFrom now on use pnpm.", ["From now on use pnpm."]),
        ("修一下登录。另外，以后都用 pnpm。因为 npm 太慢。", ["以后都用 pnpm。因为 npm 太慢。"]),
    ],
)
def test_each_statement_makes_sense_by_itself(prompt, statements):
    assert lasting_statements(prompt) == statements


def test_statements_are_found_on_both_sides_of_megabytes_of_log():
    log = "2031-03-05 12:00:03 WARN always retry on 503\n" * 100_000
    assert lasting_statements(f"From now on use pnpm.\n{log}\nWe never squash.") == [
        "From now on use pnpm.",
        "We never squash.",
    ]


def test_a_run_on_statement_is_cut_between_words():
    prompt = "from now on use pnpm " + "for the web app and the docs site and " * 30
    (statement,) = lasting_statements(prompt)
    assert prompt.startswith(f"{statement} ")
    assert len(statement) <= 400


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("From now on, use pnpm.", "use pnpm"),
        ("again, I told you to always use pnpm please", "use pnpm"),
        ("use pnpm going forward", "use pnpm"),
        ("No, we never squash!", "we never squash"),
        ("remember that staging is on 8443", "staging is on 8443"),
        ("We’ve decided to drop the queue", "drop the queue"),
        ("no semicolons", "no semicolons"),
        ("please don't use mocks anymore", "don't use mocks"),
        ("always-auth is off", "always-auth is off"),
        ("please remember that", ""),
        ("記住，以後都用 pnpm。", "用 pnpm"),
        ("请不要再加注释", "不要加注释"),
    ],
)
def test_gist_drops_the_framing_and_keeps_negation(statement, expected):
    assert gist(statement) == expected


PIECES = [*"'\"`:,.?\n 。：#-", "```", "no", "we", "never", "remember", "can you", "next time", "n't", "'s", "以后"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map(" ".join))
def test_any_text_gives_only_words_of_the_prompt(prompt):
    for statement in lasting_statements(prompt):
        assert statement.strip()
        assert all(word in prompt for word in statement.replace("。", " ").replace("！", " ").split())
    assert gist(prompt) == gist(prompt).strip()


def test_an_english_prompt_does_not_load_the_chinese_rules():
    code = (
        "import sys; from memfold.conversations.statements import lasting_statements; "
        "lasting_statements('fix the typo'); print('memfold.conversations.statements.chinese' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
