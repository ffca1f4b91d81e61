from tests.extract.samples import page, read


def paths(body="", head=""):
    markup = page(body, head).replace("<html>", '<html lang="en-GB">')
    return [link.url.removeprefix("https://birds.example") for link in read(markup).links]


def test_the_addresses_in_a_menu_are_links_and_its_other_values_are_not():
    values = ("/2019/", "2020.html", "?year=2021", "12/05/2020", "Europe/Paris", "n/a", "")
    options = "".join(f'<option value="{value}">Counts' for value in values)
    assert paths(f"<select>{options}</select>") == ["/2019/", "/owls/2020.html", "/owls/barn.html?year=2021"]


def test_a_buttons_address_is_a_link_only_if_it_goes_on_with_a_list():
    body = '<button data-url="/vote?id=3">Like</button><button data-source="/list?offset=20">Mehr</button>'
    body += '<a href="#" data-next="/page/2/">More</a><div hx-get="/rows?cursor=a1"></div>'
    assert paths(body) == ["/list?offset=20", "/page/2/", "/rows?cursor=a1"]


def test_one_announced_translation_is_a_link_for_each_other_language():
    codes = ("x-default", "en-US", "de-DE", "de-AT", "fr")
    head = "".join(f'<link rel="alternate" hreflang="{code}" href="/{code}/">' for code in codes)
    assert paths(head=head) == ["/de-DE/", "/fr/"]
