"""Which facts `remember` and `review` treat as the same, a repeat or an update."""

from itertools import islice, permutations
from pathlib import Path

import pytest

PORT = "Staging runs on port 8443."
in_plain = pytest.mark.parametrize("layout", ["plain"])


def kinds(result):
    return [each.kind for each in result.similar]


def pairs(memory):
    found = memory.review(code=["duplicate", "contradiction"]).diagnostics
    return [(each.code, Path(each.path).stem) for each in found]


def page(subject, port=8443):
    steps = (f"Step {step} checks gauge {step * 7} and records what it shows." for step in range(30))
    return f"# {subject}\n\nThe {subject} listens on port {port}.\n\n## Steps\n\n" + "\n".join(steps)


@in_plain
def test_traditional_chinese_is_compared_as_simplified_is(memory):
    memory.remember("數據庫備份保留兩個月。")
    [other] = memory.remember("數據庫備份保留三個月。").similar
    assert (other.kind, "兩" in other.evidence) == ("update", True)


@in_plain
@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (PORT, "staging  RUNS on\r\nport 8443", True),
        ("测试环境使用 8443 端口。", "测试环境 使用8443端口", True),
        ("See [the map](https://example.test/Map).", "see [the map](https://example.test/Map)", True),
        ("To the", "to the.", True),
        (PORT, "Staging runs on port 9443.", False),
        ("Call getUser first.", "Call getuser first.", False),
        ("Data is in /srv/Kiln.", "Data is in /srv/kiln.", False),
        ("Run `Make` first.", "Run `make` first.", False),
        ("Pass -V to it.", "Pass -v to it.", False),
        ("Set DEBUG to 1.", "Set debug to 1.", False),
        ("The cap is 10 MB.", "The cap is 10 Mb.", False),
        ("```\nif hot:\n    vent()\n    wait()\n```", "```\nif hot:\n    vent()\nwait()\n```", False),
    ],
)
def test_only_the_same_text_writes_nothing(memory, first, second, is_same):
    memory.remember(first, name="first")
    assert (memory.remember(second).action == "unchanged") == is_same


@in_plain
@pytest.mark.parametrize(
    ("first", "second", "kind", "evidence"),
    [
        (PORT, "Staging runs on port 9443.", "update", "9443 here, 8443 there"),
        (PORT, "Port 8443 is the one that staging uses.", "repeat", "8443"),
        ("Web is on 80 and mail is on 25.", "Web is on 25 and mail is on 80.", "update", "25 here, 80 there"),
        ("Glazing is on Mondays.", "Glazing moved to Fridays.", "update", "Fridays here, Mondays there"),
        ("Cache the price list.", "Never cache the price list.", "update", "denied here"),
        ("Odile prefers tea over coffee.", "Odile prefers coffee over tea.", "update", "denied"),
        ("窑炉日志保留 30 天。", "窑炉的日志会保存三十天。", "repeat", "窑炉日志"),
        ("窑炉日志保留 30 天。", "窑炉日志保留 7 天。", "update", "7 here, 30 there"),
        (f"The shop opened in spring. {PORT} Ask Odile for a key.", "Staging is on port 9443.", "update", "9443"),
        (page("kiln"), page("kiln", 9443), "update", "9443 here, 8443 there"),
        (PORT, "Production runs on port 443.", None, ""),
        (PORT, "Staging is reset every night.", None, ""),
        ("The kiln listens on port 81.", "The wheel listens on port 82.", None, ""),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_near_fact_is_written_and_named(memory, first, second, kind, evidence):
    memory.remember(first, name="first")
    result = memory.remember(second, name="second")
    assert (result.action, kinds(result)) == ("created", [kind] if kind else [])
    assert all(evidence in each.evidence for each in result.similar)


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])  # a new orb is an event
def test_what_a_layout_writes_around_a_fact_is_no_part_of_it(memory):
    memory.remember(PORT, title="Staging port", source="https://example.test/a", why="The proxy has 443.", tag="net")
    assert memory.remember(PORT.lower()).action == "unchanged"
    assert kinds(memory.remember("Staging runs on port 9443.")) == ["update"]


def test_a_copy_is_found_among_notes_with_the_same_words(memory_of):
    texts = [" ".join(order) for order in islice(permutations(["ash", "clay", "salt", "sand", "slip"]), 80)]
    memory = memory_of({f"{number}.md": text for number, text in enumerate(texts)})
    assert [memory.remember(texts[number]).id for number in (0, 41, 79)] == ["0", "41", "79"]


def test_ended_facts_and_templates_do_not_count(memory_of):
    memory = memory_of({"old.md": f"---\nexpires: 2020-01-01\n---\n{PORT}", "Templates/port.md": PORT})
    result = memory.remember(PORT)
    assert (result.action, result.similar, pairs(memory)) == ("created", [], [])


def test_each_copy_is_one_item(memory_of):
    assert len(pairs(memory_of({f"{number}.md": PORT for number in range(30)}))) == 29


def test_a_page_is_paired_with_its_copy_and_not_with_others_from_its_template(memory_of):
    files = {f"{subject}.md": page(subject) for subject in ("kiln", "wheel", "mixer")}
    files |= {f"{name}.md": "## Notes\n\n![[Daily.base]]\n" for name in ("odile", "tobin")}
    files |= {f"shelf-{number}.md": f"The spare cones are kept on shelf {number}." for number in range(12)}
    assert pairs(memory_of(files | {"zz-kiln.md": page("kiln", 9443)})) == [("contradiction", "zz-kiln")]


def test_a_repeat_of_the_prose_in_the_index_draws_a_warning(memory_of):
    memory = memory_of({"MEMORY.md": "# Memory\n\n- The gateway is called heron.\n"}, "claude")
    assert memory.remember("The gateway").warnings == []
    [warning] = memory.remember("The gateway is called heron.").warnings
    assert "MEMORY.md:3 already has this text" in warning
