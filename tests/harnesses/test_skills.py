"""The skills that ship in the package."""

import re
from importlib.resources import files
from pathlib import Path

import pytest
import skills_ref

from memfold.commands.table import NAMES
from memfold.layouts.tiered import TRIGGERS

SKILLS = sorted(file.parent for file in Path(str(files("memfold"))).glob("skills/*/SKILL.md"))


def test_there_is_one_for_every_store_and_one_for_each_layout_with_verbs():
    assert [skill.name for skill in SKILLS] == ["memfold", "memfold-memorb", "memfold-tiered"]


def test_the_tiered_skill_teaches_every_trigger_and_what_a_fallback_is():
    text = (SKILLS[-1] / "SKILL.md").read_text(encoding="utf-8")
    taught = {trigger: when for when, trigger in re.findall(r"^\| (.*) \| `([a-z-]+)` \|$", text, re.MULTILINE)}
    assert set(TRIGGERS) <= set(taught)
    assert "model or provider" in taught["fallback"]


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)
def test_a_skill_is_valid_short_and_names_real_commands(skill):
    assert skills_ref.validate(skill) == []
    text = (skill / "SKILL.md").read_text(encoding="utf-8")
    assert len(text.encode()) < 4000
    assert set(re.findall(r"`memfold ([a-z-]+)", text)) <= {name.split()[0] for name in NAMES}
