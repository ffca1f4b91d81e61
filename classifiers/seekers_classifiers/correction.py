"""What labels teach: a logistic regression that starts from the topic's profile."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.columns import distinct
from seekers_classifiers.profile import Floats, Linear, chance

_FREEDOM = 25.0
_MEANING_SCALE = 0.7
# A feature that is scaled up is held back less.
_PROFILE_SCALE = 3.0
# Two imagined pages, judged both ways as often as the profile expects, keep a few labels from moving the cut-off far.
_IMAGINED = np.array([2.0, 2.0, -2.0, -2.0])
_IMAGINED_LABELS = np.array([True, False, True, False])
_IMAGINED_WEIGHTS = 2 * chance(np.where(_IMAGINED_LABELS, _IMAGINED, -_IMAGINED))


def corrected(
    profile: Linear, verdicts: Floats, pages: tuple[Any, Floats], relevant: NDArray[np.bool_], rarity: Floats
) -> Linear:
    """`verdicts` are the profile's log odds for the judged pages, each left out of it."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    words, meaning = pages
    used = distinct(words.indices)
    scales = np.concatenate([np.sqrt(rarity[used]), np.full(meaning.shape[1], _MEANING_SCALE, dtype=np.float32)])
    features = sparse.hstack([words[:, used], meaning], format="csr") @ sparse.diags_array(scales)
    centre = features.mean(axis=0)
    # The imagined pages have the features of the mean page.
    rows = sparse.vstack([features, sparse.csr_array(np.tile(centre, (len(_IMAGINED), 1)))])
    rows = sparse.hstack([_PROFILE_SCALE * np.append(verdicts, _IMAGINED)[:, None], rows], format="csr")
    fitted = LogisticRegression(C=_FREEDOM, solver="liblinear", intercept_scaling=10, random_state=0, tol=1e-3).fit(
        rows, np.append(relevant, _IMAGINED_LABELS), np.append(np.ones(len(relevant)), _IMAGINED_WEIGHTS)
    )
    trust, change = float(_PROFILE_SCALE * fitted.coef_[0, 0]), fitted.coef_[0, 1:].astype(np.float32) * scales
    word_weights = trust * profile.words
    word_weights[used] += change[: len(used)]
    bias = trust * profile.bias + float(fitted.intercept_[0])
    return Linear(word_weights, trust * profile.meaning + change[len(used) :], bias)
