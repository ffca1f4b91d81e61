import threading

from seekers_gui.cli.main import main
from seekers_gui.core.events import RunOptions
from seekers_gui.project.collect.crawling import crawl
from tests.support.projects import new_project
from tests.support.prose import prose
from tests.support.web import html


def test_a_stopped_crawl_goes_on_with_the_rest_of_its_limit(web, tmp_path):
    def answer(request):
        if request.path == "/xx":
            stop.set()
        return html("Page", prose(request.path), [f"{request.path}x"])

    site, stop = web.site(), threading.Event()
    site.fallback = answer
    with new_project(tmp_path / "p", [site.url()], use_embeddings=False) as project:
        crawl(project, RunOptions(max_pages=9), lambda _: None, stop)
        assert 0 < project.counts().visited < 9
        assert main(["crawl", str(project.path), "--rest"]) == 0
        assert project.counts().visited == 9
        assert main(["crawl", str(project.path), "--rest"]) == 2
