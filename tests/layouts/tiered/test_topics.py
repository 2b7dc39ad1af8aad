"""A week's topics are what sets it apart from other weeks."""

from datetime import date, timedelta

import pytest

DAYS = ["2031-03-03", "2031-03-05", "2031-03-08"]
ENGLISH = (
    "Added {} new tests, all passing.",
    ["Mixed a glaze.", "The glazes crawled.", "Thinned the glaze and refired."],
)
CHINESE = "新增了 {} 個測試，全部通過。", ["調了一批釉藥。", "釉藥在碗上縮了。", "把釉药调稀后重烧。"]


def diary(routine, lines, length):
    """Every day up to the end of week 2031-10 has the routine line, and each of `DAYS` has one of `lines` too."""
    days = [str(date(2031, 3, 9) - timedelta(days=back)) for back in range(length)]
    own = dict(zip(DAYS, lines, strict=True))
    return {f"memory/{day}.md": f"- {routine.format(n)}\n\n{own.get(day, '')}\n" for n, day in enumerate(days)}


def topics(memory):
    return [(each.topic, each.days) for each in memory.weekly().topics]


@pytest.mark.parametrize("length", [7, 30])
@pytest.mark.parametrize(("texts", "topic"), [(ENGLISH, "glaze"), (CHINESE, "釉藥")])
def test_the_routine_is_left_out(memory_of, texts, topic, length):
    assert topics(memory_of(diary(*texts, length))) == [(topic, DAYS)]


@pytest.mark.parametrize(
    ("lines", "topic"),
    [
        (["Booked the craft fair.", "Packed for the craft fair.", "Craft fair fee paid."], "craft fair"),
        (["The door of the kiln sticks."] * 3, "door of the kiln sticks"),
        (["Tested a new glaze."] * 3, "glaze"),
        (["電窯的熱電偶壞了。", "訂購熱電偶。", "熱電偶到貨。"], "熱電偶"),
        (["試了新釉。", "釉裂開。", "重新上釉。"], "釉"),
    ],
)
def test_words_that_go_together_are_one_topic(memory_of, lines, topic):
    assert topics(memory_of(diary(ENGLISH[0], lines, 14))) == [(topic, DAYS)]


def test_what_fills_only_this_week_is_its_topic_even_once_other_days_are_archived(memory_of):
    earlier = {f"memory/archive/2031-02-{day}.md": "- Swept the yard.\n" for day in range(10, 20)}
    week = {f"memory/2031-03-0{day}.md": "- Swept the yard.\n- Roof leaks.\n" for day in range(3, 10)}
    assert [topic for topic, _ in topics(memory_of(earlier | week))] == ["roof leaks"]


def test_a_checkpoints_own_words_are_no_topic(memory, clock):
    for day, fact in zip(DAYS, ("Bin 4.", "Gas.", "Oak."), strict=True):
        clock(f"{day}T09:00")
        memory.checkpoint(trigger="task-complete", fact=fact)
        memory.checkpoint(trigger="session-end", daily="A conversation in codex ended.")
    assert topics(memory) == []


def test_only_a_new_rule_or_decision_is_offered_for_promotion(workspace):
    rules = ["Never email after eight.", "Decided to fire with gas.", "以後一律先通風。"]
    others = [
        "The build never finished.",
        "Added a firewall rule.",
        "重啟以後問題消失。",
        "Always wedge the clay twice.",
    ]
    text = "".join(f"- {line}\n" for line in [*rules, *others])
    days = {f"memory/60-daily/{day}.md": text for day in DAYS}
    memory = workspace(days | {"memory/50-operations/clay.md": f"{others[-1]}\n"})
    assert [each.text for each in memory.weekly().promote] == rules


def test_small_talk_is_no_topic_and_a_noun_comes_before_a_chance_verb(memory_of):
    lines = ["Hello! Wow, thanks. I adore it. Bought a wheel.", "Hello, wow. We adore rain.", "Thanks! The wheel came."]
    assert [topic for topic, _ in topics(memory_of(diary(ENGLISH[0], lines, 14)))] == ["wheel", "adore"]
