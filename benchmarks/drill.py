"""Two replicas under mixed load, while one is killed and then the engine is."""

import itertools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.replicas import Answer, Client, Replica, tell_engine
from benchmarks.timing import BenchmarkError

BOTH, ONE, OUTAGE, BACK = PHASES = ("two replicas", "one killed", "engine down", "engine back")
_SECONDS_A_PHASE = 15
_LONGEST_DRILL = 600
# What a client gives a write to be found, and the engine to be used again.
_PATIENCE = 30
_QUESTIONS_A_ROUND = 3


class Request(NamedTuple):
    """`phase` is None for one that was under way while something was stopped or started."""

    phase: str | None
    kind: str
    status: int
    code: str | None
    seconds: float


@dataclass
class Drill:
    replicas: tuple[Replica, Replica]
    questions: Sequence[str]
    requests: list[Request] = field(default_factory=list)
    acknowledged: list[str] = field(default_factory=list)
    # From a write's answer to the end of the first search that found it through the other replica.
    delays: list[float] = field(default_factory=list)
    # How many of those writes the very first search found.
    found_at_once: int = 0
    _on_survivor: set[int] = field(default_factory=set)
    _phase: str | None = None
    _is_over: bool = False

    def run(self, clients: int) -> None:
        with ThreadPoolExecutor(clients) as pool:
            working = [pool.submit(self._work, number) for number in range(clients)]
            try:
                self._hold(BOTH)
                self.replicas[1].process.kill()
                self._await_survivor(clients)
                self._hold(ONE)
                tell_engine("stop")
                try:
                    self._hold(OUTAGE)
                finally:
                    tell_engine("start")
                self._await_search()
                self._hold(BACK)
            finally:
                self._is_over = True
        for each in working:
            each.result()

    def _hold(self, phase: str) -> None:
        self._phase = phase
        time.sleep(_SECONDS_A_PHASE)
        self._phase = None

    def _await_survivor(self, clients: int) -> None:
        """Each client finishes its round before it notices the death, as behind a load balancer."""
        deadline = time.monotonic() + _PATIENCE
        while len(self._on_survivor) < clients and time.monotonic() < deadline:
            time.sleep(0.1)

    def _await_search(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        with self.replicas[0].client() as client:
            while client.recall(self.questions[0]).status != 200:
                if time.monotonic() > deadline:
                    raise BenchmarkError("search did not come back with the engine.")
                time.sleep(0.1)

    def _work(self, number: int) -> None:
        questions, deadline = itertools.cycle(self.questions[number:]), time.monotonic() + _LONGEST_DRILL
        with self.replicas[0].client() as first, self.replicas[1].client() as second:
            for round in itertools.count():
                if self._is_over or time.monotonic() > deadline:
                    return
                if self.replicas[1].process.poll() is not None:
                    self._on_survivor.add(number)
                pair = (first, first if number in self._on_survivor else second)
                own, other = pair[:: 1 if number % 2 else -1]
                self._round(own, other, f"drill{number}x{round}", [next(questions) for _ in range(_QUESTIONS_A_ROUND)])

    def _round(self, own: Client, other: Client, name: str, questions: list[str]) -> None:
        note = {"text": f"The crate is marked {name}.", "name": name}
        if self._timed("write", own.ask, "POST", "/notes", note).status == 200:
            self.acknowledged.append(name)
            if own is not other:
                self._await_note(other, name)
            self._timed("read", own.ask, "GET", f"/notes/{name}")
        for question in questions:
            self._timed("search", own.recall, question)

    def _await_note(self, client: Client, name: str) -> None:
        start, searches = time.monotonic(), 1
        while name not in (answer := self._timed("search", client.recall, name)).ids:
            if not answer.status:
                return  # that replica has been killed
            if time.monotonic() - start > _PATIENCE:
                break
            searches += 1
            time.sleep(0.05)
        self.delays.append(time.monotonic() - start)
        self.found_at_once += searches == 1

    def _timed(self, kind: str, ask: Callable[..., Answer], *arguments: object) -> Answer:
        phase, start = self._phase, time.monotonic()
        answer = ask(*arguments)
        code = answer.body.get("error", {}).get("code")
        seconds = time.monotonic() - start
        self.requests.append(Request(phase if phase == self._phase else None, kind, answer.status, code, seconds))
        return answer
