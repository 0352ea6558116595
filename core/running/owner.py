"""A run's owner: hands out chunks, stores what comes back, and keeps the record current."""

import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import suppress
from dataclasses import dataclass

from assim.core.errors import RunError
from assim.core.history.record import Record, Status
from assim.core.history.run import read_chunks
from assim.core.history.writer import Writer
from assim.core.results.report import Report
from assim.core.running.plan import Plan
from assim.core.running.summary import Summariser
from assim.core.running.task import Task
from assim.core.running.tracker import Tracker
from assim.core.running.workers import Outcome, Workers
from assim.core.training.driver import messenger, to_stderr

ATTEMPTS = 4  # at one chunk, when workers die under it
RECORD_INTERVAL, REPORT_INTERVAL = 0.5, 2.0  # seconds
REPORT_SHARE = 0.03  # partial reports take at most this much of one core


@dataclass(frozen=True)
class Watcher:
    """Whoever started the run. `update` is called about ten times a second."""

    update: Callable[[Record], None] = lambda record: None
    tell: Callable[[str], None] = to_stderr


class Owner:
    def __init__(self, plan: Plan, writer: Writer, workers: Workers, watcher: Watcher) -> None:
        self.plan, self.writer, self.workers, self.watcher = plan, writer, workers, watcher
        self.record = writer.record
        self.tracker = Tracker(plan, self.record.progress.seconds)
        self.summariser = Summariser(plan)
        self.waiting: deque[int] = deque()
        self.in_flight: dict[Outcome, int] = {}
        self.deaths: Counter[int] = Counter()
        self.told: set[str] = set()
        self.record_due = 0.0
        self.report_due = time.monotonic() + REPORT_INTERVAL / 2

    def run(self) -> None:
        """Train until done or stopped. Ctrl-C is raised again once the run is safely stored."""
        status: Status = "failed"
        token = messenger.set(self.tell)
        try:
            try:
                self.recover()
                status = "finished" if self.train() else "stopped"
            finally:
                self.salvage()
                self.workers.close()
            if status == "finished":
                self.conclude()
        except KeyboardInterrupt:
            status = "stopped"
            raise
        except OSError as error:
            status, self.record.error = "failed", f"The run could not be stored: {error}."
        except Exception as error:
            status, self.record.error = "failed", str(error) or type(error).__name__
        finally:
            messenger.reset(token)
            self.sign_off(status)

    def recover(self) -> None:
        """Take up the chunks that an earlier sitting finished."""
        stored = read_chunks(self.writer.folder)
        for number, columns in stored.items():
            self.summariser.add(number, columns)
            self.tracker.finish(number, columns)
        self.tracker.start()
        self.waiting.extend(n for n in range(len(self.plan.chunks)) if n not in stored)

    def train(self) -> bool:
        while self.waiting or self.in_flight:
            if self.writer.asked_to_stop:
                return False
            capacity = self.workers.capacity
            while self.waiting and len(self.in_flight) < capacity:
                self.submit(self.waiting.popleft())
            finished, _ = wait(self.in_flight, timeout=0.1, return_when=FIRST_COMPLETED)
            for notice in self.workers.notices():
                if notice.message:
                    self.tell(notice.message)
                elif notice.chunk in self.in_flight.values():
                    self.tracker.hear(notice)
            for outcome in finished:
                self.collect(outcome)
            self.publish()
        return True

    def submit(self, number: int) -> None:
        chunk = self.plan.chunks[number]
        point = self.plan.study.points[chunk.point]
        self.in_flight[self.workers.submit(Task(number, chunk, point.values, point.experiment))] = (
            number
        )

    def collect(self, outcome: Outcome) -> None:
        number = self.in_flight[outcome]
        if outcome.cancelled():
            raise RunError("The cluster cancelled the work. Its scheduler may have stopped.")
        if isinstance(outcome.exception(), BrokenExecutor):
            self.deaths[number] += 1
            if self.deaths[number] == ATTEMPTS:
                raise RunError(
                    f"Workers died {ATTEMPTS} times on the same trials. They may be running out "
                    "of memory, or the experiment may be crashing them."
                )
            self.tell("A worker died. It is being replaced, and its trials redone.")
            self.waiting.appendleft(self.in_flight.pop(outcome))
            return
        columns = outcome.result()
        self.writer.save_chunk(number, columns)
        del self.in_flight[outcome]  # only now, so that `salvage` retries an interrupted save
        self.summariser.add(number, columns)
        self.tracker.finish(number, columns)

    def salvage(self) -> None:
        """Store the chunks that were finished but not yet collected when the run was cut short."""
        for outcome in list(self.in_flight):
            if outcome.done() and not outcome.cancelled() and not outcome.exception():
                with suppress(OSError):
                    self.collect(outcome)

    def publish(self) -> None:
        self.record.progress = self.tracker.progress()
        self.watcher.update(self.record)
        now = time.monotonic()
        if now >= self.record_due:
            self.writer.save()
            self.record_due = now + RECORD_INTERVAL
        if now >= self.report_due and (self.waiting or self.in_flight):
            spent = time.thread_time()
            self.save_partial_report(live=True)
            spent = time.thread_time() - spent
            # The first report also pays for imports, which must not delay the second.
            self.report_due = time.monotonic() + min(
                max(REPORT_INTERVAL, spent / REPORT_SHARE), 5 + 10 * spent
            )

    def save_partial_report(self, *, live: bool) -> None:
        try:
            report = self.summariser.report(complete=False)
        except RunError:  # if it is more than missing rows, the final report will say so
            report = Report(partial=True)
        if live and (curves := self.tracker.error_curves()):
            report.items.insert(0, curves)
        self.writer.save_report(report)

    def conclude(self) -> None:
        report = self.summariser.report(complete=True)
        self.writer.save_report(report)
        self.record.verdicts = dict(Counter(str(claim.verdict) for claim in report.claims))

    def sign_off(self, status: Status) -> None:
        self.record.status = status
        self.tracker.abandon()
        self.record.progress = self.tracker.progress().model_copy(update={"remaining": None})
        try:
            if status != "finished":
                with suppress(OSError):
                    self.save_partial_report(live=False)
            self.writer.save()
        except OSError as error:
            raise RunError(
                f"Run {self.record.id} could not be stored ({error.strerror}). Its finished trials "
                f"are safe. Make room, then: assim resume {self.record.id}"
            ) from None
        finally:
            self.writer.close()

    def tell(self, message: str) -> None:
        if message not in self.told:
            self.told.add(message)
            self.watcher.tell(message)
