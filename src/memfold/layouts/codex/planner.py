"""The ad hoc notes through which Codex takes additions and corrections to its memory."""

import re
import unicodedata

from memfold.layout import Fact, Planner
from memfold.layouts.codex import SUMMARY

_NOTES = "extensions/ad_hoc/notes"


class CodexPlanner(Planner):
    title_as_heading = True
    saves_derived_description = False
    read_only_advice = "Codex generates it. Save a correction with `memfold remember`, and Codex will take that in."

    def may_change(self, path: str) -> bool:
        return path.startswith(f"{_NOTES}/") or path == ".memfold.toml"

    def folder_for(self, fact: Fact) -> str:
        return _NOTES

    def stem_for(self, fact: Fact) -> str:
        """Return the only form of name that Codex itself accepts: the time, and then lower-case ASCII words."""
        title = unicodedata.normalize("NFKD", fact.title or "").encode("ascii", "ignore").decode()
        slug = "-".join(re.findall("[a-z0-9]+", title.lower()))[:70].rstrip("-")
        return f"{self.now:%Y-%m-%dT%H-%M-%S}-{slug or 'note'}"

    def startup_files(self) -> list[str]:
        return [SUMMARY] if (self.root / SUMMARY).is_file() else []
