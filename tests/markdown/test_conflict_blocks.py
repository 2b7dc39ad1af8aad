"""What counts as a conflict block."""

import pytest

from memfold.markdown.conflicts import conflict_blocks

MERGE = "<<<<<<< HEAD\nsix\n=======\nten\n>>>>>>> topic\n"
DIFF3 = "<<<<<<< HEAD\nsix\n||||||| base\ntwo\n=======\nten\n>>>>>>> topic\n"
NESTED = DIFF3.replace("two\n", "<<<<<<<<< a\none\n=========\ntwo\n>>>>>>>>> b\n")
LONG = "<<<<<<<<<< HEAD\nsix\n==========\nten\n>>>>>>>>>> topic\n"
SPLIT_FENCE = "<<<<<<< HEAD\nsix\n```\n=======\nten\n```\n>>>>>>> topic\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "block", "after"),
    [
        ("Top.\n", MERGE, "End.\n"),
        ("", "\ufeff" + MERGE, ""),
        ("", MERGE.rstrip(), ""),
        ("Heading\n=======\n", DIFF3, "Heading\n=======\n"),
        ("", NESTED, "End.\n"),
        ("", LONG, "End.\n"),
        ("Top.\n", "<<<<<<< HEAD\nsix\n=======\nten\n\nEnd.\n", ""),
        ("six\n", "=======\nten\n>>>>>>> topic\n", "End.\n"),
        ("```\n", SPLIT_FENCE, "End.\n"),
        ("```\nnever closed\n", MERGE, ""),
        ("```\n<<<<<<< HEAD\n```\n", MERGE, ""),
        ("<<<<<<<<<<<<<<<<\n", MERGE, ""),
    ],
)
def test_a_block_is_its_whole_lines(before, block, after, newline):
    before, block, after = (part.replace("\n", newline) for part in (before, block, after))
    assert conflict_blocks(before + block + after) == [(len(before), len(before + block))]


def test_a_fence_hides_no_block_in_a_text_that_has_another():
    text = f"```\n{SPLIT_FENCE}{MERGE}```\ncode\n```\n"
    assert [text[start:end] for start, end in conflict_blocks(text)] == [SPLIT_FENCE, MERGE]


@pytest.mark.parametrize(
    "text",
    [
        "Heading\n=======\n",
        f"```diff\n{MERGE}```\n",
        f"````\n```\n{MERGE}```\n````\n",
        "Git writes `<<<<<<< HEAD`.\n",
        "    <<<<<<< HEAD\n    six\n",
        ">>>>>>> a deep quotation\n",
        "<<<<<<<<<<<<<<<<\nA banner\n",
    ],
)
def test_text_that_only_resembles_a_block_is_none(text):
    assert conflict_blocks(text) == []


def test_lint_fix_keeps_both_sides_of_a_block_in_a_log(memory_of, folder):
    log = "# Log\n\n" + MERGE.replace("six", "## March 4, 2031")
    memory_of({"log.md": log}, "okf").lint(fix=True)
    assert (folder / "log.md").read_bytes().decode() == "# Log\n\nten\n\n## March 4, 2031\n"
