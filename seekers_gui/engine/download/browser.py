"""The local downloader that can also render a page."""

from typing import TYPE_CHECKING

from seekers_gui.core.settings import Settings
from seekers_gui.engine.download.downloader import LocalDownloader
from seekers_gui.engine.messages import Download, Purpose, Request

if TYPE_CHECKING:
    from seekers_gui.net.browser.chromium import Chromium


class BrowserDownloader(LocalDownloader):
    """The local downloader with a browser, which it starts for the first page that needs one."""

    def __init__(self, programs: list[str], settings: Settings) -> None:
        super().__init__(settings)
        self._programs, self._settings = programs, settings
        self._browser: Chromium | None = None

    async def __aexit__(self, *_: object) -> None:
        try:
            if self._browser:
                await self._browser.close()
        finally:
            await super().__aexit__()

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        super().configure(settings)

    async def download(self, request: Request) -> Download:
        """Rendering needs no lease, since `request.load` takes one each time. It may raise BrowserError."""
        if request.purpose is not Purpose.RENDER:
            return await super().download(request)
        # A crawl of plain pages does without Playwright.
        from seekers_gui.net.browser.chromium import Chromium

        assert request.reply
        assert request.load
        self._browser = self._browser or Chromium(self._programs)
        rendering = await self._browser.render(request.reply, request.load, self._settings, request.more_button)
        return Download(request.reply, rendering=rendering)


def local_downloader(settings: Settings, browsers: list[str]) -> LocalDownloader:
    """Returns this computer's downloader, which renders pages if there is a browser."""
    return BrowserDownloader(browsers, settings) if browsers else LocalDownloader(settings)
