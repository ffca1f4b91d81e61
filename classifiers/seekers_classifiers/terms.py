"""The words that name a topic."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from seekers_classifiers.general_language import GeneralLanguage, likeliest_language
from seekers_classifiers.records import PageText
from seekers_classifiers.words import MARKS, fold, is_unspaced, split_words
from seekers_resources import scripts

_INSIDE_COMPOUNDS = 6
_CHARACTERS = 24_000
_FEW_TEXTS, _MOST_TEXTS = 10, 100
_CANDIDATES = 2000
_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITALISED = 0.2
# A term is at least 2³ times as frequent as in general use, and gains nothing beyond 2⁸ times.
_LEAST_LOG_RATIO, _FULL_LOG_RATIO = 3, 8
# In a short text every word has a large share.
_MOST_SHARE = 0.006
_ALONE = 0.7
_TOGETHER = 0.5
_PHRASE_BONUS = 1.2
# What the first word of the description counts for, where the best word of the examples counts 1.
_DESCRIBED, _LATER_IN_DESCRIPTION = 0.7, 0.9
_RARE, _EVERYDAY = 5e-6, 5e-5
_BREAK = rf"[\n\d!-,./:-@\[-`{{-~«»–—“”’…،؟।、。{scripts.UNSPACED}]"
# A table for ASCII, and patterns that skip it, are several times as quick as one pattern for all characters.
_ASCII_SIGNS = bytes(sign for sign in range(128) if not chr(sign).isalpha())
_ASCII_GAPS = bytes.maketrans(
    _ASCII_SIGNS, b"".join(b"\n" if re.match(_BREAK, sign) else b" " for sign in _ASCII_SIGNS.decode())
)
_OTHER_BREAK = re.compile(rf"[^\0-\x7f](?<={_BREAK})")
_OTHER_SIGN = re.compile(rf"[^\0-\x7f{MARKS}](?<=\W)")
# As in “bird of prey”.
_JOINING = frozenset({"of", "de", "du", "des", "à", "di", "da", "do", "del", "van", "der"})
# From such a word to the sentence's end, a description says what is not wanted.
_NEGATION = re.compile(
    r"\b(?:not|no|except|excluding|rather than|other than|nicht|keine?n?|außer|pas|sauf|excepto|non|tranne|não|exceto"
    r"|niet|geen|behalve|nie|oprócz|не|кроме)\s[^.;:!?)]*"
)
# What a description has because it is one.
_ASKING = """page pages article articles document documents text texts site sites website websites web want wanted find
    looking need interested anything everything including related relating regarding concerning topic topics subject
    kind kinds type types especially individual particular specific various describe describes describing
    frame frames framed discuss discusses discussed portray portrays portrayed affect affects explain explains
    information seiten artikel texte dokumente informationen suche thema textes cherche sujet páginas artículos
    textos documentos busco tema pagine articoli testi documenti artigos pagina artikelen teksten strony artykuły
    статьи страницы"""
_ASKING_WORDS = frozenset(_ASKING.split())
_KATAKANA = re.compile(f"[{scripts.KATAKANA}]{{3,}}")
# With the usual lengths of their words.
_UNSPACED_WORDS = (
    (re.compile(f"[{scripts.HAN}]+"), (2, 3, 4)),
    (re.compile(f"[{scripts.SOUTHEAST_ASIAN}]+"), (4, 6, 8)),
)
_PARTICLES = str.maketrans(dict.fromkeys("的了是在和与这這我们們您你也就都或个個", " "))
_ADDRESS = re.compile(r"(?:\b[a-z]{3,6}://|\bwww\.|@|\\)[!-~]+")
_ADDRESS_CLUES = ("://", "www.", "@", "\\")
# Common words that name no topic. scikit-learn's list will not do: it has fire, mill, bill and interest.
_STOP_WORDS_BY_LANGUAGE = {
    "de": """aber alle allen aller alles also andere anderen auch beim bereits dabei damit dann darauf dass dazu denen
        denn deren dessen dies diese diesem diesen dieser dieses doch dort durch eine einem einen einer eines einige
        etwa gegen gibt habe haben hatte hier ihre ihrem ihren ihrer immer jedoch kann kein keine können machen mehr
        muss müssen nach nicht noch oder ohne schon sehr sein seine seinen seiner seit selbst sich sind soll sollen
        sollte sondern sowie unter über viele während weil weitere welche wenn werden wieder wird wurde wurden zwei
        zwischen""",
    "en": """about above across after again against all almost along already also although always among and another
        any are around became because become becomes been before behind being below between beyond both but can
        cannot could did does down during each either else enough even ever every few first for former from further
        get had has have her here hers herself him himself his how however into its itself just last later least
        less made make many may might more most mostly much must never next none nor not nothing now off often once
        one only onto other others otherwise our ours out over own per perhaps please rather same see seem seemed
        seems several shall she should since some something sometimes still such take than that the their them
        themselves then there therefore these they this those though three through throughout thus together too
        toward towards two under until upon very via was well were what whatever when where whereas whether which
        while who whole whom whose why will with within without would yet you your yours""",
    "es": """además algunos antes aunque cada como cual cuando debe desde después donde durante ellos entre esta están
        estas este esto estos está fueron hace hacer hasta mismo mucho nuestro otra otras otro otros para parte pero
        porque puede pueden según siempre sido sobre solo sólo también tanto tiene tienen toda todas todo todos""",
    "fr": """ainsi alors après aussi autre autres avait avant avec avoir bien cela celle celui cette ceux chaque comme
        dans depuis deux doit donc dont elle elles encore entre être était faire fait leur leurs lors mais même notre
        nous peut peuvent plus pour sans selon sera sont sous tous tout toute toutes très votre vous""",
    "it": """agli alcuni alla alle altri anche ancora come dagli dalla dalle degli della delle dello dopo dove essere
        hanno loro molto nella nelle negli ogni perché possono prima quale quali quando quella quelli quello questa
        queste questi questo sono stata stato sulla tutte tutti tutto viene""",
    "nl": """alle alleen andere daar deze door echter geen hebben heeft hier hoeft kunnen maar meer moet moeten naar
        niet omdat onder over tegen tussen veel voor waar waren welke werd worden wordt zich zijn zoals zullen""",
    "pl": """albo bardzo będzie były było dlatego jako jednak jego jest jeszcze jeśli która które którego który których
        może można nawet oraz podczas przed przez przy także tego tych tylko również więc""",
    "pt": """ainda além até cada como depois deve eles essa esse esta este estão está foram isso mais mesmo muito
        outras outros para pela pelas pelo pelos pode podem qual quando seus suas sobre também todas todos""",
    "ru": """более будет будут были было быть вашей весь всех всего даже если есть когда которая которое которые
        который которых между много может можно могут нужно однако очень после поэтому своей свои себя также таким
        только чтобы через этим этих этого этой этом этот является""",
}
STOP_WORDS = frozenset(word for words in _STOP_WORDS_BY_LANGUAGE.values() for word in words.split())


def topic_terms(
    examples: Sequence[PageText], counter_examples: Sequence[PageText], count: int = 12, description: str = ""
) -> list[str]:
    """Words and phrases that the examples share, or the description has, and that are rare in general use.

    What the counter-examples use as much is no term.
    """
    wanted, unwanted = _Usage(examples), _Usage(counter_examples)
    general = GeneralLanguage({*wanted.languages, likeliest_language(description)})
    merits = {
        term: (usage - unwanted.usage.get(term, 0)) * _distinctness(term, wanted.shares[term], general)
        for term, usage in wanted.usage.most_common(_CANDIDATES)
        if may_be_term(term, general) and (" " not in term or wanted.is_set_phrase(term))
    }
    best = max([1.0, *merits.values()])
    for place, term in enumerate(_described(description, general)):
        weight = best * _DESCRIBED * _LATER_IN_DESCRIPTION**place
        merits[term] = max(merits.get(term, 0), 0) + weight * _distinctness(term, _MOST_SHARE, general)
    terms: list[str] = []
    for term in sorted(merits, key=lambda term: (-merits[term], -len(term), term)):
        if len(terms) == count or merits[term] <= 0:
            break
        if not any(overlap(term, other) for other in terms):
            # The singular also matches the plural.
            singular = term.removesuffix("s")
            terms.append(singular if 2 * merits.get(singular, 0) > merits[term] else term)
    return terms


class _Usage:
    """How a set of texts uses each word and phrase."""

    def __init__(self, pages: Sequence[PageText]) -> None:
        pages = pages[:: len(pages) // _MOST_TEXTS + 1]
        length = _CHARACTERS if len(pages) <= _FEW_TEXTS else _CHARACTERS // 6
        read = [_read(page.title, page.body[:length]) for page in pages]
        self.languages = {one.language for one in read}
        self.shares: dict[str, float] = defaultdict(float)
        """Each term's mean share of a text's running words."""
        self._texts: Counter[str] = Counter()
        self._several = len(pages) > 1
        damped: dict[str, float] = defaultdict(float)
        for counts, words, _, capitalised in read:
            self._texts.update(counts.keys())
            for term, times in counts.items():
                damped[term] += math.log1p(times) * (_CAPITALISED if term.partition(" ")[0] in capitalised else 1)
                self.shares[term] += times / words / len(pages)
        self.usage = Counter(
            {term: total * (self._texts[term] - _ALONE) / len(pages) ** 2 for term, total in damped.items()}
        )
        """Each term's rating, which is high if every text uses it often, and low if just one does."""

    def is_set_phrase(self, phrase: str) -> bool:
        """Whether its words seldom come apart."""
        first, *_, last = phrase.split()
        together = self.shares[phrase] / min(self.shares[first], self.shares[last])
        return together >= _TOGETHER and self._texts[phrase] > self._several


