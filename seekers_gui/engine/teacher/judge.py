"""A language model under one prompt: it sits the exam, and its answers on pages and links go into the log."""

import asyncio
import random
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from typing import Any

from seekers_gui.core.corpus.annotations import LABEL_VALUES, LINK, RELEVANT, Answer
from seekers_gui.core.corpus.coding import UNSURE
from seekers_gui.core.llm import Exam, ExamAnswer, ExamPart, Shown, excerpt, is_on_this_computer
from seekers_gui.core.records import Topic
from seekers_gui.core.states import UrlState
from seekers_gui.core.status import LlmError, Message
from seekers_gui.engine.teacher import choosing, items
from seekers_gui.engine.teacher.connection import LlmConnection
from seekers_gui.engine.teacher.exam import DECOYS_AS_LINKS, ExamQuestion, exam_questions
from seekers_gui.engine.teacher.items import Item
from seekers_gui.engine.teacher.prompt import REASON_CHARACTERS, LinkReply, PageReply, PageVerdict, Verdict, make_prompt
from seekers_gui.store import pages
from seekers_gui.store.annotations import log
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import Database
from seekers_gui.store.learning import llm
from seekers_gui.store.learning.llm import Candidate, UsedPrompt

REQUESTS_AT_ONCE = 4

_VALUES = {"yes": LABEL_VALUES[True], "no": LABEL_VALUES[False], "unsure": UNSURE}
_TOKENS_FOR_A_PAGE = 200
_TOKENS_FOR_A_LINK = 30
_SHORTEST_EXCERPT = 300
_CANDIDATES_ALIKE = 50
_MOST_WITHOUT_A_YES = 40


