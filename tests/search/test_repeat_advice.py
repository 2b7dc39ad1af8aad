"""Advice to supersede or merge is given only where one fact replaces or repeats the other."""

from pathlib import Path

import pytest
from support import lay_out

import memfold

BOTH_HOLD = [
    ("Flat 4B has a balcony.", "Flat 6A has a balcony."),
    ("Version 2.3 has a leak.", "Version 2.5 has a leak."),
    ("Petra is in the platform guild.", "Petra is in the design guild."),
    ("Allergic to peanuts.", "Allergic to shellfish."),
    ("The user is allergic to peanuts.", "The user is allergic to shellfish."),
    ("Room 12 has a projector.", "Room 14 has a projector."),
    ("Ticket OPS-41 is blocked.", "Ticket OPS-42 is blocked."),
    ("PROJ-101 is in review.", "PROJ-102 is in review."),
    ("The status of ticket 4411 is open.", "The status of ticket 4412 is open."),
    ("Issue #12 is assigned to Odile.", "Issue #14 is assigned to Odile."),
    ("Backups run on Monday.", "Backups also run on Friday."),
    ("Backups run on Monday.", "Backups run on Friday too."),
    ("The user has a dog called Rex.", "The user has another dog called Pip."),
    ("The user speaks French.", "The user speaks German fluently."),
    ("The user likes the colour blue.", "The user likes the colour green."),
    ("Odile is a member of the chess club.", "Odile is a member of the rowing club."),
    ("The library supports Python 3.11.", "The library supports Python 3.12."),
    ("Odile's favourite glaze is celadon.", "Tobin's favourite glaze is celadon."),
    ("Odile owns the billing service.", "Odile owns the search service."),
    ("Billing is owned by Odile.", "Search is owned by Odile."),
    ("The nightly import failed on 3 March.", "The nightly import failed on 9 March."),
    ("The user likes green tea.", "The user does not like green olives."),
    ("The timeout is 30 seconds for uploads.", "The timeout is 60 seconds for reports."),
    ("web-1 runs Debian 12.", "web-2 runs Debian 12."),
    ("Kiln A reaches cone 10.", "Kiln B reaches cone 10."),
    ("The gateway calls the billing service.", "The gateway calls the search service."),
    ("The project uses Redis.", "The project uses Celery."),
    ("用户对花生过敏。", "用户对海鲜过敏。"),
    ("12号会议室有投影仪。", "14号会议室有投影仪。"),
    ("会议室 12 有投影仪。", "会议室 14 有投影仪。"),
    ("备份在周一运行。", "备份在周五也运行。"),
    ("张三喜欢喝咖啡。", "李四喜欢喝咖啡。"),
]
REVERSED = [
    ("Odile offered to help Tobin with the firing.", "Tobin has offered Odile some help with the firing."),
    ("Marta is Jonas's manager.", "Jonas is Marta's manager."),
    ("Stop the pump before closing the valve.", "Stop the pump after closing the valve."),
    ("Stop the pump before closing the valve.", "Close the valve before stopping the pump."),
    ("Copy the data from staging to production.", "Copy the data from production to staging."),
    ("Copy the data from staging to production.", "Copy the data to staging from production."),
    ("Sync the photos to the laptop.", "Sync the photos from the laptop."),
    ("A calls B.", "B calls A."),
    ("Service A calls service B.", "Service B calls service A."),
    ("The order service calls the payment gateway.", "The payment gateway always calls the order service."),
    ("The gateway calls the ledger.", "The gateway is called by the ledger."),
    ("Odile reports to Tobin.", "Tobin reports to Odile."),
    ("Keep more than 3 replicas.", "Keep less than 3 replicas."),
    ("Alert when free space < 10 GB.", "Alert when free space > 10 GB."),
    ("margin = price - cost", "margin = cost - price"),
    ("total = price + discount", "total = price - discount"),
    ("Redis is faster than Postgres here.", "Postgres is faster than Redis here."),
    ("Deploying on Friday is allowed.", "Deploying on Friday is forbidden."),
    ("Turn on the kiln fan at night.", "Turn off the kiln fan at night."),
    ("Releases need a review and a test.", "Releases need a review or a test."),
    ("Run lint, then tests.", "Run tests, then lint."),
    ("Scale the workers up at night.", "Scale the workers down at night."),
    ("The side door is locked at night.", "At night the side door stays unlocked."),
    ("关阀门之前先停泵。", "关阀门之后先停泵。"),
    ("先停泵再关阀门。", "先关阀门再停泵。"),
    ("把数据从北京同步到上海。", "把数据从上海同步到北京。"),
    ("订单服务调用支付服务。", "支付服务调用订单服务。"),
    ("订单服务调用支付服务。", "订单服务被支付服务调用。"),
]
CHANGED = [
    ("The billing address is 5 Rue Verte, Lyon.", "The billing address is 90 Rue Haute, Lille."),
    ("Bins are collected on Wednesday.", "Bins are collected on Thursday."),
    ("用户住在杭州。", "用户住在成都。"),
    ("Staging runs on port 8443.", "Staging runs on port 9443."),
    ("Logs go to /var/log/shop on port 8443.", "Logs go to /var/log/shop on port 9443."),
    ("Logs go to /var/log/shop.", "Logs go to /srv/log/shop."),
    ("The shop uses Python 3.11.", "The shop uses Python 3.12."),
    ("Odile owns the billing service.", "Tobin owns the billing service."),
    ("The billing service is owned by Odile.", "The billing service is owned by Tobin."),
    ("The owner of billing is Odile.", "The owner of billing is Tobin."),
    ("The office is at 12 Mill Road.", "The office is at 4 Dock Street."),
    ("The user lives in Lisbon.", "The user lives in Porto."),
    ("Standup is at 9:30.", "Standup is at 10:00."),
    ("Backups run on Monday.", "Backups run on Friday."),
    ("Ticket 41 is open.", "Ticket 41 is closed."),
    ("Ticket OPS-41 is in review.", "Ticket OPS-41 is in progress."),
    ("The projector is in room 12.", "The projector is in room 14."),
    ("Room 12 seats 8 people.", "Room 12 seats 10 people."),
    ("Use 4 spaces for indentation.", "Use 2 spaces for indentation."),
    ("The user's email is a@example.test.", "The user's email is b@example.test."),
    ("计费服务的负责人是张三。", "计费服务的负责人是李四。"),
    ("计费服务由张三负责。", "计费服务由李四负责。"),
]
REPEATED = [
    ("The user likes tea and coffee.", "The user likes coffee and tea."),
    ("The gateway calls the ledger.", "The ledger is called by the gateway."),
    ("Stop the pump before closing the valve.", "Before closing the valve, stop the pump."),
    ("Copy the data from staging to production.", "Copy the data to production from staging."),
    ("Backups run on Monday.", "On Monday backups run."),
]
STEPS = [f"Step {step} checks gauge {step * 7} and records what it shows." for step in range(30)]


