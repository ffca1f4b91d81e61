"""Makes a page model of a topic, its labels and a sample of its crawl."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from seekers_classifiers import opinions, parameters, profile
from seekers_classifiers.embeddings import TokenVectors, unit
from seekers_classifiers.features import Featuriser
from seekers_classifiers.opinions import View
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.profile import Floats, Linear, ProfileBuilder, pseudo_label_weights
from seekers_classifiers.records import PageText, Quality, TrainingSet
from seekers_classifiers.serialization import (
    has_lead,
    has_structure,
    unpack_languages,
    unpack_leads,
    unpack_pages,
    unpack_structures,
    unpack_title,
)
from seekers_classifiers.words import BUCKETS, split_words, stem_bucket

_FOLDS = 5
_COMPARED_POSITIVES = 50


def train_page_model(featuriser: Featuriser, training: TrainingSet) -> PageModel:
    """A profile of the topic, widened by the pages most like it, corrected by labels, and given second opinions."""
    fit = _ProfileFit(featuriser, training)
    model = fit.model()
    if len(fit.fresh) < parameters.LEAST_FOR_OPINIONS:
        return model
    crawl = [fit.pages[place] for place in fit.fresh]
    log_odds = fit.log_odds[fit.fresh]
    if (built := has_structure(crawl)).sum() >= parameters.LEAST_FOR_OPINIONS:
        rows = unpack_structures(list(compress(crawl, built)))
        if structure := _structure_view(fit, rows, log_odds[built]):
            model, log_odds[built] = replace(model, structure=structure), structure(log_odds[built], rows)
    if (read := has_lead(crawl)).sum() >= parameters.LEAST_FOR_OPINIONS:
        leads = unpack_leads(list(compress(crawl, read)))
        lead = _lead_view(fit, featuriser.lead_of(training.description), leads, log_odds[read])
        model = replace(model, lead=lead)
    return model


class _ProfileFit:
    """Its rows are the terms, the description, the relevant pages, the irrelevant ones, and the unlabelled ones."""

    def __init__(self, featuriser: Featuriser, training: TrainingSet) -> None:
        self._vectors, self._training = featuriser.vectors, training
        typed = [featuriser.page(PageText("", "", text)) for text in (" ".join(training.terms), training.description)]
        self.positives = [*training.examples, *(page for page, relevant in training.labelled if relevant)]
        self.negatives = [*training.counter_examples, *(page for page, relevant in training.labelled if not relevant)]
        self.pages = [*typed, *self.positives, *self.negatives, *training.unlabelled]
        self.words, self.embedding = words, embedding = unpack_pages(self.pages)
        places = np.arange(len(self.pages))
        examples = slice(len(typed), len(typed) + len(training.examples))
        self._wanted = places < len(typed) + len(self.positives)
        self.positive = self._wanted & (places >= len(typed))
        unlabelled = places[len(self.pages) - len(training.unlabelled) :]
        self.known = (places >= len(typed)) & (places < len(self.pages) - len(unlabelled))
        self.fresh = np.delete(unlabelled, profile.copies(words[unlabelled], words[examples]))
        self._languages = unpack_languages(self.pages)
        self._builder = ProfileBuilder(words, embedding, slice(int(self._wanted.sum()), None))
        self._shares = shares = self._wanted.astype(np.float32)
        shares[: len(typed)] = parameters.TERMS_WEIGHT, parameters.DESCRIPTION_WEIGHT * bool(training.description)
        shares[examples] = profile.balanced_weights((words[examples], embedding[examples]))

        self._fit()
        if len(fresh := self.fresh) >= parameters.LEAST_UNLABELLED:
            sides = self.positive if self.positives else self._wanted & (shares > 0)
            total = parameters.PSEUDO_TOTAL_WEIGHT if self.positives else parameters.PSEUDO_WEIGHT_ALONE
            pages, known = (words[fresh], embedding[fresh]), (words[sides], embedding[sides])
            shares[fresh] = pseudo_label_weights(self.log_odds[fresh], pages, known, shares[sides], total)
            self._fit()

    def model(self) -> PageModel:
        training, wanted = self._training, self._wanted
        titles = _title_profile(self._vectors, list(compress(self.pages, wanted)), self._shares[wanted])
        own = set(split_words(" ".join([training.description, *training.terms])))
        against = {stem_bucket(word) for term in training.excluded_terms for word in set(split_words(term)) - own}
        titles.words[list(against)] = -parameters.EXCLUDED_IN_ANCHOR
        rise = parameters.CUTOFF_RISE * min(len(training.labelled) / parameters.CUTOFF_RISE_LABELS, 1)
        examples, excluded = tuple(training.examples), tuple(training.excluded_terms)
        return PageModel(self._function, titles, examples, parameters.CUTOFF + rise, self._scales, excluded)

    def coherence(self) -> float:
        """How many of their rarer words the relevant pages share: many for a subject, and few for a kind of page."""
        rows = self.words[np.flatnonzero(self.positive)[:_COMPARED_POSITIVES]].multiply(self._builder.idf).tocsr()
        products = (rows @ rows.T).toarray()
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
        return float((products / np.outer(lengths, lengths))[~np.eye(len(lengths), dtype=bool)].mean())

    def _fit(self) -> None:
        raw, values = self._builder.profile(self._shares, self.positive)
        scales = self._language_scales(values)
        gains, offsets = profile.scales_of(self._languages, scales)
        values = gains * values + offsets
        slope = parameters.SLOPE / _midpoint(values[self.fresh])
        function, factor = Linear(raw.words * slope, raw.embedding * slope, -parameters.SLOPE), 1.0
        if self._training.labelled or self.negatives:
            known = np.flatnonzero(self.known)
            left_out = (values[known] * slope - parameters.SLOPE).astype(np.float32)
            pages = self.words[known].multiply(gains[known, None]).tocsr(), self.embedding[known] * gains[known, None]
            function, factor = profile.corrected(function, left_out, pages, self.positive[known], self._builder.idf)
        self._scales = {language: (gain, factor * slope * offset) for language, (gain, offset) in scales.items()}
        self._function = function
        self.log_odds = function(self.words, self.embedding, *profile.scales_of(self._languages, self._scales))

    def _language_scales(self, values: Floats) -> dict[bytes, tuple[float, float]]:
        """A page in another language than the examples shares few words with them, however relevant it is.

        Only a model of many languages ranks such pages well enough for their best to be raised.
        """
        own = set(unpack_languages(self._training.examples).tolist()) - {b""}
        if not (own and self._vectors and self._vectors.is_multilingual):
            return {}
        languages, scales = self._languages[self.fresh], {}
        low, high = parameters.FOREIGN_RANGE
        for language, count in Counter(languages.tolist()).items():
            if language and language not in own and count >= parameters.LEAST_UNLABELLED:
                among = values[self.fresh[languages == language]]
                middle, best = float(np.median(among)), profile.best_of(among)
                if best < high:
                    gain = min((high - low) / max(best - middle, 1e-6), parameters.MOST_GAIN)
                    scales[language] = gain, low - gain * middle
        return scales


def _midpoint(values: Floats) -> float:
    """The value with even odds. The crawl's best and worst pages set it, so that it does not hang on their shares.

    Where even the best fall short of the examples, as web pages do of long reports, less is asked of them.
    """
    if len(values) < parameters.LEAST_UNLABELLED:
        return parameters.DEFAULT_MIDPOINT
    best = np.clip(profile.best_of(values), *parameters.BEST_RANGE)
    worst = np.clip(np.quantile(values, parameters.WORST_QUANTILE), 0, 1)
    return float(parameters.BEST_FACTOR * best**parameters.BEST_POWER + parameters.WORST_FACTOR * worst)


def _title_profile(vectors: TokenVectors | None, pages: Sequence[bytes], shares: Floats) -> Linear:
    words = np.zeros(BUCKETS, dtype=np.float32)
    embedding = np.zeros(vectors.table.shape[1] if vectors else 0, dtype=np.float32)
    for page, share in zip(pages, shares, strict=True):
        buckets, tokens = unpack_title(page)
        words[buckets] += share / np.sqrt(len(buckets) + 1)
        if vectors:
            embedding += share * unit(vectors.table[tokens].sum(axis=0))
    return Linear(unit(words), unit(embedding))


def _structure_view(fit: _ProfileFit, rows: Any, log_odds: Floats) -> View | None:
    """Only for a kind of page: the relevant pages are built alike, and have little else in common."""
    positives, negatives = (
        unpack_structures(list(compress(side, has_structure(side)))) for side in (fit.positives, fit.negatives)
    )
    if positives.shape[0] < 2:
        return None
    say = parameters.STRUCTURE_SAY * np.interp(opinions.agreement(positives, rows), parameters.AGREEMENT_RANGE, (0, 1))
    say *= np.interp(fit.coherence(), parameters.COHERENCE_RANGE, (1, 0))
    return View.of(log_odds, rows, [(opinions.direction(positives, negatives, rows, log_odds), say)]) if say else None


def _lead_view(fit: _ProfileFit, described: Floats | None, leads: Floats, log_odds: Floats) -> View:
    positives, negatives = (
        unpack_leads(read) if (read := list(compress(side, has_lead(side)))) else leads[:0]
        for side in (fit.positives, fit.negatives)
    )
    directions = [(opinions.direction(positives, negatives, leads, log_odds), parameters.LEAD_SAY)]
    if described is not None:
        directions.append((described, parameters.DESCRIPTION_SAY))
    return View.of(log_odds, leads, directions)


def cross_validate(featuriser: Featuriser, training: TrainingSet) -> Quality | None:
    """Quality on labelled pages that the model did not see, or None where the labels are too few to tell."""
    labelled = sorted(training.labelled, key=lambda pair: pair[1])
    relevant = sum(label for _, label in labelled)
    if len(labelled) < 20 or min(relevant, len(labelled) - relevant) < _FOLDS:
        return None
    kept = right = 0
    for fold in range(_FOLDS):
        rest = [pair for place, pair in enumerate(labelled) if place % _FOLDS != fold]
        model = train_page_model(featuriser, replace(training, labelled=rest))
        pages, truth = zip(*labelled[fold::_FOLDS], strict=True)
        chosen = model.score(pages) >= model.cutoff
        kept += int(chosen.sum())
        right += int((chosen & np.array(truth)).sum())
    return Quality(right / max(kept, 1), right / relevant, len(labelled))