class Judge:
    """Puts questions to the model. Each page has a request of its own, so that its words cannot decide another."""

    def __init__(self, db: Database, topic: Topic, connection: LlmConnection) -> None:
        self.connection = connection
        self.prompt = make_prompt(db, topic, connection.settings)
        self._db, self._topic = db, topic
        self._is_local = is_on_this_computer(connection.settings.llm_url)
        self._words = llm.words_for(db, self.prompt)
        self._decoys = items.decoys(topic)[:DECOYS_AS_LINKS]
        used = llm.prompts(db).get(self.prompt.hash)
        self._exam = used.exam if used else {}
        self._page_characters = items.PAGE_CHARACTERS
        self._refusals_in_a_row = self._exam_size = 0
        self._take_backs = llm.take_backs(db)

    @property
    def exam_progress(self) -> tuple[int, int]:
        """How many of the exam's questions are answered, and how many there are."""
        return len(self._exam), self._exam_size

    async def examine(self, *, afresh: bool = False) -> Exam:
        """Has the model sit what is left of its exam. Each answer is stored, so no question is paid for twice."""
        questions = exam_questions(self._db, self._topic, self.connection.settings, self.prompt)
        self._exam_size = len(questions)
        if afresh:
            self._exam = {}
        left = [question for question in questions if question.name not in self._exam]
        links = [question for question in left if question.part == ExamPart.LINKS]
        requests = [[question] for question in left if question.part != ExamPart.LINKS]
        # The first goes alone, since it shows whether the server answers at all, and which options it takes.
        await all_of(map(self._ask_known, requests[:1]))
        for start in range(1, len(requests), REQUESTS_AT_ONCE):
            await all_of(map(self._ask_known, requests[start : start + REQUESTS_AT_ONCE]))
        if links and not Exam(tuple(self._exam.values())).failure:
            await self._ask_known(links)
        return Exam(tuple(self._exam.values()))

    async def qualify(self) -> None:
        """Returns once the model has passed its exam, and raises if it fails."""
        failure = (await self.examine()).failure
        if failure:
            raise self._distrusted(failure)

    def candidates(self) -> list[Candidate]:
        """Returns pages that could be asked about. It reads every page's row, so call it in a thread."""
        return llm.candidates(self._db, self.prompt.question, _CANDIDATES_ALIKE, with_opt_outs=self._is_local)

    def link_items(self, url_ids: Sequence[int]) -> dict[int, Item]:
        return items.link_items(self._db, url_ids, self._topic, with_opt_outs=self._is_local)

    async def judge_page(self, candidate: Candidate) -> None:
        db, page = self._db, pages.get(self._db, candidate.id)
        if page is None:
            return
        verdict = await self._ask_about_page(items.page_item(db, page))
        reason = excerpt(verdict.reason, REASON_CHARACTERS)
        has_moved = verdict.relevant == ("no" if candidate.is_in_corpus else "yes")
        with log.writing(db):
            if self._still_wanted([page.id]):
                value = _VALUES[verdict.relevant]
                answer = Answer(page.id, value, reason, capture_id=page.capture_id, foreseen=not has_moved)
                log.record(db, RELEVANT, self.prompt.coder, [answer])
                llm.count_overturned(db, self.prompt.question, choosing.sort_of(candidate), has_moved=has_moved)
        self._check_that_it_can_say_yes(verdict.relevant)

    async def judge_links(self, links: Mapping[int, Item]) -> dict[int, bool]:
        """Stores the model's answers on links, and returns those of which it is sure.

        A decoy hides among the links. If it gets a yes, a link's words may have swayed the model, and none counts.
        """
        draw = random.Random(min(links))
        asked, place = list(links.values()), draw.randrange(len(links) + 1)
        asked.insert(place, items.titled_link(draw.choice(self._decoys)[0]))
        verdicts = await self._ask_about_links(asked)
        if verdicts.pop(place) == "yes":
            verdicts = ["unsure"] * len(links)
        given = dict(zip(links, verdicts, strict=True))
        with log.writing(self._db):
            kept = self._still_wanted(given)
            log.record(self._db, LINK, self.prompt.coder, [Answer(one, _VALUES[given[one]]) for one in kept])
        return {url_id: given[url_id] == "yes" for url_id in kept if given[url_id] != "unsure"}

    def _still_wanted(self, url_ids: Iterable[int]) -> list[int]:
        """While a request was under way, its URLs may have been erased, or the model's work taken back."""
        if llm.take_backs(self._db) != self._take_backs:
            return []
        return [known.id for known in urls.get_many(self._db, url_ids) if known.state != UrlState.ERASED]

    async def _ask_known(self, questions: Sequence[ExamQuestion]) -> None:
        first = questions[0]
        if first.part == ExamPart.LINKS:
            verdicts = await self._ask_about_links([question.item for question in questions])
        else:
            verdicts = [(await self._ask_about_page(first.item, first.hidden)).relevant]
        for question, verdict in zip(questions, verdicts, strict=True):
            self._exam[question.name] = ExamAnswer(question.part, question.is_relevant, verdict == "yes")
        self._save()

    async def _ask_about_page(self, item: Item, hidden: Shown | None = None) -> PageVerdict:
        words = {one: text for one, text in self._words.items() if one != hidden}
        instructions = self.prompt.text(words, for_links=False)
        while True:
            characters = self._page_characters
            data = {"items": [{"id": 1, **item, "text": excerpt(item.get("text", ""), characters)}]}
            try:
                reply = await self.connection.ask(instructions, data, PageReply, _TOKENS_FOR_A_PAGE)
            except LlmError as error:
                if Message.LLM_TOO_LONG not in error.status or characters // 2 < _SHORTEST_EXCERPT:
                    raise
                self._page_characters = characters // 2
                continue
            if [answer.id for answer in reply.answers] != [1]:
                raise LlmError(Message.LLM_BAD_REPLY())
            return reply.answers[0]

    async def _ask_about_links(self, links: Sequence[Item]) -> list[Verdict]:
        numbered = dict(enumerate(links, 1))
        data = {"items": [{"id": number, **link} for number, link in numbered.items()]}
        instructions = self.prompt.text(self._words, for_links=True)
        try:
            reply = await self.connection.ask(instructions, data, LinkReply, _TOKENS_FOR_A_LINK * (len(links) + 1))
        except LlmError as error:
            if Message.LLM_TOO_LONG not in error.status or len(links) == 1:
                raise
            half = len(links) // 2
            return await self._ask_about_links(links[:half]) + await self._ask_about_links(links[half:])
        given = {answer.id: answer.relevant for answer in reply.answers}
        if not given or len(given) < len(reply.answers) or not given.keys() <= numbered.keys():
            raise LlmError(Message.LLM_BAD_REPLY())
        # Good models too pass over a link now and then. One that does so often fails the exam.
        return [given.get(number, "unsure") for number in numbered]

    def _check_that_it_can_say_yes(self, verdict: Verdict) -> None:
        """A topic without examples has an exam that a model passes by saying no to everything."""
        self._refusals_in_a_row = self._refusals_in_a_row + 1 if verdict == "no" else 0
        if self._refusals_in_a_row < _MOST_WITHOUT_A_YES or any(one.said_yes for one in self._exam.values()):
            return
        if not llm.has_said_yes(self._db):
            # This is stored as a failed part of the exam, so that a later crawl does not ask again.
            self._exam["likely pages"] = ExamAnswer(ExamPart.ANY, True, False)
            self._save()
            raise self._distrusted(Exam(tuple(self._exam.values())).failure)

    def _distrusted(self, failure: str) -> LlmError:
        """Takes back what the model has said on this question, and returns the error that tells the user."""
        used = llm.prompts(self._db).values()
        same = [one.prompt.coder for one in used if one.prompt.question == self.prompt.question]
        llm.take_back(self._db, same)
        return LlmError(Message.LLM_DISTRUSTED(finding=failure))

    def _save(self) -> None:
        with self._db.transaction(durable=True):
            llm.save_prompt(self._db, UsedPrompt(self.prompt, self.connection.version, self._exam))


async def all_of(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Runs requests side by side. If one fails, the others still end first, since they are paid for."""
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
