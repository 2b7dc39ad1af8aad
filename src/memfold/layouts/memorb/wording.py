"""The headings and labels of the pages that memfold creates, in Traditional Chinese and in English."""

import re
from typing import NamedTuple

from memfold.errors import UsageError


class Phrase(NamedTuple):
    zh: str
    en: str

    @property
    def pattern(self) -> str:
        """A regular expression that matches the start of this heading in either language."""
        return f"{re.escape(self.zh[:4])}|{re.escape(self.en.partition(' &')[0])}"


def language_named(name: str) -> str:
    if re.fullmatch(r"zh(?:[-_](?:hant|tw|hk))?|(?:traditional[ -])?chinese|繁體中文|中文", name, re.IGNORECASE):
        return "zh"
    if re.fullmatch(r"en(?:[-_]\w+)?|english", name, re.IGNORECASE):
        return "en"
    raise UsageError("bad-usage", f"pages cannot be created in the language `{name}`. Choose zh-Hant or en.")


SECTIONS = {
    "person": (
        Phrase("基本資料", "Basic Info"),
        Phrase("背景與往來", "Background & History"),
        Phrase("重要話題與決定", "Key Topics & Decisions"),
    ),
    "org": (
        Phrase("概況", "Overview"),
        Phrase("主要聯絡人", "Key Contacts"),
        Phrase("合作專案與紀錄", "Projects & Track Record"),
    ),
    "project": (
        Phrase("範圍與目標", "Scope & Objectives"),
        Phrase("里程碑與現況", "Key Milestones & Status"),
        Phrase("相關人物與組織", "Related People & Organizations"),
    ),
    "core": (Phrase("情境與經歷", "Context & Core Experience"), Phrase("影響與改變", "Impact & Transformation")),
    "belief": (
        Phrase("原則", "Core Values & Principle Statement"),
        Phrase("演變與佐證", "Evolution & Supporting Experiences"),
    ),
    "persona": (Phrase("角色", "Role"), Phrase("語氣", "Tone"), Phrase("界線", "Boundaries")),
    "identity": (
        Phrase("基本資料", "Basics"),
        Phrase("自我描述標籤", "Labels"),
        Phrase("目前角色與目標", "Current role and goals"),
        Phrase("關鍵關係", "Key relationships"),
    ),
}
# The section in which an entity's page lists its events.
HISTORY = {"person": SECTIONS["person"][1], "org": SECTIONS["org"][2], "project": SECTIONS["project"][1]}

SCOPE, STATE = Phrase("範圍", "Scope"), Phrase("現況", "Current state")
PARTS, PROJECTS, NOTES = Phrase("分區", "Sections"), Phrase("專案", "Projects"), Phrase("散記", "Loose notes")
NAMING, UPKEEP = Phrase("命名與結構的理由", "Why this name and shape"), Phrase("維護清單", "Upkeep")
CORES, ISLANDS = Phrase("核心記憶", "Core memories"), Phrase("島嶼", "Islands")

TITLES = {
    "persona": Phrase("顧問人設", "Persona"),
    "identity": Phrase("我是誰", "Identity"),
    "glossary": Phrase("術語表", "Glossary"),
}
EMAIL, RECORDING = Phrase("電子郵件", "E-mail"), Phrase("錄音位置", "Recording")
SOURCE = Phrase("來源", "Source")
ATTACHMENTS, TRANSCRIPT = Phrase("附件", "Attachments"), Phrase("逐字稿", "Transcript")

# For each template, the kind of page that it is for, and the header fields that only that kind has.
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
