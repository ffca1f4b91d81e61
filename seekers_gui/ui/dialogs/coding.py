"""An audit's pages one at a time, with nothing of what the model made of them."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QWidget

from seekers_gui.core.audits import Item
from seekers_gui.core.errors import UserError
from seekers_gui.project import auditing
from seekers_gui.project.views import Reading
from seekers_gui.ui.jobs import Lane, Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, frame, label, row, say, shortcut
from seekers_gui.ui.widgets.dialog import Dialog
from seekers_gui.ui.widgets.preview import Article


class CodingDialog(Dialog):
    """`given` has the verdicts so far, and `notes` what to say beside a page, both by place."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        title: str,
        items: Sequence[Item],
        given: Mapping[int, bool],
        store: Callable[[dict[int, bool]], None],
        notes: Mapping[int, str],
    ) -> None:
        super().__init__(parent, session.jobs, title, "Is this page on your topic? Each verdict is kept at once.", 780)
        self._project, self._items, self._given, self._store, self._notes = (
            session.project,
            items,
            dict(given),
            store,
            notes,
        )
        self._reader = Reader(session.jobs, self)
        self._at = next((at for at, item in enumerate(items) if item.place not in given), 0)
        self.article, self.position, self.note = (
            Article(large=True, blind=True),
            label(role="muted"),
            label(role="strong", wrap=True),
        )
        self.relevant = button("Relevant (Y)", lambda: self._judge(True), "for", "yes")
        self.irrelevant = button("Irrelevant (N)", lambda: self._judge(False), "against", "no")
        self.back = button("Back (B)", lambda: self._go(self._at - 1), "quiet", "undo")
        for keys, pressed in (("Y", self.relevant), ("N", self.irrelevant), ("B", self.back)):
            shortcut(self, keys, pressed.click)
        self.body.addWidget(frame(column(self.article, margin=18), "card"), 1)
        self.body.addWidget(self.note)
        self.footer.insertLayout(0, row(self.relevant, self.irrelevant, self.back, 8, self.position))
        self.dismiss.setText("Close")
        self.resize(820, 660)
        self._go(self._at)

    @property
    def item(self) -> Item:
        return self._items[self._at]

    def _go(self, at: int) -> None:
        if at == len(self._items):
            self.accept()
            return
        self._at = at
        self._allow(False)
        item = self.item
        self._reader.ask(lambda: auditing.read_item(self._project, item), self._show, self.complain)

    def _show(self, reading: Reading | None) -> None:
        if reading is None:
            self._go(self._at + 1)
            return
        place = self.item.place
        self.article.show_reading(reading)
        self.position.setText(f"{self._at + 1:,} of {len(self._items):,}")
        earlier = {True: "You said: relevant.", False: "You said: irrelevant.", None: ""}[self._given.get(place)]
        say(self.note, f"{self._notes.get(place, '')} {earlier}".strip())
        self._allow(True)

    def _judge(self, relevant: bool) -> None:
        verdict = {self.item.place: relevant}

        def stored(_: None) -> None:
            self._given |= verdict
            self._go(self._at + 1)

        def failed(error: UserError) -> None:
            self.complain(error)
            self._allow(True)

        self.clear_mistakes()
        self._allow(False)
        self.jobs.run(self, lambda _: self._store(verdict), stored, failed, lane=Lane.WRITE)

    def _allow(self, ready: bool) -> None:
        """A key that is pressed twice must not judge a page that has not been seen."""
        self.article.text.setFocus()
        self.relevant.setEnabled(ready)
        self.irrelevant.setEnabled(ready)
        self.back.setEnabled(ready and self._at > 0)
