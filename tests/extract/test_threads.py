import gzip

import pytest

from seekers_gui.core.documents import Flag
from seekers_gui.core.fetching import Response
from seekers_gui.extract.reading import read_document
from seekers_gui.extract.threads.times import iso_time
from tests.support.forums import Thread, conversation
from tests.support.prose import prose

ASKED, ANSWERED, SIGNED = prose("asked", 30), prose("answered", 30), "Sent from my shed"
MAIL = (
    "From: Ann Lee <ann@example.org>\nDate: Sat, 01 Jul 2023 14:05:00 +0000\nMessage-ID: <1@example.org>\n"
    f"Subject: Owls\n\n{ASKED}\n"
)


def read(body, url="https://example.org/topic/owls/", kind="text/html"):
    body = body if isinstance(body, bytes) else body.encode()
    return read_document(Response(url, 200, (("content-type", f"{kind}; charset=utf-8"),), body), 10**7)


def two_posts(template, quote):
    first = template.format(name="Ann Lee", day=1, body=ASKED, signed=SIGNED)
    second = template.format(name="bo", day=2, body=quote.format(ASKED) + ANSWERED, signed=SIGNED)
    return f"<html lang=en><title>Owls</title><h1>Owls</h1><div>{first}{second}</div>"


FORUMS = {
    "profile beside the post": (
        '<div class="post"><dl><dt><a href="memberlist.php?u=1">{name}</a></dt><dd>Joined: 3 May 2011</dd></dl>'
        '<div class="postbody"><p>by <a href="memberlist.php?u=1">{name}</a> » Jul 0{day}, 2023 2:05 pm</p>'
        '<div class="content">{body}</div><div class="signature">{signed}</div></div></div>',
        "<blockquote><div><cite>Ann Lee wrote:</cite>{}</div></blockquote>",
    ),
    "microdata": (
        '<div><span itemprop="author"><span itemprop="name">{name}</span></span>'
        '<time datetime="2023-07-0{day}T14:05">now</time><div itemprop="text">{body}</div></div>',
        '<aside class="quote"><div>Ann Lee:</div><blockquote>{}</blockquote></aside>',
    ),
    "a table with names in bold": (
        '<table><tr><td><b>{name}</b><br>Member</td><td><div>2023-07-0{day} 14:05</div><div class="t">{body}</div>'
        "</td></tr></table>",
        "<p>Ann Lee said:</p><blockquote>{}</blockquote>",
    ),
    "a short date": (
        '<article><h2 class="author">{name}</h2><span title="July {day}, 2023, 2:05 p.m.">{day} Jul \'23</span>'
        '<div class="email-body">{body}\n\n-- \n{signed}</div><button>Reply</button></article>',
        "<p>On 1 July 2023, Ann Lee wrote:</p><p>&gt; {}</p>",
    ),
}


@pytest.mark.parametrize("build", FORUMS)
def test_posts_are_found_by_their_structure_and_a_quote_goes_with_its_credit(build):
    document = read(two_posts(*FORUMS[build]))
    assert document.text == f"Ann Lee, 2023-07-01 14:05\n{ASKED}\nbo, 2023-07-02 14:05\n{ANSWERED}"
    quoted = document.part.posts[1].quoted_text
    assert "Ann Lee" in quoted
    assert quoted.endswith(ASKED)
    assert (document.author, document.published) == ("Ann Lee", "2023-07-01")


def test_a_quote_of_something_else_stays_and_is_marked():
    other = prose("other", 20)
    document = read(two_posts(FORUMS["microdata"][0], f"<blockquote><p>Darwin wrote:</p><p>{other}</p></blockquote>"))
    assert document.text.endswith(f"> Darwin wrote:\n> {other}\n{ANSWERED}")


REPLY = (
    f"On Sat, 1 Jul 2023 at 14:05, Ann Lee\n&lt;ann@example.org&gt; wrote:\n&gt; {ASKED}\n\n{ANSWERED}\n-- \n{SIGNED}\n"
)
NAVIGATION = '<ul><li>Previous message: <a href="000001.html">Owls</a></li></ul>'
ARCHIVES = {
    "a heading": '<h1>Re: Owls</h1><b>Bo Ek</b> <a href="mailto:l@example.org?Subject=Re">bo at example.org</a><br>'
    f"<i>Sun Jul  2 14:05:00 UTC 2023</i>{NAVIGATION}<hr><pre>{REPLY}</pre><hr>{NAVIGATION}",
    "a list of fields": "<h1>Re: Owls</h1><ul><li>Subject: Re: Owls<li>From: Bo Ek &lt;bo@example.org&gt;"
    f"<li>Date: Sun, 02 Jul 2023 14:05:00 +0000</ul><pre>{REPLY}</pre>{NAVIGATION}",
    "plain": "<pre>From: Bo Ek &lt;bo@example.org&gt;\nSubject: Re: Owls\nDate: Sun, 02 Jul 2023 14:05:00 +0000\n\n"
    f"{REPLY}</pre><pre>Reply instructions: use your mail program.</pre>",
}


