# `make docs` writes this file from the command table.

import os
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from memfold import results

class Commands:
    async def remember(
        self,
        text: str,
        *,
        title: str | None = None,
        description: str | None = None,
        type: str | None = None,
        tag: str | Sequence[str] = (),
        name: str | None = None,
        source: str | None = None,
        why: str | None = None,
        how: str | None = None,
        visibility: str | None = None,
        supersedes: str | None = None,
        expires: str | date | None = None,
        scope: str | None = None,
        section: str | None = None,
        cue: str | None = None,
        issue: str | None = None,
        overwrite: bool = False,
        semantic: bool | None = None,
        reason: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Remembered:
        """Save a fact as a note, with its index line and log entry."""
    async def recall(
        self,
        query: str,
        *,
        k: int | None = None,
        budget: int | None = None,
        offset: int = 0,
        all: bool = False,
        conversations: bool | None = None,
        scope: str | None = None,
        type: str | None = None,
        tag: str | Sequence[str] = (),
        since: str | date | None = None,
        until: str | date | None = None,
        as_of: str | date | None = None,
        archived: bool = False,
        semantic: bool | None = None,
        rerank: bool = False,
        explain: bool = False,
    ) -> results.Recalled:
        """Find the notes that answer a question, best first."""
    async def show(
        self,
        id: str | os.PathLike[str],
        *,
        section: str | None = None,
        lines: str | None = None,
        scope: str | None = None,
        peek: bool = False,
    ) -> results.Shown:
        """Read one note or part of it, or the exchange around a hit in a past conversation."""
    async def list(
        self,
        *,
        k: int | None = None,
        offset: int = 0,
        scope: str | None = None,
        type: str | None = None,
        tag: str | Sequence[str] = (),
        since: str | date | None = None,
        until: str | date | None = None,
        as_of: str | date | None = None,
        archived: bool = False,
    ) -> results.Listed:
        """List the notes, by scope and id."""
    async def context(
        self,
        *,
        budget: int | None = None,
        scope: str | None = None,
        issue: str | None = None,
        path: str | Sequence[str] = (),
        include: str | Sequence[str] = (),
        source_file: str | os.PathLike[str] | None = None,
        tracker: str | None = None,
    ) -> results.Context:
        """Print what an agent should read at the start of a conversation."""
    async def edit(
        self,
        id: str | os.PathLike[str],
        *,
        set: Mapping[str, Any] | Sequence[str] | str = (),
        unset: str | Sequence[str] = (),
        append: str | None = None,
        section: str | None = None,
        replace: Sequence[str] | None = None,
        supersedes: str | None = None,
        scope: str | None = None,
        if_hash: str | None = None,
        reason: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Written:
        """Change part of a note, and leave the rest exactly as it is."""
    async def move(
        self,
        id: str | os.PathLike[str],
        new: str | None = None,
        *,
        scope: str | None = None,
        if_hash: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> results.Written:
        """Rename a note and rewrite every link to it and from it, or move a fact to another scope."""
    async def forget(
        self,
        id: str | os.PathLike[str],
        *,
        purge: bool = False,
        scope: str | None = None,
        if_hash: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> results.Written:
        """Delete a note and its index lines, or archive it where the layout does."""
    async def init(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        layout: str | None = None,
        language: str | None = None,
        add_instructions: bool = False,
        dry_run: bool = False,
    ) -> results.Initialized:
        """Make a store, or adopt a folder of notes as your own. Nothing is overwritten."""
    async def where(self) -> results.Located:
        """Say which stores a command that is run here would use, and why."""
    async def stores(
        self, *, add: str | os.PathLike[str] | None = None, remove: str | os.PathLike[str] | None = None
    ) -> results.Stores:
        """List the stores that `recall --all` searches."""
    async def users(self, *, erase: str | None = None) -> results.ListedUsers:
        """List the users whose memory an application keeps under this store, or erase one."""
    async def trust(self, *, remove: bool = False) -> results.Trusted:
        """Trust the memory that is committed in this project, so that hooks and `context` give it to your agents."""
    async def disable(self) -> results.Switched:
        """Turn memory off for this project: hooks are silent, and tools say that it is off. No note is changed."""
    async def enable(self) -> results.Switched:
        """Turn memory on again for this project."""
    async def adopt(self, folder: str | os.PathLike[str] | None = None, *, dry_run: bool = False) -> results.Adopted:
        """Take over the local memory that this project had at a former path, so that Claude Code loads it again."""
    async def sync(
        self,
        *,
        remote: str | os.PathLike[str] | None = None,
        exclude: str | Sequence[str] = (),
        include: str | Sequence[str] = (),
        status: bool = False,
        stop: bool = False,
        dry_run: bool = False,
    ) -> results.SyncResult:
        """Merge your memory with a git remote, so that all your machines have the same."""
    async def history(self, id: str | None = None, *, k: int = 20, offset: int = 0) -> results.Changes:
        """List memfold's writes to all scopes, newest first, each with its diff."""
    async def undo(self, change: int | None = None, *, dry_run: bool = False) -> results.Undone:
        """Undo a write, if its notes have not changed since."""
    async def reindex(
        self, *, from_okf: bool = False, duckdb: str | os.PathLike[str] | None = None
    ) -> results.Reindexed:
        """Rebuild the catalog from the files. Every command keeps it up to date, so this is rarely needed."""
    async def lint(
        self,
        *,
        code: str | Sequence[str] = (),
        path: str | Sequence[str] = (),
        all: bool = False,
        scope: str | None = None,
        okf: bool = False,
        fix: bool = False,
        dry_run: bool = False,
    ) -> results.Linted:
        """Check headers, links, the index and the log. Exits with 1 if there are errors."""
    async def links(self, id: str | os.PathLike[str], *, scope: str | None = None) -> results.Links:
        """List a note's links, and the notes that link to it. A wikilink may lead to another scope."""
    async def related(
        self,
        id: str | os.PathLike[str] | None = None,
        *,
        area: str | Sequence[str] = (),
        issue: str | None = None,
        path: str | Sequence[str] = (),
        source_file: str | os.PathLike[str] | None = None,
        tracker: str | None = None,
        k: int = 10,
    ) -> results.Related:
        """Rank a note's neighbours, by links, tags and text, or tell what happened before in an area or at a path."""
    async def review(
        self,
        *,
        against: str | os.PathLike[str] | None = None,
        check_urls: bool = False,
        semantic: bool | None = None,
        all: bool = False,
        scope: str | None = None,
        code: str | Sequence[str] = (),
        path: str | Sequence[str] = (),
    ) -> results.Reviewed:
        """List notes that may be duplicates, contradictory or out of date, each with a suggested command."""
    async def suggest(self, *, k: int = 20, offset: int = 0, dismiss: str | Sequence[str] = ()) -> results.Suggested:
        """List the preferences, corrections and decisions in this project's conversations that no note holds."""
    async def merge(
        self,
        first: str | os.PathLike[str],
        second: str | os.PathLike[str],
        *,
        into: str | os.PathLike[str] | None = None,
        text: str | None = None,
        scope: str | None = None,
        reason: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Written:
        """Merge two notes into one, with the sources, tags and names of both, and update the links to them."""
    async def doctor(self) -> results.Examined:
        """Check the store, its catalog, and memfold's place in each harness. Exits with 1 if there are errors."""
    async def orb_triage(
        self,
        id: str | None = None,
        *,
        to: str | None = None,
        entity: str | Sequence[str] = (),
        emotion: str | Sequence[str] = (),
        k: int = 20,
        offset: int = 0,
        dry_run: bool = False,
    ) -> results.Triaged:
        """List the orbs waiting in OrbTrack with suggested destinations, or file one of them."""
    async def orb_entity(
        self,
        name: str | None = None,
        *,
        kind: str | None = None,
        alias: str | Sequence[str] = (),
        org: str | None = None,
        role: str | None = None,
        email: str | None = None,
        domain: str | Sequence[str] = (),
        emotion: str | Sequence[str] = (),
        card: str | os.PathLike[str] | None = None,
        namesake: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Entity:
        """Find a person, organisation or project by any of its names, or create its page."""
    async def orb_island(
        self,
        name: str | None = None,
        *,
        section: str | Sequence[str] = (),
        description: str | None = None,
        why: str | None = None,
        linked_from: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Islands:
        """Create an island with its map and sections, add to one, or list all islands."""
    async def orb_attach(
        self,
        id: str | os.PathLike[str],
        file: str | os.PathLike[str],
        *,
        name: str | None = None,
        recording: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Written:
        """Attach a document to an orb, which becomes a bundle. Audio and video are refused."""
    async def orb_glossary(
        self,
        term: str | None = None,
        *,
        definition: str | None = None,
        alias: str | Sequence[str] = (),
        entity: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Glossary:
        """Look up a term, or add to the glossary."""
    async def orb_dream(
        self, *, plan: Mapping[str, Any] | str | None = None, allow_secret: bool = False, dry_run: bool = False
    ) -> results.Dreamed:
        """Gather the month's notes for review or, with a plan, write Core and Belief orbs and rotate the journal."""
    async def orb_relink(self, old: str, new: str, *, dry_run: bool = False) -> results.Written:
        """Repair the links to a page that was moved or renamed by hand. `lint` proposes this command."""
    async def checkpoint(
        self,
        *,
        trigger: str | None = None,
        daily: str | Sequence[str] = (),
        fact: str | Sequence[str] = (),
        decision: str | Sequence[str] = (),
        shared: str | Sequence[str] = (),
        section: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Checkpointed:
        """Save daily entries, facts, decisions and shared facts as one change. Each text flag can be repeated."""
    async def weekly(
        self,
        *,
        week: str | None = None,
        plan: Mapping[str, Any] | str | None = None,
        summary: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Weekly:
        """Gather a week's daily notes for review or, with a plan, write its summary, save facts and archive notes."""
    async def export_okf(
        self,
        *,
        visibility: str | None = None,
        output: str | os.PathLike[str] | None = None,
        public_if: str | Sequence[str] = (),
        public_path: str | Sequence[str] = (),
        allow: str | Sequence[str] = (),
        dry_run: bool = False,
    ) -> results.Exported:
        """Write the store as an Open Knowledge Format bundle that other tools can read."""
    async def import_okf(
        self,
        path: str | os.PathLike[str],
        *,
        into: str | None = None,
        force: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> results.Imported:
        """Import an OKF bundle into the store, converting it to the store's layout. One `undo` reverts the import."""
    async def migrate(
        self, *, to: str | None = None, output: str | os.PathLike[str] | None = None, dry_run: bool = False
    ) -> results.Migrated:
        """Upgrade legacy project memory to an OKF bundle in place, or convert a store to another layout."""
    async def sql(self, query: str, *, timeout: int = 30, csv: bool = False) -> results.Table:
        """Query the notes, tags, links and citations with read-only SQL."""
    async def capture(
        self,
        keys: str | Sequence[str] = (),
        *,
        since: str | date | None = None,
        commits: bool = False,
        code: str | os.PathLike[str] | None = None,
        source_file: str | os.PathLike[str] | None = None,
        tracker: str | None = None,
        visibility: str | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> results.Captures:
        """Record finished issues and their sub-issues as capsules: notes that cite their sources."""
    async def sync_docs(
        self, *, since_last_sync: bool = False, check: bool = False, dry_run: bool = False
    ) -> results.Synced:
        """Update each area's topic doc from its capsules. Only the doc's managed block is changed."""
    async def install(
        self,
        harness: str | None = None,
        *,
        scope: str = "user",
        unpin: bool = False,
        semantic: bool | None = None,
        dry_run: bool = False,
    ) -> results.Installed:
        """Add memfold's MCP server, hooks and skills to your agents' settings, and index their past conversations."""
    async def uninstall(
        self, harness: str | None = None, *, scope: str = "user", dry_run: bool = False
    ) -> results.Installed:
        """Remove what `install` added to your agents' settings. Your notes are not changed."""
    async def token_create(
        self,
        *,
        scope: str | None = None,
        name: str | None = None,
        expires: str | date | None = None,
        user: str | None = None,
    ) -> results.NewToken:
        """Make a bearer token for `serve`."""
    async def token_list(self) -> results.ListedTokens:
        """List the store's tokens, without their secrets."""
    async def token_revoke(self, id: str) -> results.Revoked:
        """Revoke a token. A running server refuses it from its next request."""
