import datetime

import pytest

from seekers_gui.extract.metadata import is_placeholder, language_of
from tests.extract.samples import PROSE, page, read

SWEDISH = (
    "Tornugglan jagar sorkar över öppna ängar i skymningen, och den häckar gärna i gamla lador och kyrktorn. "
    "Under stränga vintrar dör många av de unga fåglarna, eftersom snön gömmer deras byten och det är svårt att jaga."
)
KOREAN = "가면올빼미는 해 질 녘에 거친 풀밭 위에서 들쥐를 사냥하며 오래된 헛간이나 교회 탑에 둥지를 튼다."


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        ("se", SWEDISH, "sv"),
        ("kr", KOREAN, "ko"),
        ("us", PROSE, "en"),
        ("cz", PROSE, "en"),
        ("ua", "Сова", ""),
        ("xx", "Owl", ""),
        ("ger", "Eule", "de"),
        ("iw", "ינשוף", "he"),
        ("gsw", "Schleierüle", "gsw"),
    ],
)
def test_only_a_language_is_given_as_one(declared, text, language):
    assert language_of(text, declared) == language


@pytest.mark.parametrize("stamp", ["2999-01-01", "1970-01-01T00:00:00Z", "1969-12-31T19:00:00-05:00", "1900-01-01"])
def test_a_date_that_cannot_be_true_gives_way_to_the_next(stamp):
    head = f'<meta property="article:published_time" content="{stamp}">'
    assert read(page(head=head)).published == ""
    assert read(page(head=f'{head}<meta name="date" content="2020-02-03">')).published == "2020-02-03"


def test_today_is_a_date_in_every_time_zone():
    today = datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=14))).date().isoformat()
    assert read(page(head=f'<meta name="date" content="{today}">')).published == today


@pytest.mark.parametrize(
    "title", ["Untitled Document", "New Page 1", "Unbenanntes Dokument", "Sans titre", "无标题文档"]
)
def test_an_editors_placeholder_gives_way_to_the_heading(title):
    document = read(page(f"<h1>Owls in winter</h1><p>{PROSE}</p>", title=title))
    assert (document.title, document.headline) == ("Owls in winter", "Owls in winter")


@pytest.mark.parametrize("title", ["Untitled works of Ann Reed", "New owls", "42", "Title IX", "New"])
def test_a_title_that_resembles_a_placeholder_is_kept(title):
    assert not is_placeholder(title)


@pytest.mark.parametrize(
    ("byline", "date"),
    [
        ("Posted on 5 May 2022, 7:10", "2022-05-05"),
        ("Posted on 9 May 2022", "2022-05-04"),
        ('<time datetime="2022-05-05T07:10+09:00">This morning</time>', "2022-05-05"),
        ("", "2022-05-04"),
    ],
)
def test_a_byline_gives_the_local_day_of_a_stamp_in_utc(byline, date):
    head = '<meta property="article:published_time" content="2022-05-04T22:10:00Z">'
    assert read(page(f"<article><h1>Barn owls</h1><p>{byline}</p><p>{PROSE}</p></article>", head)).published == date


def test_a_stamp_in_local_time_goes_before_one_in_utc():
    head = '<meta property="article:published_time" content="2022-05-04T22:10:00Z">'
    head += '<meta name="date" content="2022-05-05T07:10:00+09:00">'
    assert read(page(head=head)).published == "2022-05-05"


@pytest.mark.parametrize("title", ["2023-07-01T09:00:00+02:00", "Saturday, July 1st, 2023 at 9:00 am"])
def test_a_short_date_is_read_from_its_tooltip(title):
    byline = f'<p>Posted <abbr class="published" title="{title}">1 Jul</abbr></p>'
    assert read(page(f"<article><h1>Barn owls</h1>{byline}<p>{PROSE}</p></article>")).published == "2023-07-01"
