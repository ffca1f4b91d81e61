"""How the crawl goes."""

from seekers_gui.ui.views.base import View


class OverviewView(View):
    def refresh(self) -> None:
        self.update()
