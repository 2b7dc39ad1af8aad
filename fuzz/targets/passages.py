"""Queries, the blocks and passages that answer them, and the sentences and claims that are compared."""

import re
import tempfile
from functools import cache
from pathlib import Path

import memfold
from memfold.markdown.blocks import Blocks
from memfold.search.repeats.comparison import TitledText, compare
from memfold.search.repeats.sentences import sentences_of


@cache
def _store():
    folder = Path(tempfile.mkdtemp())
    for number, text in enumerate([*PAGES, *CLAIMS]):
        (folder / f"{number}.md").write_text(text, encoding="utf-8")
    (folder / ".memfold.toml").write_text("semantic = false\n", encoding="utf-8")
    return folder, memfold.open(folder, layout="plain")


def _require_true_passages(query, budget):
    hits = _store()[1].recall(query, budget=budget, conversations=False).hits
    passages = [(hit, passage) for hit in hits for passage in hit.passages]
    assert sum(len(passage.text.encode()) for _, passage in passages) <= 4 * budget, "over the budget"
    for hit, passage in passages:
        lines = Path(hit.path).read_bytes().decode().split("\n")
        written = "\n".join(lines[passage.line - 1 : passage.line + passage.text.count("\n")])
        if "[redacted" not in passage.text and len(lines) > 1:
            assert all(word in written for word in re.findall(r"\w+", passage.text)), "a passage is not on its line"


def query(text, choice):
    _require_true_passages(text, 50 + choice)


def passages(text, choice):
    (_store()[0] / "changing.md").write_bytes(text.encode())
    _require_true_passages("kiln heat", 50 + choice)


def blocks(text, choice):
    lines = (text * (1 + choice % 4)).split("\n")  # repeated, since a short group is always one block
    found = Blocks(lines, choice // 64)
    for number in (number for number, line in enumerate(lines) if line.strip()):
        block = found.around(number)
        assert number in block, "a block lacks its line"
        context = found.context_of(block)
        assert all(0 <= each < len(lines) for each in (*block, *context)), "a line outside the note"
        assert block == (fresh := Blocks(lines, choice // 64)).around(number), "the order of asking matters"
        assert context == fresh.context_of(block), "the order of asking matters to the context"


def sentences(text, choice):
    lines = text.split("\n")
    for sentence in sentences_of(text):
        assert "\n" not in sentence.text, "a sentence of several lines"
        if "<!--" not in text and "%%" not in text:
            assert sentence.written.split()[0] in lines[sentence.line], "a sentence is not on its line"


def claims(text, choice):
    first, _, second = text.partition("\x01")
    here, there = TitledText(first, "Kiln" * (choice % 2)), TitledText(second, "")
    compare(here, there, cosine=choice / 255)
    compare(there, here)
    assert (verdict := compare(here, here)) is None or verdict.kind != "update", "a text updates itself"


PAGES = [
    "---\ntags:\n- kiln\n---\n# Kiln\n\nSteps:\n- Load the kiln. It is slow.\n  - Add heat\n    again\n\n"
    "> [!tip] a\n> b\n",
    "Kiln\n====\n**Heat:** high[^1]. Dr. Ash said so.\n\n| a | heat |\n|---|---|\n| kiln | 9 |\n\n"
    "```\nkiln\n```\n<!-- c -->",
]
CLAIMS = [
    "The kiln runs at 1,200 degrees on 4 March 2031.\x01The kiln no longer runs at `1.3k`; use v2.1 instead.",
    "窑炉每周二点火。\x01窑炉不在周三点火，改用 ENG-7。",
]
TARGETS = {
    "query": (query, ['when is "the kiln" lit?', "ENG-7 klin 窑炉是什么", "heat AND (a:b*)"]),
    "passages": (passages, PAGES),
    "blocks": (blocks, PAGES),
    "sentences": (sentences, PAGES),
    "claims": (claims, CLAIMS),
}
