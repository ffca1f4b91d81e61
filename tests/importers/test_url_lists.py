import json
from urllib.parse import unquote

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.core.sites import SeedRow
from seekers_gui.importers.addresses import typed_url
from seekers_gui.importers.examples import example_from_text
from seekers_gui.importers.url_lists import UrlList, read_seed_file, urls_in_text
from tests.extract.samples import shared, xlsx

A, B, C = URLS = ["https://owls.example/a,b", "https://www.birds.org/Owl_(bird)", "https://wrens.de/gr%C3%B6%C3%9Fe"]
C_TYPED = "wrens.de/größe"
LISTS = {
    "plain.txt": f"{A}\n{B}\n{C}\n{A}#again\n",
    "noted.txt": f"My seeds\n\n# not https://no.example/\n1. {A}  # good\n• {B[8:]}\nMore:\n- {C_TYPED} (German)\n",
    "prose.txt": f"See <{A}>, then ({B}).\nAlso {C}.",
    "one-line.txt": f"{A}; {B},{C}",
    "list.md": f'# Seeds\n* [owls.org]({A})\n* [Owl]({B} "t") ![](https://no.example/i.png)\n\n|x|\n|-|\n|<{C}>|\n',
    "bare.csv": f"{A}\n{B}\n{C}\n",
    "column.csv": f"URL\n{A}\n{A}\n{A}\n{B}\n{C}\n",
    "table.csv": f'Seeds;;\n;;\nName;URL;Found at\nOwls;{A};https://no.example/\n"B;\nb";{B};\nW;{C_TYPED};\nNone;;\n',
    "headless.csv": f'Owls,"{A}"\nBirds,{B}\nWrens,{C_TYPED}\n',
    "tabs.txt": f"url\tnote\n{A}\tlike https://no.example/\n{B}\n{C}\tx\n",
    "bookmarks.html": "<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF='place:x'>x</A>"
    + "".join(f'<DT><A HREF="{url}" ICON_URI="https://no.example/">x</A>' for url in URLS),
    "Bookmarks": json.dumps({"roots": [{"url": url, "iconUri": "https://no.example/"} for url in URLS]}),
}


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Birds.org ", "https://birds.org/"),
        ("<www.birds.org/a?b=1>", "https://www.birds.org/a?b=1"),
        ("“http://birds.org/my file.pdf”", "http://birds.org/my%20file.pdf"),
        ("\u200bhttps:/birds.org", "https://birds.org/"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("пример.рф", "https://xn--e1afmkfd.xn--p1ai/"),
        ("doi: 10.1234/a.b", "https://doi.org/10.1234/a.b"),
        *((text, None) for text in ("", "owls", "seeds.txt", "3.14", "a@birds.org", "htp://birds.org", "http://")),
        *(
            (text, None)
            for text in ("C:\\seeds", "javascript:x()", "http://a.org/ http://b.org/", "http://http://a.org")
        ),
    ],
)
def test_typed_url(typed, url):
    assert typed_url(typed) == url


