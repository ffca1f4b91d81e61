from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.store import pages
from seekers_gui.ui.widgets.preview import PagePreview


def test_the_preview_says_when_a_text_is_not_whole(crawled, bench, qtbot, until, settled):
    cut, whole, *_ = pages.each(crawled.db, PageFilter(corpus=True))
    crawled.db.execute("UPDATE versions SET truncated = 1 WHERE id = ?", (cut.version_id,))
    preview = PagePreview(bench.session)
    qtbot.addWidget(preview)
    for page in (whole, cut):
        preview.show_page(page.id)
        until(lambda page=page: preview.article.url == page.url)
        assert ("not whole" in preview.article.caveat.text()) == (page is cut)
    settled()
