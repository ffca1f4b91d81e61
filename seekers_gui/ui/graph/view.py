"""The topical pages and their links, with a list of those that matter and a page to read."""

from itertools import islice
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QFrame, QLineEdit, QStackedWidget

from seekers_gui.core.corpus.graph import Graph, Level, Node
from seekers_gui.core.errors import UserError
from seekers_gui.core.wording import counted
from seekers_gui.ui import words
from seekers_gui.ui.graph import painting
from seekers_gui.ui.graph.canvas import ZOOM_STEP, Canvas
from seekers_gui.ui.graph.scene import Camera, Scene, title_of
from seekers_gui.ui.jobs import Lane, Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.views.base import GAP, MARGIN, View
from seekers_gui.ui.widgets.basics import OneLine, button, column, combo, frame, label, literal, row, shortcut, split
from seekers_gui.ui.widgets.dialog import choose_target
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.preview import PagePreview
from seekers_gui.ui.widgets.table import Table, TableColumn

_LEVELS = {Level.TOPIC: "Topical pages", Level.ALL: "All pages", Level.SITES: "Sites"}
_FORMATS = {".png": painting.png, ".svg": painting.svg}
_LISTED = 200
_ENTER = "Show a site's pages"
_LOADING = ("Drawing the map…", "")
_NO_PAGES = ("No pages to draw yet", "Start a crawl, and the relevant pages grow here along their links.")
_NO_TOPIC = ("No relevant pages yet", "Choose “All pages” to see where the crawl has been, or label some pages.")


