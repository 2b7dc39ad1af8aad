"""The words of the pages that memfold starts, in Traditional Chinese and in English."""

import re
from typing import NamedTuple

from memfold.errors import UsageError


class Words(NamedTuple):
    zh: str
    en: str

    @property
    def pattern(self) -> str:
        """Finds a heading in either language, by how it starts."""
        return f"{re.escape(self.zh[:4])}|{re.escape(self.en.partition(' &')[0])}"


def language_named(name: str) -> str:
    if re.fullmatch(r"zh(?:[-_](?:hant|tw|hk))?|(?:traditional[ -])?chinese|繁體中文|中文", name, re.IGNORECASE):
        return "zh"
    if re.fullmatch(r"en(?:[-_]\w+)?|english", name, re.IGNORECASE):
        return "en"
    raise UsageError("bad-usage", f"there are no pages in `{name}`. Choose zh-Hant or en.")


SECTIONS = {
    "person": (
        Words("基本資料", "Basic Info"),
        Words("背景與往來", "Background & History"),
        Words("重要話題與決定", "Key Topics & Decisions"),
    ),
    "org": (
        Words("概況", "Overview"),
        Words("主要聯絡人", "Key Contacts"),
        Words("合作專案與紀錄", "Projects & Track Record"),
    ),
    "project": (
        Words("範圍與目標", "Scope & Objectives"),
        Words("里程碑與現況", "Key Milestones & Status"),
        Words("相關人物與組織", "Related People & Organizations"),
    ),
    "core": (Words("情境與經歷", "Context & Core Experience"), Words("影響與改變", "Impact & Transformation")),
    "belief": (
        Words("原則", "Core Values & Principle Statement"),
        Words("演變與佐證", "Evolution & Supporting Experiences"),
    ),
    "persona": (Words("角色", "Role"), Words("語氣", "Tone"), Words("界線", "Boundaries")),
    "identity": (
        Words("基本資料", "Basics"),
        Words("自我描述標籤", "Labels"),
        Words("目前角色與目標", "Current role and goals"),
        Words("關鍵關係", "Key relationships"),
    ),
}
# Where an entity's page lists the events that concern it.
HISTORY = {"person": SECTIONS["person"][1], "org": SECTIONS["org"][2], "project": SECTIONS["project"][1]}

SCOPE, STATE = Words("範圍", "Scope"), Words("現況", "Current state")
PARTS, PROJECTS, NOTES = Words("分區", "Sections"), Words("專案", "Projects"), Words("散記", "Loose notes")
NAMING, UPKEEP = Words("命名與結構的理由", "Why this name and shape"), Words("維護清單", "Upkeep")
CORES, ISLANDS = Words("核心記憶", "Core memories"), Words("島嶼", "Islands")

TITLES = {
    "persona": Words("顧問人設", "Persona"),
    "identity": Words("我是誰", "Identity"),
    "glossary": Words("術語表", "Glossary"),
}
EMAIL, RECORDING = Words("電子郵件", "E-mail"), Words("錄音位置", "Recording")
ATTACHMENTS, TRANSCRIPT = Words("附件", "Attachments"), Words("逐字稿", "Transcript")

TEMPLATE_FIELDS = {
    "People": ("person", 'company: "[[memorbs/Long-Term/Orgs/{Org}|{Org}]]"\nrole: "{Role}"\n'),
    "Org": ("org", 'industry: "{Industry}"\ndomain: []\n'),
    "Project": ("project", 'target_date: "{YYYY-MM-DD}"\n'),
    "Core": ("core", ""),
    "Belief": ("belief", "derived_from: []\n"),
    "Persona": ("persona", ""),
    "Identity": ("identity", ""),
}

INSTRUCTIONS = """\
<!-- memOrb:start -->
# Memory (memOrb)
- Memory lives in `memorbs/`. Write nowhere else in this vault, and write through `memfold`.
- At the start of a conversation, run `memfold context`.
- Before answering from memory, run `memfold recall "QUESTION"`, then `memfold show ID`.
- When the user tells of an experience or a decision, save it with `memfold remember`.
- Look up an unfamiliar term with `memfold orb glossary TERM`.
<!-- memOrb:end -->
"""
