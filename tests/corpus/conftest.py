import gzip
import shutil

import brotli
import pytest

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.project.project import OpenProject
from tests.support.projects import OWLS, new_project, run
from tests.support.web import Reply, Web, html, redirect

HTML = {"Content-Type": "text/html; charset=utf-8"}
BARN = html("The barn owl", " ".join(OWLS), ["/tawny"])
COMMENTED = f"""<html lang=en><title>Night flights</title><body><article><h1>Night flights</h1>
{"".join(f"<p>On night {n} the owl left its roost and hunted voles along hedge number {n * 7}.</p>" for n in range(12))}
</article><div id=comments class=comments><div class=comment-list>
<p>Thank you for this report, I once saw a zeppelin over the same meadow in the evening light.</p></div></div>"""


def serve_owls(web):
    """Returns the seed. The pages come compressed, in chunks, through redirects and as a copy."""
    owls, shop = web.site("owls"), web.site("shop")
    packed = gzip.compress(BARN.encode(), mtime=0)
    owls.route("/barn", Reply([packed[:20], packed[20:]], headers=HTML | {"Content-Encoding": "gzip"}))
    owls.route("/old", redirect("/older", 301))
    owls.route("/older", redirect("/barn"))
    tawny = html("=HYPERLINK(1) tawny", "A tawny owl calls from the Café Müller, where owlets hunt.", ["/old"])
    owls.route("/tawny", Reply(brotli.compress(tawny.encode()), headers=HTML | {"Content-Encoding": "br"}))
    owls.route("/night", COMMENTED)
    owls.page("/ja", "フクロウの生態", "フクロウは夜に森で狩りをします。東京都の公園でも見られます。")
    owls.page("/th", "นก", "นกฮูกออกหากินในเวลากลางคืน")
    shop.route("/copy", BARN.replace("/tawny", owls.url("/tawny")))
    shop.page("/kettle", "Kettles", "Steel kettles boil water for tea.", [shop.url("/copy"), owls.url("/tawny")])
    links = [("/old", "heartfaced"), ("/tawny", "next"), ("/night", "next"), ("/ja", "next"), ("/th", "next")]
    return owls.page("/", "Start", "Welcome to these pages.", [*links, (shop.url("/kettle"), "wares")])


@pytest.fixture(scope="session")
def _owls_once(tmp_path_factory):
    with Web() as web, new_project(tmp_path_factory.mktemp("owls") / "Owls", [serve_owls(web)]) as project:
        run(project)
    return project.path


@pytest.fixture
def owls(_owls_once, tmp_path):
    """The test's own copy of a small, finished crawl."""
    with OpenProject(shutil.copytree(_owls_once, tmp_path / "Owls")) as project:
        yield project


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def page_at(owls):
    """Finds a page of `owls` by its path."""
    from seekers_gui.store import pages

    return lambda path: next(page for page in pages.each(owls.db, PageFilter()) if page.url.endswith(path))
