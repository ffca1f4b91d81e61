from seekers_gui.core.records import KnownUrl
from seekers_gui.core.urls import authority_of


def known(url, url_id=1, depth=1, parent_id=None, seed_id=1, pinned=False):
    return KnownUrl(
        url_id, url, authority_of(url), "page", "queued", "", "", depth, parent_id, seed_id, pinned, 0, None
    )
