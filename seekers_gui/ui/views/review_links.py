"""Review's other side: judging queued links, one at a time."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from seekers_gui.core.corpus.annotations import undone_words
from seekers_gui.project.collect import queued_links
from seekers_gui.project.collect.queued_links import ENOUGH_LABELS, INVITATION, LinkInContext, LinkLabelCounts
from seekers_gui.ui.session import Session
from seekers_gui.ui.views.base import MARGIN, View
from seekers_gui.ui.views.review_layout import ReviewLayout
from seekers_gui.ui.widgets.basics import button, column, frame, keyed, label, named, row
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.link_card import LinkCard

_IN_HAND = 4
_GUIDE = (
    "Would the page behind this link belong in your corpus? Go by what you see here, and skip a link that does not "
    "tell.\n\nA relevant link is fetched next, and links like it move up. An irrelevant one moves down with its like, "
    "but is not thrown away, so a slip does little harm.\n\nA link's label only steers the crawl."
)
_NOTHING = "No link to judge", "Links appear here as the crawl finds and ranks them."


class UndoKey(QObject):
    """Makes Ctrl+Z undo a link's label within `owner`.

    The menu's Undo would take a label off a page that is not in sight.
    """

    def __init__(self, owner: QWidget, undo: Callable[[], object]) -> None:
        super().__init__(owner)
        self._undo = undo
        owner.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo)):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._undo()
        event.accept()
        return True


class LinkReview(View):
    """The side of Review in which the user judges one queued link at a time."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.link: LinkInContext | None = None
        self._coming: deque[LinkInContext] = deque()
        self._past: list[LinkInContext | None] = []
        """For each step so far, the link that was skipped, or None for a label."""
        self._seen: set[int] = set()
        self._ranked_once = False
        self.card = LinkCard(large=True)
        self.relevant = keyed(self, "Relevant", "R", lambda: self._decide(True), "for", "yes")
        self.irrelevant = keyed(self, "Irrelevant", "I", lambda: self._decide(False), "against", "no")
        self.skip = keyed(self, "Skip", "S", lambda: self._decide(None))
        self.undo = keyed(self, "Undo", "U", self._undo)
        UndoKey(self, self._undo)
        self.tally, self.advice = label(role="strong"), label(role="small", wrap=True)
        guide = frame(column(label("Judging links", "heading"), label(_GUIDE, wrap=True)))
        judged = frame(column(self.tally, self.advice, gap=3, margin=14), "note")
        keys = (self.undo, self.relevant, self.irrelevant, self.skip)
        self.panels = ReviewLayout(session, self.card, keys, guide, judged)
        self.set_content(OrEmpty(self.panels, "frontier", *_NOTHING))

    def refresh(self) -> None:
        def read() -> tuple[LinkLabelCounts, list[LinkInContext]]:
            ids = queued_links.worth_judging(project, _IN_HAND, seen)
            return queued_links.label_counts(project), queued_links.in_context(project, ids)

        project, seen = self.project, frozenset(self._seen)
        self.session.rank_queues()
        self.panels.refresh()
        self.reader.ask(read, self._update)

    def _update(self, news: tuple[LinkLabelCounts, list[LinkInContext]]) -> None:
        counts, offered = news
        self.tally.setText(f"{counts.relevant:,} relevant, {counts.irrelevant:,} irrelevant")
        enough = counts.relevant + counts.irrelevant >= ENOUGH_LABELS
        advice = "That is a good start. Let the crawl run, and judge a few more if it strays."
        self.advice.setText(
            counts.caveat or (advice if enough else "About twenty labels help, most of all early in a crawl.")
        )
        # Each label changes what is worth asking, so the newest choice replaces the links in hand.
        self._coming = deque(link for link in offered if link.id not in self._seen)
        if not (offered or self._ranked_once):
            self._ranked_once = True
            self.session.rank_queues(anyway=True)
        if self.link is None:
            self._advance()

    def _advance(self) -> None:
        link = self.link = self._coming.popleft() if self._coming else None
        if link is None and self.isVisible():
            self.setFocus()
        self.content.fill(link is not None)
        if link:
            self._seen.add(link.id)
            self.card.show_link(link)

    def _decide(self, relevant: bool | None) -> None:
        if link := self.link:
            if relevant is not None:
                self.session.change(lambda: queued_links.judge(self.project, {link.id: relevant}))
            self._past.append(link if relevant is None else None)
            self._advance()
            self.refresh()

    def _undo(self) -> None:
        if skipped := self._past.pop() if self._past else None:
            self._bring_back([skipped])
        else:
            self.session.change(self._undo_labels, lambda news: self._bring_back(*news))

    def _undo_labels(self) -> tuple[list[LinkInContext], str]:
        undone = queued_links.undo(self.project)
        return queued_links.in_context(self.project, undone.url_ids if undone else ()), undone_words(undone)

    def _bring_back(self, links: list[LinkInContext], said: str = "") -> None:
        self._seen -= {link.id for link in (self.link, *links) if link}
        if len(links) == 1:
            self._coming.extendleft(filter(None, (self.link, links[0])))
            self._advance()
        else:
            self.session.tell(said)


class ReviewModes(View):
    """Puts a view's pages and the links on two tabs. The view's own keys hold only while its pages show."""

    def __init__(self, view: View, pages: QWidget) -> None:
        super().__init__(view.session)
        self._view = view
        self.links, self._stack = LinkReview(self.session), QStackedWidget()
        self.tabs = named(QTabBar(drawBase=False, expanding=False), "What to review")
        # In a frame, since the pages' content shows itself whenever it is filled.
        for title, part in (("Pages", frame(column(pages))), ("Links", self.links)):
            self.tabs.addTab(title)
            self._stack.addWidget(part)
        self.tabs.setTabToolTip(1, "Shortcut: L")
        self.tabs.currentChanged.connect(self._switch)
        self._turn = QShortcut(QKeySequence("L"), view, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._turn.activated.connect(lambda: self.tabs.setCurrentIndex(1 - self.tabs.currentIndex()))
        self.session.links_wanted.connect(lambda: self.tabs.setCurrentIndex(1))
        judge = button("Judge links", self.session.judge_links, "link")
        self.invitation = frame(row(label(INVITATION, "muted"), judge))
        self.invitation.hide()
        head = row(self.tabs, None, self.invitation, margin=(MARGIN, 6, MARGIN, 0))
        self.setLayout(column(head, self._stack, gap=0, grow=self._stack))

    def refresh(self) -> None:
        self.reader.ask(
            lambda: queued_links.label_counts(self.project),
            lambda counts: self.invitation.setVisible(counts.invited and not self.tabs.currentIndex()),
        )

    def _switch(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        for key in self._view.findChildren(QShortcut, options=Qt.FindChildOption.FindDirectChildrenOnly):
            key.setEnabled(index == 0 or key is self._turn)
        self._view.setFocusProxy(self.links if index else None)  # type: ignore[arg-type]  # Qt takes None.
        self._view.setFocus()
        self.refresh()
