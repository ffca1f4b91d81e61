"""The chore that asks a language model during a crawl: about what, how much, and what happens when it fails."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from enum import Enum, auto

from seekers_gui.core.corpus.annotations import LINK
from seekers_gui.core.settings import Settings
from seekers_gui.core.status import LlmError, Message, Status
from seekers_gui.engine.chores import Turn, Work
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.engine.teacher import choosing
from seekers_gui.engine.teacher.allowance import Allowance, Backoff
from seekers_gui.engine.teacher.connection import LlmConnection
from seekers_gui.engine.teacher.items import Item
from seekers_gui.engine.teacher.judge import REQUESTS_AT_ONCE, Judge
from seekers_gui.engine.teacher.prompt import make_prompt
from seekers_gui.store import state
from seekers_gui.store.folder import Folder
from seekers_gui.store.learning import llm
from seekers_gui.store.learning.llm import Candidate

_log = logging.getLogger(__name__)
_LINKS_A_REQUEST = 32
# No more links are asked about while so many approved ones wait. One host cannot keep a polite crawl busy.
_ENOUGH_APPROVED, _APPROVED_A_HOST = 40, 20
_TOKENS_A_PAGE = 680
# A guess for the requests under way, whose cost is known only afterwards.
_TOKENS_A_REQUEST = 1500
_ANSWERS_A_REFIT = 100
_ANSWERS_A_RETRAIN = 10
_LOOK_SECONDS = 0.5
_SHARE_FOR_LOOKING = 0.05
_SLOW_SECONDS = 10.0
_LAST_PAGES_SECONDS = 20.0
_GRACE_SECONDS = 3.0
_SETTINGS = ("llm_url", "llm_model", "llm_budget", "proxy")


class _Job(Enum):
    EXAM = auto()
    LINKS = auto()
    PAGE = auto()
    LOOK = auto()
    """Reading the store for pages to ask about."""


class Teacher:
    """Has the model sit its exam, and then judge the best queued links and the doubtful pages.

    `on_change` is called when the model's answers have changed the corpus or the queues.
    """

    is_busy = False

    def __init__(
        self, folder: Folder, scheduler: Scheduler, learner: Learner, wake: asyncio.Event, on_change: Callable[[], None]
    ) -> None:
        self.notice = Status()
        """What the user should know of the model's last fault."""
        self._folder, self._db = folder, folder.db
        self._scheduler, self._learner = scheduler, learner
        self._wake, self._on_change = wake, on_change
        self._judge: Judge | None = None
        self._is_believed = False
        self._inputs: tuple[object, ...] = ()
        self._jobs: dict[asyncio.Task[None], _Job] = {}
        self._backoff = Backoff()
        # Links get some requests in any case, and more from the tokens that the pages leave.
        self._tokens = Allowance(learner.pages, first=10_000, a_page=_TOKENS_A_PAGE, most=100_000)
        self._tokens_counted = 0
        self._link_requests = Allowance(learner.pages, first=5, a_page=0.15, most=20)
        self._page_requests = Allowance(learner.pages, first=5, a_page=0.25, most=200)
        self._waiting = Allowance(learner.pages, first=_SLOW_SECONDS, a_page=0.5, most=_SLOW_SECONDS)
        self._waiting_since: float | None = None
        self._asked_links: set[int] = set()
        self._asked_pages: set[int] = set()
        self._candidates: list[Candidate] = []
        self._looked_at = (-1, -1)
        self._next_look = 0.0
        self._next_links = 0.0
        self._no_links_at = -1
        """How many pages there were when no link was left to ask about."""
        self._unlearnt_links = self._unlearnt_pages = 0

    def step(self, turn: Turn) -> None:
        self._collect()
        if not self._follow(turn.settings) or not turn.may_fetch:
            return
        for allowance in (self._tokens, self._link_requests, self._page_requests, self._waiting):
            allowance.earn(self._learner.pages)
        self._start_due_jobs(with_links=turn.settings.strategy == "learned")

    def limit(self, lookahead: int, under_way: int) -> int:
        """Returns how many requests may be under way. While answers on links are near, the crawl does not guess."""
        now = time.monotonic()
        if self._waiting_since is not None:
            self._waiting.spend(now - self._waiting_since)
        self._waiting_since = None
        is_quick = self._judge and self._judge.connection.seconds < _SLOW_SECONDS and not self._backoff.faults
        if not (is_quick and self._waiting.has_some() and (self._running(_Job.EXAM) or self._running(_Job.LINKS))):
            return lookahead
        sure = under_way + self._scheduler.outlook.sure_links()
        if sure < lookahead:
            self._waiting_since = now
        return min(lookahead, sure)

    async def finish(self, settings: Settings, must_stop: Callable[[], bool]) -> None:
        """Ends a crawl's teaching: for a short while, the model decides the pages that are still in doubt."""
        deadline = time.monotonic() + _LAST_PAGES_SECONDS
        self._page_requests.earn(self._learner.pages)
        has_retrained = False
        while time.monotonic() < deadline and not must_stop() and self._follow(settings):
            self._next_look = 0.0
            self._start_due_jobs(with_links=False)
            if self._jobs:
                await asyncio.wait(self._jobs, timeout=_LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                self._collect()
            elif self._unlearnt_pages >= _ANSWERS_A_RETRAIN and not has_retrained:
                has_retrained = True
                await self._learner.retrain()
                # The new scores may have put other pages in doubt.
                deadline = time.monotonic() + _LAST_PAGES_SECONDS
            else:
                break
        await self.close()

    async def close(self) -> None:
        """Waits a moment for the replies that are under way, since they are paid for."""
        if self._jobs:
            await asyncio.wait(self._jobs, timeout=_GRACE_SECONDS)
        for task in self._jobs:
            task.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        self._collect()
        if self._judge:
            await self._judge.connection.aclose()

    def _follow(self, settings: Settings) -> bool:
        """Keeps up with the settings, the topic and the labels. Returns whether the model may be asked now."""
        if not settings.has_llm and self._judge is None:
            return False
        chosen = tuple(getattr(settings, name) for name in _SETTINGS)
        inputs = (chosen, state.training_revision(self._db), self._folder.config.path.stat().st_mtime_ns)
        if inputs == self._inputs:
            return self._backoff.is_over()
        topic, judge = self._folder.config.topic(), self._judge
        if judge and chosen == self._inputs[0] and judge.prompt == make_prompt(self._db, topic, settings):
            self._inputs = inputs
            return self._backoff.is_over()
        if self._jobs:
            return False
        self._inputs, self._judge, self.notice = inputs, None, Status()
        if judge:
            self._start(_Job.LOOK, judge.connection.aclose())
        if settings.has_llm:
            self._judge = Judge(self._db, topic, LlmConnection(self._db, settings))
            self._is_believed, self._backoff = False, Backoff()
            self._asked_links, self._asked_pages = llm.answered(self._db, LINK), set()
            self._candidates, self._looked_at = [], (-1, -1)
            self._tokens_counted, self._no_links_at = 0, -1
        return settings.has_llm

    def _start_due_jobs(self, *, with_links: bool) -> None:
        judge = self._judge
        assert judge
        if not self._is_believed:
            if not self._running(_Job.EXAM):
                self._start(_Job.EXAM, self._qualify(judge))
            return
        standing = (self._learner.pages, self._learner.version)
        if standing != self._looked_at and time.monotonic() >= self._next_look and not self._running(_Job.LOOK):
            self._looked_at = standing
            self._start(_Job.LOOK, self._look_for_pages(judge))
        # After a fault, one request shows whether it is over. Otherwise each kind leaves room for the other.
        most = 1 if self._backoff.faults else REQUESTS_AT_ONCE
        while with_links and self._has_room(_Job.LINKS, most, most - 1) and self._start_links(judge):
            pass
        while self._has_room(_Job.PAGE, most, most // 2 if with_links else most) and self._start_page(judge):
            pass

    def _has_room(self, job: _Job, most: int, most_of_its_kind: int) -> bool:
        requests = self._running(_Job.LINKS) + self._running(_Job.PAGE)
        return requests < most and self._running(job) < max(most_of_its_kind, 1)

    def _start_links(self, judge: Judge) -> bool:
        outlook = self._scheduler.outlook
        self._tokens.spend(judge.connection.tokens - self._tokens_counted)
        self._tokens_counted = judge.connection.tokens
        has_spare_tokens = self._tokens.has_some(more_than=_TOKENS_A_REQUEST * self._running(_Job.LINKS))
        if not (self._link_requests.has_some() or has_spare_tokens) or self._no_links_at == self._learner.pages:
            return False
        if outlook.sure_links(_APPROVED_A_HOST) >= _ENOUGH_APPROVED:
            return False
        best = outlook.best_links(_LINKS_A_REQUEST, self._asked_links)
        if not best:
            self._no_links_at = self._learner.pages
        # A few links are not worth the prompt, while pages are under way that will bring more.
        if not best or (len(best) < _LINKS_A_REQUEST and time.monotonic() < self._next_links):
            return False
        self._next_links = time.monotonic() + _LOOK_SECONDS
        self._asked_links.update(best)
        links = judge.link_items(best)
        if links:
            if self._link_requests.has_some():
                self._link_requests.spend(1)
            self._start(_Job.LINKS, self._ask_about_links(judge, links))
        return bool(links)

    def _start_page(self, judge: Judge) -> bool:
        if not self._candidates:
            return False
        least = choosing.WORTH_ASKING if self._page_requests.has_some() else choosing.PRESSING
        page = choosing.likeliest(self._candidates, llm.overturned(self._db, judge.prompt.question), least)
        if page is None:
            return False
        self._candidates.remove(page)
        self._asked_pages.add(page.id)
        self._page_requests.spend(1)
        self._start(_Job.PAGE, self._ask_about_page(judge, page))
        return True

    async def _qualify(self, judge: Judge) -> None:
        await judge.qualify()
        self._is_believed = True

    async def _look_for_pages(self, judge: Judge) -> None:
        started = time.monotonic()
        found = await asyncio.to_thread(judge.candidates)
        self._candidates = [page for page in found if page.id not in self._asked_pages]
        self._next_look = started + max(_LOOK_SECONDS, (time.monotonic() - started) / _SHARE_FOR_LOOKING)

    async def _ask_about_links(self, judge: Judge, links: dict[int, Item]) -> None:
        try:
            self._scheduler.advise(await judge.judge_links(links))
        except LlmError as error:
            if not Backoff.may_be_the_items_fault(error):
                self._asked_links -= links.keys()
                self._no_links_at = -1
            raise
        self._unlearnt_links += len(links)
        if self._unlearnt_links >= _ANSWERS_A_REFIT:
            self._unlearnt_links, self._learner.order_is_stale = 0, True

    async def _ask_about_page(self, judge: Judge, page: Candidate) -> None:
        try:
            await judge.judge_page(page)
        except LlmError as error:
            if not Backoff.may_be_the_items_fault(error):
                self._asked_pages.discard(page.id)
            raise
        finally:
            self._looked_at = (-1, -1)
        self._unlearnt_pages += 1

    def _start(self, job: _Job, work: Work) -> None:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._wake.set())
        self._jobs[task] = job

    def _running(self, job: _Job) -> int:
        return sum(one is job for one in self._jobs.values())

    def _collect(self) -> None:
        for task in [task for task in self._jobs if task.done()]:
            job = self._jobs.pop(task)
            if task.cancelled():
                continue
            try:
                task.result()
            except LlmError as error:
                self._note_fault(error)
            else:
                if job is not _Job.LOOK and self._backoff.is_over():
                    self._backoff, self.notice = Backoff(), Status()
                    llm.set_trouble(self._db, Status())
                if job is _Job.PAGE:
                    self._on_change()

    def _note_fault(self, error: LlmError) -> None:
        _log.warning("%s", error)
        self._backoff.note(error)
        self.notice = error.status + (Message.LLM_WITHOUT() if self._backoff.until == math.inf else Message.LLM_LATER())
        llm.set_trouble(self._db, error.status)
        if Message.LLM_DISTRUSTED in error.status:
            self._learner.order_is_stale = True
            self._on_change()
