"""`Verbs`, the basic writes that commands are built from."""

from collections.abc import Callable, Collection, Iterable, Mapping

from memfold.errors import UsageError
from memfold.layout.planner import Fact
from memfold.markdown.header import Value
from memfold.markdown.note import Note
from memfold.notes.edit import edit
from memfold.notes.forget import forget, purge
from memfold.notes.move import move
from memfold.notes.remember import remember
from memfold.store.transaction import Extension, Outcome, Transaction


class Verbs(Extension):
    """Create, edit, move and delete notes in a transaction. A built-in layout may override any of these."""

    def initialise(self, language: str | None = None) -> None:
        """Create the files and folders of an empty store, without overwriting any."""
        if language:
            raise UsageError(
                "bad-usage", "this layout creates no pages, so it takes no language. Leave out --language."
            )
        tx, planner = self.tx, self.tx.planner
        for name, rules in ((tx.reading.index_name, planner.index_rules), (tx.reading.log_name, planner.log_rules)):
            if name and rules and not tx.indexes.files_above("", name):
                tx.change.write(name, rules.blank, shared=True)
        tx.change.new_folders += planner.initial_folders

    def remember(self, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
        outcome = remember(self.tx, fact, overwrite=overwrite, reason=reason, supersedes=supersedes)
        if supersedes:
            self.after_superseding(supersedes.path, outcome.path)
        return outcome

    def warn_of_gaps(self, fact: Fact, path: str) -> None:
        """Warn if a fact that the caller has just saved lacks something that the convention asks for."""

    def after_superseding(self, old: str, new: str) -> None:
        """Make any further changes that the layout needs when one note has superseded another."""

    def edit(self, note: Note, text: str, reason: str) -> None:
        edit(self.tx, note, text, reason)

    def move(self, note: Note, new_id: str, reason: str | None) -> Outcome:
        return move(self.tx, note, new_id, reason, self.moves_for)

    def moves_for(self, path: str, new: str) -> dict[str, str]:
        """Return every file that moves with a note, and where it goes."""
        return {path: new}

    def forget(self, note: Note, reason: str) -> Outcome:
        return forget(self.tx, note, reason)

    def purge(self, path: str) -> None:
        purge(self.tx, path)

    # The rest are called only for a layout that keeps several facts, as entries, in one file.

    def edit_entry(
        self, note: Note, key: str, reword: Callable[[str], str], fields: Mapping[str, Value], reason: str | None
    ) -> Outcome:
        raise NotImplementedError

    def forget_entry(self, note: Note, key: str, reason: str) -> Outcome:
        raise NotImplementedError

    def supersede_entry(self, note: Note, key: str, save_successor: Callable[[str], Outcome]) -> Outcome:
        """Retire an entry. `save_successor` saves the new fact, given the remark that links it to the old one."""
        raise NotImplementedError

    def purge_entry(self, note: Note, key: str | None, earlier: Iterable[str], touched: Collection[str]) -> None:
        raise NotImplementedError


def verbs_of(tx: Transaction) -> Verbs:
    """Return the `Verbs` of the transaction's layout."""
    return tx.extension(Verbs)
