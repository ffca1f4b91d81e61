import os
import random
import subprocess
import sys

import pytest

from seekers_gui.extract.fingerprints import fingerprint, near_duplicates
from tests.extract.samples import PROSE


def words(seed, count, alphabet):
    chance = random.Random(seed)
    return ["".join(chance.choices(alphabet, k=chance.randint(2, 8))) for _ in range(count)]


@pytest.mark.parametrize(
    ("alphabet", "space"), [("abcdefghijklmnop", " "), ("鸟类在黄昏时分捕食田鼠它们住旧谷仓里", "")]
)
def test_a_small_edit_is_near_and_a_shared_template_is_not(alphabet, space):
    for seed in range(30):
        text, other = words(seed, 500, alphabet), words(-seed - 1, 150, alphabet)
        original = fingerprint(space.join(text))
        edited = fingerprint(space.join(other[:3] + text[:250] + text[251:]))
        assert original.exact != edited.exact
        assert near_duplicates(original.sketch, edited.sketch)
        assert set(original.bands) & set(edited.bands)
        assert not near_duplicates(original.sketch, fingerprint(space.join(text[:350] + other)).sketch)


def test_white_space_does_not_count_but_a_sign_does():
    assert fingerprint(PROSE) == fingerprint(PROSE.replace(" ", "\n "))
    assert fingerprint(PROSE + "+1").exact != fingerprint(PROSE + "-1").exact


def test_a_short_text_is_no_evidence():
    assert fingerprint("Under construction" + "-" * 500) is None


def test_bands_fit_the_store_and_are_the_same_in_another_process():
    mark = fingerprint(PROSE)
    assert len(set(mark.bands)) == 6
    assert all(-(2**63) <= band < 2**63 for band in mark.bands)
    code = f"from seekers_gui.extract.fingerprints import fingerprint; print(fingerprint({PROSE!r}))"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == repr(mark)
