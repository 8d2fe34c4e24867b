"""The one way in which files are changed, and changed back. Every method blocks, except `close`."""

import asyncio
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from aigo_desktop.changes import disk
from aigo_desktop.changes.actions import drafts_of
from aigo_desktop.changes.baseline import Baseline, Snapshot
from aigo_desktop.changes.blobs import Blobs
from aigo_desktop.changes.claims import Claim, Claims, Mutex
from aigo_desktop.changes.expiry import expire
from aigo_desktop.changes.performer import Performer, Problem
from aigo_desktop.changes.records import Records, TurnRecord
from aigo_desktop.changes.steps import Entry, Step, Turn, is_folder
from aigo_desktop.changes.summary import MAX_DIFFED_SIZE, Change, TurnChanges, net_changes
from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.settings_store import SettingsStore
from aigo_desktop.system.errors import AigoError
from aigo_desktop.system.no_follow import open_for_reading

log = logging.getLogger(__name__)

TIDY_EVERY_SECONDS = 600
TIDY_AFTER_SHARE_OF_ROOM = 0.02


class Journal:
    def __init__(self, paths: DataPaths, settings: SettingsStore) -> None:
        self._settings = settings
        self._folder = paths.root / "undo"
        self._records = Records(self._folder / "journal.sqlite")
        self._blobs = Blobs(self._folder / "files")
        self._baseline = Baseline(self._records, self._blobs, self._folder / "baseline.lock")
        self._claims = Claims(self._records.database, self._folder / "claims", self._recover)
        self._undoing = Mutex(self._folder / "undo.lock")
        self._making_folders = threading.Lock()
        self._tidier = ThreadPoolExecutor(1, "aigo-undo")
        self._next_tidy = 0.0

    @property
    def room(self) -> int:
        """The most bytes that one change may save."""
        return self._settings.current.undo.max_size_mb * 1_000_000

    @property
    def room_for_code(self) -> int:
        """Half, so that saving a large folder for code does not push all history out."""
        return self.room // 2

    def apply(self, turn: Turn, steps: Sequence[Step], check: disk.Check) -> tuple[Problem | None, bool]:
        """All or nothing. Gives the problem, if there was one, and whether all is as it was before."""
        with self._changing(turn):
            performer = Performer(turn, self._records, self._blobs, self.room, check, stop_at_problem=True)
            # Parallel calls may need the same new folder, which must be journalled before anything in it.
            folders = list(takewhile(lambda step: step.before is None and is_folder(step.after), steps))
            with self._making_folders:
                performer.perform(folders)
            performer.perform(steps[len(folders) :])
            if not performer.problems:
                return None, False
            rollback = Performer(turn, self._records, self._blobs, self.room, forward=False)
            rollback.perform(performer.taken)
            self._records.write(turn, [], forgetting=[step for step in performer.taken if not step.applied])
            return performer.problems[0], not rollback.problems

    def apply_each(self, turn: Turn, steps: Sequence[Step], check: disk.Check) -> list[Problem]:
        """Takes every step that can be taken."""
        with self._changing(turn):
            performer = Performer(turn, self._records, self._blobs, self.room, check)
            performer.perform(steps)
            return performer.problems

    def undo(self, turn: Turn) -> list[Problem]:
        """Leaves alone whatever has changed since. After a passing fault, such as a full disk, it can be repeated."""
        with self._undoing.held(), self._changing(turn):
            problems = self._replay(turn, forward=False)
            self._records.mark(turn, undone=not any(isinstance(each.error, OSError) for each in problems))
            return problems

    def redo(self, turn: Turn) -> list[Problem]:
        with self._undoing.held(), self._changing(turn):
            self._records.mark(turn, undone=False)
            problems = self._replay(turn, forward=True)
            self._records.mark(turn, undone=any(isinstance(each.error, OSError) for each in problems))
            return problems

    def turns(self, conversation_id: str) -> list[TurnRecord]:
        """Those that changed files, oldest first."""
        if not self._folder.exists():
            return []
        if self._claims.all():
            self._claims.finish_abandoned()
        self._tidy_soon()
        return self._records.turns(conversation_id)

    def changes(self, turn: Turn) -> TurnChanges | None:
        """None if the turn changed nothing, or has expired."""
        record = next((each for each in self.turns(turn.conversation_id) if each.turn == turn), None)
        if record is None:
            return None
        steps = [step for step in self._records.steps(turn) if record.undone or step.applied or step.problem]
        changes = net_changes(steps)
        return TurnChanges(turn, changes, record.undone) if changes else None

    def diff(self, change: Change) -> str:
        return change.diff(self.read(change.origin, change.before), self.read(change.path, change.after))

    def read(self, path: Path, entry: Entry | None) -> bytes | None:
        """Exactly the bytes that the entry stands for, if they are few and still at hand."""
        if entry is None:
            return b""
        if entry.digest and entry.size <= MAX_DIFFED_SIZE:
            stored = self._blobs.has(entry.digest)
            with suppress(OSError), self._blobs.open(entry.digest) if stored else open_for_reading(path) as file:
                data = file.read(entry.size + 1)
                return data if disk.digest_of(data) == entry.digest else None
        return None

    def claim_folder(self, turn: Turn, folder: Path) -> Claim | None:
        """For code that is about to run there. None means: not yet. `end_watch` must follow."""
        self._create()
        return self._claims.claim_folder(turn, folder)

    def begin_watch(self, claim: Claim, check: disk.Check) -> Snapshot:
        return self._baseline.begin(claim, self._claims, self.room_for_code, check)

    def end_watch(self, claim: Claim) -> Snapshot:
        try:
            begun = any(each.id == claim.id and each.watching for each in self._claims.all())
            snapshot = self._baseline.finish(claim, self.room_for_code) if begun else {}
        except BaseException:
            self._claims.abandon(claim)
            raise
        self._claims.release(claim)
        self._tidy_soon()
        return snapshot

    def size(self) -> int:
        return sum(self._blobs.sizes().values()) if self._blobs.folder.exists() else 0

    def tidy(self, everything: bool = False) -> bool:
        """Applies the limits, or empties the store. False if files are being changed just now."""
        self._create()
        with self._claims.frozen() as live:
            if not live:
                max_days = 0 if everything else self._settings.current.undo.max_age_days
                expire(self._records, self._blobs, self._folder / "outbox", self.room, max_days)
                self._next_tidy, self._blobs.bytes_added = time.monotonic() + TIDY_EVERY_SECONDS, 0
            return not live

    async def close(self) -> None:
        await asyncio.to_thread(self._tidier.shutdown)
        self._records.database.close()

    @contextmanager
    def _changing(self, turn: Turn) -> Iterator[None]:
        self._create()
        with self._claims.holding(turn):
            yield
        self._tidy_soon()

    def _replay(self, turn: Turn, forward: bool) -> list[Problem]:
        steps = self._records.steps(turn)
        if not steps:
            raise AigoError("These changes have expired from the undo history. Deleted files are in the trash.")
        settled = [step for step in steps if step.applied == forward and step.problem]
        for step in settled:
            step.problem = ""
        self._records.write(turn, settled)
        performer = Performer(turn, self._records, self._blobs, self.room, forward=forward)
        performer.perform([step for step in steps if step.applied != forward])
        return performer.problems

    def _recover(self, claim: Claim) -> None:
        if claim.watching:
            self._baseline.finish(claim, self.room_for_code)
        elif claim.folder is None:
            for step in self._records.steps(claim.turn):
                for draft in drafts_of(step):
                    disk.discard(draft)

    def _create(self) -> None:
        self._blobs.folder.mkdir(parents=True, exist_ok=True)

    def _tidy_soon(self) -> None:
        def tidy_if_due() -> None:
            try:
                grown = self._blobs.bytes_added > self.room * TIDY_AFTER_SHARE_OF_ROOM
                if grown or time.monotonic() >= self._next_tidy:
                    self.tidy()
            except (OSError, AigoError) as error:
                log.warning("The undo store could not be tidied: %s", error)

        with suppress(RuntimeError):  # the app is closing
            self._tidier.submit(tidy_if_due)