@pytest.mark.parametrize(
    ("codec", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_the_same_seeds_however_it_was_saved(tmp_path, name, codec, line_end):
    (tmp_path / name).write_bytes(LISTS[name].replace("\n", line_end).encode(codec))
    assert read_seed_file(tmp_path / name) == UrlList(URLS, [])


def test_a_workbook_gives_the_links_of_all_its_sheets(tmp_path):
    sheets = [["Link"], ["Owls"], [f'=HYPERLINK("{B}","Birds")']], [[1, C_TYPED]]
    (tmp_path / "a.xlsx").write_bytes(xlsx(*sheets, links=[("A2", A)]))
    assert read_seed_file(tmp_path / "a.xlsx") == UrlList(URLS, [])


def test_a_bad_line_is_named_and_costs_only_itself(tmp_path):
    (tmp_path / "a.txt").write_text(f"htp://owls.org\n{A}\n\nbarn owls\n{B}\n")
    seeds = read_seed_file(tmp_path / "a.txt")
    assert seeds.urls == [A, B]
    assert [problem[:6] for problem in seeds.problems] == ["Line 1", "Line 4"]
    assert "'barn owls' is not a web address" in seeds.problems[1]


def test_files_that_are_no_list(tmp_path):
    (tmp_path / "empty.txt").touch()
    assert "no web address" in read_seed_file(tmp_path / "empty.txt").problems[0]
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    for name, cause in [("a.png", "one address a line"), ("missing", "no file"), ("", "folder")]:
        with pytest.raises(UserError, match=cause):
            read_seed_file(tmp_path / name)


def test_pasted_results():
    markup = f"""<a href="https://www.google.com/search?q=owls&start=10">Next</a><a href="/url?q={A}&amp;sa=U">Owls</a>
        <a href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fwww.birds.org%2FOwl_(bird)">Birds</a><a href="/settings">x</a>
        <a href="https://www.bing.com/ck/a?u=a1aHR0cHM6Ly93cmVucy5kZS9nciVDMyVCNiVDMyU5RmU">Wrens</a>"""
    assert urls_in_text(markup) == UrlList(URLS, [])
    assert urls_in_text(f"Owls\n{A}\nAll about owls, e.g. barn owls.\nBirds\n{B}\nMore on them.") == UrlList([A, B], [])


@pytest.mark.parametrize(("name", "count"), [("firefox_nested.htm", 21), ("chromium_nested.htm", 18)])
def test_real_bookmarks(name, count):
    assert len(read_seed_file(shared(f"conformance/documents/{name}")).urls) == count


@pytest.mark.parametrize(
    "content",
    [
        "{}\n",
        "Website\n{}\n",
        "Seeds\n\nurl,,\n{}\n",
        "name,url\nOwls,{}\n",
        "url,name\n{},Owls\n",
        "Owls,{},Barn owls\n",
    ],
)
def test_an_address_with_commas_is_kept_whole_where_that_is_clear(tmp_path, content):
    url = "https://owls.example/topic,417.0,owls.html"
    (tmp_path / "a.csv").write_text(content.format(url))
    assert read_seed_file(tmp_path / "a.csv") == UrlList([url], [])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("https://owls.example/map?at=52.1,13.4\n", 1),
        ("https://owls.example/a;id=1\n", 1),
        ("url,name\nhttps://owls.example/,Owls\nhttps://owls.example/Paris,_Texas,Paris\n", 3),
        ("url,name\nhttps://owls.example/Paris,_Texas,\n", 2),
        ("url,name\nhttps://owls.example/topic,417.html\n", 2),
    ],
)
def test_an_address_that_may_be_cut_has_its_line_named(tmp_path, content, line):
    (tmp_path / "a.csv").write_text(content)
    (problem,) = read_seed_file(tmp_path / "a.csv").problems
    assert problem.startswith(f"Line {line} of")
    assert "quotation marks" in problem


@pytest.mark.parametrize("content", [f'url,name\n{B},Owls\n"{A}","x,y"\n', f'{B}, Owls\n"{A}",Barn owls\n'])
def test_a_plain_table_raises_no_doubt(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert read_seed_file(tmp_path / "a.csv") == UrlList([B, A], [])


@pytest.mark.parametrize("form", ["{}", "doi:{}", "https://doi.org/{}", "See <https://doi.org/{}>.", "Owls. doi: {}."])
@pytest.mark.parametrize(
    "doi", ["10.1002/(SICI)1096-8644(199601)99:1<67::AID-OWL4>3.0.CO;2-#", "10.1890/0012-9658(2002)083[14:OWL]2.0.CO;2"]
)
def test_an_old_doi_stays_whole(form, doi):
    for urls in (urls_in_text(form.format(doi)).urls, example_from_text(f"Owls\n{form.format(doi)}", "").cited_urls):
        assert [unquote(url) for url in urls] == [f"https://doi.org/{doi}"]
        assert not set(urls[0]) & set("<>#")


LAW = "https://law.example/"


@pytest.mark.parametrize("title", ["URL", "Department's home"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_keeps_its_other_columns_and_the_rows_without_an_address(title, separator, tmp_path):
    table = [["Name", title, "State"], ["Law", LAW, "NY"], ["Art", "", "TX"], ["Music", LAW, ""], ["Physics", B, "WA"]]
    (tmp_path / "a.csv").write_text("\n".join(["My list", *map(separator.join, table)]))
    listed = read_seed_file(tmp_path / "a.csv")
    assert listed.urls == [LAW, B]
    assert listed.rows == [SeedRow(url, {"Name": name, "State": state}) for name, url, state in table[1:]]


@pytest.mark.parametrize("written", ['"https://example.org/a,7,b.html"', "https://example.org/a,7,b.html"])
def test_a_cell_that_equals_a_part_of_the_address_is_kept(written, tmp_path):
    (tmp_path / "a.csv").write_text(f"URL,Number,State\n{written},7,NY\n{B},8,TX")
    row = read_seed_file(tmp_path / "a.csv").rows[0]
    assert (row.url, row.cells["Number"], row.cells["State"]) == ("https://example.org/a,7,b.html", "7", "NY")


def test_columns_are_kept_without_titles_and_when_pasted_from_a_spreadsheet(tmp_path):
    (tmp_path / "a.csv").write_text(f"Law,{LAW},NY\nArt,{B},TX")
    assert read_seed_file(tmp_path / "a.csv").rows[1] == SeedRow(B, {"Column 1": "Art", "Column 3": "TX"})
    pasted = urls_in_text(f"Name\tURL\tName\nLaw\t{LAW}\tJura")
    assert pasted.rows == [SeedRow(LAW, {"Name": "Law", "Name (3)": "Jura"})]