class GraphView(View):
    """The Graph view, with the map, the list of its main nodes and a page to read."""

    rest = 3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.reader = Reader(session.jobs, self, Lane.LONG)
        self._level: Level | None = None
        self._site = ""
        self.canvas, self.preview = Canvas(session.jobs), PagePreview(session)
        self.stack = OrEmpty(self.canvas, "graph", *_LOADING)
        self.summary = OneLine(role="small")
        self._side = self._lay_out_side()
        body = split("graph", frame(column(self.stack), "card"), self._side, 0.71)
        self._side.hide()
        self.setLayout(column(self._tools(), body, gap=GAP, margin=MARGIN, grow=body))
        self.setFocusProxy(self.canvas)
        self.canvas.chose.connect(self._show_choice)
        self.canvas.opened.connect(self._open)
        self.canvas.opened_island.connect(self._show_island)
        shortcut(self, "Ctrl+F", self.search.setFocus)
        shortcut(self, "Ctrl+S", self.save.click)
        shortcut(self, "Esc", self._step_back)
        shortcut(self.canvas, "R", lambda: self._label(True))
        shortcut(self.canvas, "I", lambda: self._label(False))

    def refresh(self) -> None:
        def read() -> Graph:
            from seekers_gui.project.understand.graph import graph_of  # Loading SciPy would hold up the window.

            return graph_of(self.project, level, site, before)

        level, site, before = self._level, self._site, self.canvas.graph
        self.reader.ask(read, self._show)

    def _tools(self) -> QBoxLayout:
        self.levels = combo("What to draw", _LEVELS.values())
        self.levels.setMinimumWidth(140)
        self.levels.activated.connect(lambda at: self._go(list(_LEVELS)[at]))
        self.back = button("All sites", lambda: self._go(Level.SITES), "quiet", "undo")
        self.back.hide()
        self.save = button("Save…", self._save, icon="export", hint="Save what you see as PNG or SVG (Ctrl+S)")
        self.island = button("Island's pages", self._show_island, hint="Of the chosen node. Or double-click an island")
        self.island.setEnabled(False)
        self._need_nodes = (
            button("", lambda: self.canvas.stage.zoom(1 / ZOOM_STEP), "quiet", "less", "Zoom out (−)"),
            button("", lambda: self.canvas.stage.zoom(ZOOM_STEP), "quiet", "add", "Zoom in (+)"),
            button("", self.canvas.fit, "quiet", "fit", "Show all (0)"),
            self.save,
        )
        return row(self.levels, self.back, 4, self.summary, self.island, *self._need_nodes, gap=6, grow=self.summary)

    def _lay_out_side(self) -> QFrame:
        self.search = QLineEdit(placeholderText="Find in the graph", clearButtonEnabled=True)
        self.search.setAccessibleName("Find in the graph")
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._next_match)
        self.heading = label(role="strong")
        self.table = Table[Node]("Nodes", [TableColumn("", title_of, below=_subtitle)], lambda node: node.key)
        self.table.horizontalHeader().hide()
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.chosen.connect(self._pick_row)
        self.table.clicked.connect(self._show_preview)
        self.table.activated.connect(self._open)
        self.enter = button(_ENTER, self._open, hint="Or double-click the site")
        self._close = button("Back to the list", lambda: self.canvas.choose(None), "link", "undo", "Esc")
        self._panes = QStackedWidget()
        self._panes.addWidget(frame(column(self.heading, self.table, self.enter, grow=self.table)))
        self._panes.addWidget(frame(column(row(self._close, None), self.preview, gap=4, grow=self.preview)))
        self.enter.hide()
        return frame(column(self.search, self._panes, gap=10, grow=self._panes))

    def _go(self, level: Level, site: str = "") -> None:
        self._level, self._site = level, site
        self.search.clear()
        self.summary.setText(_LOADING[0])
        self.refresh()

    def _show(self, graph: Graph) -> None:
        self.levels.setCurrentText(_LEVELS[graph.level])
        self.back.setVisible(bool(graph.site))
        self.enter.setVisible(graph.level == Level.SITES)
        self.summary.setText(_summary(graph) if graph.nodes else "")
        progress = self.session.progress
        self.stack.explain(*(_NO_TOPIC if progress and progress.fetched else _NO_PAGES))
        self.stack.fill(bool(graph.nodes))
        self._side.setVisible(bool(graph.nodes))
        for tool in self._need_nodes:
            tool.setEnabled(bool(graph.nodes))
        self._list(graph)

    def _filter(self) -> None:
        if self.canvas.graph:
            self.canvas.choose(None)
            self._list(self.canvas.graph)

    def _list(self, graph: Graph) -> None:
        terms = self.search.text().casefold().split()
        places = np.argsort(-graph.ranks, kind="stable").tolist()
        if terms:
            places = [place for place in places if _has(graph.nodes[place], terms)]
            self.heading.setText(f"{len(places):,} found" if places else "No title or address has that")
        else:
            self.heading.setText("Highest PageRank")
        self.canvas.show_graph(graph, places if terms else None)
        nodes = (graph.nodes[place] for place in places)
        self.table.set_rows(list(islice((node for node in nodes if terms or node.relevant), _LISTED)))
        self.enter.setEnabled(self.canvas.chosen is not None)

    def _pick_row(self) -> None:
        for node in self.table.selected():
            self.canvas.choose(node.key)

    def _next_match(self) -> None:
        keys, chosen = [node.key for node in self.table.rows], self.canvas.chosen
        if keys:
            self.canvas.choose(keys[(keys.index(chosen.key) + 1) % len(keys) if chosen and chosen.key in keys else 0])

    def _show_choice(self) -> None:
        """Shows the chosen node beside the map. The list stays while the user walks through it with the keyboard."""
        node = self.canvas.chosen
        if not node or [node.key] != [listed.key for listed in self.table.selected()]:
            self.table.clearSelection()
        self.enter.setEnabled(node is not None)
        self.island.setEnabled(node is not None)
        self.enter.setText(literal(f"Show the pages of {node.title[:28]}") if node else _ENTER)
        if not (node and self.table.hasFocus()):
            self._show_preview()

    def _show_preview(self) -> None:
        node = self.canvas.chosen
        page_id = node.key if node and isinstance(node.key, int) else None
        self.preview.show_page(page_id)
        self._panes.setCurrentIndex(page_id is not None)

    def _open(self) -> None:
        node = self.canvas.chosen
        if node and isinstance(node.key, str):
            self._go(Level.TOPIC, node.key)
        elif node:
            self._show_preview()
            self.preview.article.text.setFocus()

    def _show_island(self, place: int | None = None) -> None:
        from seekers_gui.project.understand.graph import island_of

        graph, chosen = self.canvas.graph, self.canvas.chosen
        if graph and (at := graph.places[chosen.key] if place is None and chosen else place) is not None:
            self.session.jobs.run(self, lambda _: island_of(self.project, graph, at), self.session.show_pages)

    def _step_back(self) -> None:
        if self.canvas.chosen:
            self.canvas.choose(None)
        elif self.search.text():
            self.search.clear()
        elif self._site:
            self._go(Level.SITES)
        self.canvas.setFocus()

    def _label(self, relevant: bool) -> None:
        if (node := self.canvas.chosen) and isinstance(node.key, int):
            self.session.label({node.key: relevant})

    def _save(self) -> None:
        suggested = self.project.path.with_name(f"{self.project.name} graph.png")
        out = choose_target(self, "Save the graph", suggested, "PNG image (*.png);;SVG drawing (*.svg)")
        scene, camera = self.canvas.scene(), self.canvas.stage.camera
        if out and scene:
            self.session.jobs.run(
                self, lambda _: _write(out, scene, camera), lambda _: self.session.tell(f"Saved {out}.")
            )


def _write(out: Path, scene: Scene, camera: Camera) -> None:
    from seekers_gui.project.understand.graph import save_picture

    if out.suffix.lower() not in _FORMATS:
        raise UserError(f"{out.name} was not saved; give it the ending .png or .svg.")
    save_picture(out, _FORMATS[out.suffix.lower()](scene, camera))


def _has(node: Node, terms: list[str]) -> bool:
    text = f"{node.title} {words.address(node.url)}".casefold()
    return all(term in text for term in terms)


def _subtitle(node: Node) -> str:
    return words.address(node.url) if node.url else f"{counted(node.pages, 'page')} in the corpus"


def _summary(graph: Graph) -> str:
    nodes = counted(len(graph.nodes), "site" if graph.level == Level.SITES else "page")
    more = f", and no room for {graph.left_out:,} more" if graph.left_out else ""
    where = f" on the way to and within {graph.site}" if graph.site else ""
    return f"{nodes}{where}{more}. Those that link to each other form islands; the strongest links are drawn."
