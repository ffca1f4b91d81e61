"""Tells pages that are there to be filled in: logins, and forms for a reply, an edit or a message."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_FIELDS = "form :is(textarea, input[type=password i])"
_BESIDE = (
    "nav, aside, footer, header, dialog, [role=dialog], [role=complementary], .modal, .sidebar, #sidebar, "
    "[hidden], [aria-hidden=true], form[style*='display: none'], form[style*='display:none']"
)
_NO_TEXT_OF_ITS_OWN = f"{_BESIDE}, label, button, select, a, h1, h2, h3, noscript"
_FILLED_IN = "input[type=text i][value]:not([value='']):not([name*=search i], [name=q])"
_LITTLE_TEXT = 300
_INTRODUCTION = 150
_LONGEST_LABELS = 1500
_MOST_NODES = 5000


def is_form(tree: LexborHTMLParser) -> bool:
    """Tells whether a page is a form, and not a text that has one below it or beside it.

    A reply's form may be followed by the thread's last posts. It differs from a guestbook's in that the site has
    already filled in a subject or a quote.
    """
    fields = tree.css(_FIELDS)
    if not fields or tree.body is None:
        return False
    beside = {node.mem_id for node in tree.body.css(f":is({_BESIDE}):not(body)")}
    field = next((one for one in fields if not _is_within(one, beside)), None)
    if field is None:
        return False
    form = field
    while form.tag != "form" and form.parent:
        form = form.parent
    # Some frameworks wrap the whole page in one form.
    if len(form.text(strip=True)) - len(field.text(strip=True)) > _LONGEST_LABELS or form.css_first("article, main"):
        return False
    before, after = _text_around(form, tree.body)
    if field.tag == "input":
        return before + after < _LITTLE_TEXT
    is_filled_in = len(field.text(strip=True)) > _INTRODUCTION or _has_a_subject(form)
    return before < _INTRODUCTION and (is_filled_in or before + after < _LITTLE_TEXT)


def _has_a_subject(form: LexborNode) -> bool:
    """Tells whether a field repeats what the page is about. Other values are hints, such as "Your name"."""
    values = (node.attrs.get("value") or "" for node in form.css(_FILLED_IN))
    page = form.parser.root.text()[:20_000] if form.parser.root else ""
    subjects = (value.rpartition(": ")[2].strip() for value in values)
    return any(len(subject) > 2 and subject in page and subject not in form.text() for subject in subjects)


def _text_around(form: LexborNode, body: LexborNode) -> tuple[int, int]:
    """Counts the characters of plain text before a form and after it."""
    skipped = {node.mem_id for node in body.css(f":is({_NO_TEXT_OF_ITS_OWN}):not(body)")}
    skipped.add(form.mem_id)
    counts, side = [0, 0], 0
    for number, node in enumerate(body.traverse(include_text=True)):
        if node.mem_id == form.mem_id:
            side = 1
        elif node.is_text_node and (size := len(node.text(strip=True))) and not _is_within(node, skipped):
            counts[side] += size
        if counts[side] >= _LITTLE_TEXT or number > _MOST_NODES:
            counts[side] = _LITTLE_TEXT
            break
    return counts[0], counts[1]


def _is_within(node: LexborNode | None, holders: set[int]) -> bool:
    while node and node.mem_id not in holders:
        node = node.parent
    return node is not None
