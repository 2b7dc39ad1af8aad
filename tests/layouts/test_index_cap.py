"""Claude Code measures its index in UTF-16 units, and an agent vault in bytes."""

import pytest


def store(memory_of, layout, hook):
    folder, index = ("", "MEMORY.md") if layout == "claude" else ("agent/", "index.md")
    paths = [f"{'facts/' * bool(folder)}n{number:02}.md" for number in range(100)]
    lines = "".join(f"- [n]({path}) — {hook}\n" for path in paths)
    return memory_of({folder + index: lines} | {folder + path: "Hello.\n" for path in paths}, layout)


@pytest.mark.parametrize(
    ("layout", "hook", "unit"),
    [("claude", "猫" * 93, None), ("claude", "🦉" * 120, "characters"), ("agent-vault", "猫" * 93, "bytes")],
)
def test_lint_remember_and_context_count_alike(memory_of, layout, hook, unit):
    memory, fits = store(memory_of, layout, hook), unit is None
    found = memory.lint(code="index-over-cap").diagnostics
    assert [f"25,000 {unit}" in each.message for each in found] == ([] if fits else [True])
    id, context = memory.remember("The kiln is blue.").id, memory.context()
    assert (id in context.included, not context.omitted) == (fits, fits)
    assert len(context.text.encode("utf-16-le")) <= 50_000
    assert len(context.text.encode()) <= context.max_bytes


def test_a_budget_still_counts_bytes(memory_of):
    assert 7000 < len(store(memory_of, "claude", "猫" * 93).context(budget=2000).text.encode()) <= 8000