class _Reading(NamedTuple):
    """What is counted of one text."""

    counts: dict[str, int]
    words: int
    language: str
    capitalised: set[str]
    """The words that it never has in lower case: names, abbreviations, and the labels of tables and buttons."""


@lru_cache(maxsize=128)
def _read(title: str, body: str) -> _Reading:
    """Counts a text's words and phrases. The result is cached, since each label draws the terms anew."""
    counts = Counter(term_candidates(body) + 3 * term_candidates(title))
    language, written = likeliest_language(body), set(_LETTERS.findall(body))
    return _Reading(
        {term: times for term, times in counts.items() if times > 1 or " " not in term},
        max(len(body) // 6, 1),
        language,
        # German gives every noun a capital.
        set() if language == "de" else set(map(fold, written)) - written - set(split_words(title)),
    )


def term_candidates(text: str) -> list[str]:
    """A text's words, and its runs of two or three words within a clause."""
    text = folded_prose(text)
    found = _unspaced_words(text)
    for clause in clauses(text):
        words = clause.split()
        found += words
        found += map(" ".join, itertools.pairwise(words))
        found += map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return found


def folded_prose(text: str) -> str:
    """Returns a text in lower case, and without its addresses. “Don't” is split into “do” and “n't”."""
    if any(clue in text for clue in _ADDRESS_CLUES):
        text = _ADDRESS.sub(" ", text)
    return fold(text).replace("n't", " n't").replace("n’t", " n’t")


def clauses(text: str) -> list[str]:
    """Splits a text at punctuation, numbers and scripts without spaces. Each clause has only words and spaces."""
    text = text.encode(errors="replace").translate(_ASCII_GAPS).decode()
    text = _OTHER_SIGN.sub(" ", _OTHER_BREAK.sub("\n", text))
    return list(filter(None, text.split("\n")))


def _unspaced_words(text: str) -> list[str]:
    """The possible words in scripts without spaces, where any few characters may be one."""
    if not is_unspaced(text):
        return []
    words = _KATAKANA.findall(text)
    for pattern, lengths in _UNSPACED_WORDS:
        runs = pattern.findall(text.translate(_PARTICLES))
        words += [run[at : at + size] for run in runs for size in lengths for at in range(len(run) - size + 1)]
    return words


def may_be_term(term: str, general: GeneralLanguage) -> bool:
    words = term.split()
    if len(words) == 3 and words[1] in _JOINING:
        del words[1]
    return not any(
        word in STOP_WORDS or general.is_function_word(word) or (len(word) < 3 and not is_unspaced(word))
        for word in words
    )


def _distinctness(term: str, share: float, general: GeneralLanguage) -> float:
    """How far above its general use a term's share is, from 0 to about 1.

    It levels off, since the rarest words are names and misspellings.
    """
    ratio = general.log_ratio(term, min(share, _MOST_SHARE))
    distinctness = max(0.0, min(1.0, (ratio - _LEAST_LOG_RATIO) / (_FULL_LOG_RATIO - _LEAST_LOG_RATIO)))
    return distinctness * (_PHRASE_BONUS if " " in term else 1)


def asked_part(description: str) -> str:
    """A description in lower case, without its addresses and without what it says is not wanted."""
    return _NEGATION.sub(".", folded_prose(description))


def is_asked_for(word: str, general: GeneralLanguage) -> bool:
    """Whether a word of a description can name a subject."""
    return word not in _ASKING_WORDS and may_be_term(word, general)


def _described(description: str, general: GeneralLanguage) -> list[str]:
    """What a description asks for, in its order. An everyday word goes with its neighbour, as in “heat pump”."""

    asked = asked_part(description)
    terms = [word for word in _unspaced_words(asked) if general.is_listed(word) or _KATAKANA.fullmatch(word)]
    for clause in clauses(asked):
        runs = [
            list(run)
            for content, run in itertools.groupby(clause.split(), lambda word: is_asked_for(word, general))
            if content
        ]
        for run in runs:
            rare = [word for word in run if general.frequency(word) < _EVERYDAY]
            if len(run) == 2 and rare != run and min(map(general.frequency, run)) > _RARE:
                terms.append(" ".join(run))
            else:
                terms += rare or run
    return [term for term in dict.fromkeys(terms) if may_be_term(term, general)]


def overlap(term: str, other: str) -> bool:
    """Whether one of the terms is, by its stems, a part of the other."""
    if is_unspaced(term):
        return term in other or other in term or term[1:] in other or term[:-1] in other
    stems, other_stems = ({word.removesuffix("s")[:5] for word in one.split()} for one in (term, other))
    return stems <= other_stems or other_stems <= stems


def term_matcher(terms: Sequence[str]) -> Callable[[str], bool]:
    """A test for any of the terms. Long terms match inside compounds, and short ones only as words."""
    folded = [fold(term) for term in terms if term.strip()]
    search = re.compile("|".join(map(_pattern, folded))).search
    first_words = [term.split()[0] for term in folded]

    def has_term(text: str) -> bool:
        text = fold(text)
        # Looking for plain words is many times as quick, and rules out most texts.
        return any(map(text.__contains__, first_words)) and search(text) is not None

    return has_term


def _pattern(term: str) -> str:
    words = r"[\W_]+".join(map(re.escape, term.split()))
    if len(term) >= _INSIDE_COMPOUNDS or is_unspaced(term):
        return words
    letter = "[a-zà-ÿ]" if term.isascii() else r"[^\W\d_]"
    return rf"(?<!{letter}){words}(?:e?s|e?n|e)?(?!{letter})"