@pytest.mark.parametrize("build", ARCHIVES)
def test_a_message_of_a_list_is_a_post(build):
    document = read(f"<html lang=en><title>Re: Owls</title>{ARCHIVES[build]}", "https://example.org/July/000002.html")
    (post,) = document.part.posts
    assert (post.writer, post.time[:16], post.own_text) == ("Bo Ek", "2023-07-02T14:05", ANSWERED)
    assert post.quoted_text == f"On Sat, 1 Jul 2023 at 14:05, Ann Lee <ann@example.org> wrote:\n{ASKED}"


@pytest.mark.parametrize("body", [MAIL.encode(), gzip.compress(f"From ann Sat Jul  1 14:05:00 2023\n{MAIL}".encode())])
def test_raw_mail_has_no_text(body):
    document = read(body, kind="text/plain")
    assert (document.flag, document.text) == (Flag.RAW_MAIL, "")


def test_what_only_resembles_a_thread_has_no_posts():
    template, _ = FORUMS["microdata"]
    said = "".join(template.format(name=name, day=1, body=prose(name, 20)) for name in ("ann", "bo", "cy"))
    rows = "".join(
        f'<div><a href="/t/{name}">On {name} owls</a><p class="t">{prose(name, 20)}</p>'
        f'<div><a href="/u/{name}x">{name}x</a> 1 July 2023</div></div>'
        for name in ("barn", "tawny", "snowy")
    )
    article = read(f"<h1>Owls</h1><p>{prose('article', 150)}</p>{said}", "https://example.org/owls")
    listing = read(f"<h1>Owls</h1>{rows}", "https://example.org/forum/owls-1/")
    manual = read(f"<title>On headers</title><p>{ANSWERED}</p><pre>{MAIL}</pre>", "https://example.org/manual")
    assert [one.part for one in (article, listing, manual)] == [None] * 3
    assert listing.flag == Flag.LISTING


def test_a_members_posts_are_a_listing():
    rows = "".join(
        f'<div><h4><a href="/t/{name}">Re: On {name} owls</a></h4><p>By: <a href="/u/ann">ann</a> on 1 July 2023</p>'
        f'<div class="t">{prose((name, number), 20)}</div></div>'
        for number, name in enumerate(["barn", "tawny"] * 3)
    )
    assert read(f"<h1>Posts</h1>{rows}", "https://example.org/u/ann/posts").flag == Flag.LISTING


def test_a_permalink_knows_its_page_and_leads_to_no_other_permalink():
    thread = Thread("/topic/owls/", "Owls", conversation("owls", 8))
    document = read(thread.page(2), "https://example.org/topic/owls/?post=4")
    assert (document.headline, document.part.numbers, document.part.last) == ("Owls", (2,), 3)
    assert [link.url for link in document.links if "post=" in link.url] == []
    assert set(document.part_keys) & set(read(thread.page(1)).part_keys)


def test_the_part_of_a_title_that_the_link_to_the_home_page_has_is_no_headline():
    page = f'<title>Night Board — Owls</title><a href="/">Night Board</a><h1>Owls</h1><p>{ASKED}</p>'
    assert read(page, "https://example.org/owls").headline == "Owls"


def test_a_saved_thread_without_an_address_is_read_too():
    assert ANSWERED in read(two_posts(*FORUMS["microdata"]), "").text


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("1 Jul '23", "2023-07-01"),
        ("Sept. 30, 2023, 12:32 a.m.", "2023-09-30T00:32"),
        ("2022-07-09T15:10:31-0700", "2022-07-09T15:10:31-07:00"),
        ("1657404631", "2022-07-09T22:10:31+00:00"),
        ("3 days ago", ""),
    ],
)
def test_times(written, time):
    assert iso_time(written, "en") == time