def advice(memory_of, first, second):
    """The commands that `remember` advises, and those that `review` then does."""
    memory = memory_of({"first.md": first})
    result = memory.remember(second, name="second")
    assert result.action == "created"
    found = memory.review(code=["duplicate", "contradiction"]).diagnostics
    return [[each.command.split()[1] for each in items] for items in (result.similar, found)]


@pytest.mark.parametrize(("first", "second"), BOTH_HOLD)
def test_facts_that_both_hold_get_no_advice(memory_of, first, second):
    assert advice(memory_of, first, second) == [[], []]


@pytest.mark.parametrize(("first", "second"), REVERSED)
def test_another_order_direction_or_role_is_no_repeat(memory_of, first, second):
    assert not any("merge" in commands for commands in advice(memory_of, first, second))


@pytest.mark.parametrize(("first", "second"), CHANGED)
def test_a_changed_single_value_is_an_update(memory_of, first, second):
    assert advice(memory_of, first, second)[0] == ["edit"]


@pytest.mark.parametrize(("first", "second"), REPEATED)
def test_a_harmless_change_of_order_is_a_repeat(memory_of, first, second):
    assert advice(memory_of, first, second)[0] == ["merge"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["Stop the pump before closing the valve."], ["Stop the pump after closing the valve."], ["edit"]),
        (["Copy from the kiln to the shed."], ["Copy from the shed to the kiln."], []),
        (["Stop the pump.", "Close the valve."], ["Close the valve.", "Stop the pump."], []),
        (["Room 12 has a projector."], ["Room 14 has a projector."], []),
        (["Stop the pump."], ["Stop the pump.", "Sign the sheet."], ["merge"]),
    ],
)
def test_long_pages_are_judged_by_the_sentences_that_differ(memory_of, first, second, expected):
    assert advice(memory_of, "\n".join(first + STEPS), "\n".join(second + STEPS)) == [expected, expected]


def test_one_text_under_the_titles_of_two_rooms_is_two_facts(memory_of):
    memory = memory_of({f"{room}.md": f"---\ntitle: Room {room}\n---\nIt has a projector.\n" for room in (12, 14)})
    assert memory.review().diagnostics == []


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])
def test_reversed_facts_are_both_saved_and_both_survive_a_merge(folder, layout):
    texts = ["Copy the data from staging to production.", "Copy the data from production to staging."]
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        first, second = map(memory.remember, texts)
        assert (second.action, second.similar) == ("created", [])
        body = memory.show(memory.merge(first.id, second.id).id).body
    assert all(text in body for text in texts)


def test_a_checkpoint_saves_both_of_two_reversed_facts(folder, cli):
    texts = ["先停泵再关阀门。", "先关阀门再停泵。"]
    memfold.init(folder, layout="tiered")
    cli.json("checkpoint", "--trigger", "session-end", "--fact", texts[0], "--fact", texts[1], "--store", folder)
    assert all(text in (folder / "MEMORY.md").read_text(encoding="utf-8") for text in texts)


@pytest.mark.parametrize(
    ("fact", "is_said"),
    [
        ("Copy the ledger from staging to production before each release.", True),
        ("Copy the ledger from production to staging before each release.", False),
        ("Copy the ledger from staging to production after each release.", False),
        ("Never copy the ledger from staging to production before each release.", False),
    ],
)
def test_a_fact_is_in_the_instructions_only_if_they_say_the_same(memory_of, fact, is_said):
    lay_out(Path.cwd(), {"AGENTS.md": "- Always copy the ledger from staging to production before each release.\n"})
    assert bool(memory_of({"a.md": fact}).review(against=".", code="in-instructions").diagnostics) == is_said


@pytest.mark.parametrize(
    ("other", "count"),
    [
        ("copy the sales ledger from staging to production before noon", 1),
        ("Copy the sales ledger from production to staging before noon.", 0),
        ("Copy the sales ledger from staging to production after noon.", 0),
    ],
)
def test_a_fact_has_two_homes_only_if_both_say_the_same(memory_of, other, count):
    fact = "Copy the sales ledger from staging to production before noon."
    memory = memory_of({"MEMORY.md": f"- {fact}\n", "memory/40-domains/ledger.md": f"- {other}\n"}, "tiered")
    assert len(memory.lint(code="two-homes").diagnostics) == count
