import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seekers_classifiers.columns import with_room
from seekers_classifiers.features import Featuriser
from seekers_classifiers.link_text import STORED_ROWS
from seekers_classifiers.page_model import similarity
from seekers_classifiers.records import LinkText, ModelError, PageText
from seekers_classifiers.serialization import pack_rows, unpack_rows
from seekers_classifiers.words import split_words, url_shape
from seekers_gui.core.events import no_report
from seekers_gui.engine.learning.embedding import install_model
from seekers_gui.net import hub
from tests.classifiers.helpers import page, trained, write_model

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)
ANY_TEXT = st.text(st.characters(), max_size=80)


def alike(featuriser, one, other):
    return similarity(*([featuriser.page(PageText("", "", text))] for text in (one, other)))[0, 0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("CS415: Owls_at night", ["cs", "415", "owls", "at", "night"]),
        ("Ｗärme, ﬁne", ["wärme", "fine"]),
        ("東京都のApt", ["東京", "京都", "都の", "apt"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
    ],
)
def test_words_in_several_scripts(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize("compound", ["Wärmepumpenförderung", "Luftwärmepumpe"])
def test_a_word_is_found_inside_a_compound(by_words, compound):
    assert alike(by_words, "Wärmepumpe", compound) > 0.3 > alike(by_words, "Wärmepumpe", "Straßenbahnlinie")


def test_addresses_of_one_form_have_one_shape():
    assert (
        url_shape("http://a.test/~ada/") == url_shape("http://b.test/~bob/") != url_shape("http://a.test/~ada/cv.pdf")
    )


def test_a_long_example_is_read_beyond_its_cover(by_words):
    report = PageText("", "", "Printed by the office. " * 400 + page("birds", 1).body * 100)
    birds, trains = (by_words.page(page(subject, 2)) for subject in ("birds", "trains"))
    to_birds, to_trains = similarity([by_words.example(report)], [birds, trains])[0]
    assert to_birds > 1.5 * to_trains


def test_a_huge_page_has_small_features(featuriser):
    body = " ".join(page("birds", number).body for number in range(500))
    assert len(featuriser.page(PageText("http://a.test/" + "x/" * 5000, body, body, body))) < 8000


@QUICK
@given(ANY_TEXT, ANY_TEXT, ANY_TEXT)
def test_any_text_gives_a_score_and_link_features(featuriser, url, title, body):
    assert 0 <= trained(featuriser, ["birds"]).score([featuriser.page(PageText(url, title, body, title))])[0] <= 1
    rows = unpack_rows(featuriser.links([LinkText(url, title)] * 2), 2 * STORED_ROWS)
    assert rows.lengths.sum() == len(rows.values)


@QUICK
@given(st.lists(st.lists(st.integers(0, 2**24 - 1), max_size=5), max_size=5))
def test_rows_survive_packing(rows):
    unpacked = unpack_rows(pack_rows(rows), len(rows))
    assert unpacked.lengths.tolist() == [len(row) for row in rows]
    assert unpacked.values.tolist() == [value for row in rows for value in row]


def test_a_grown_array_keeps_its_values_and_fills_the_rest():
    array = np.array([1.0, 2.0])
    assert with_room(array, 2, -np.inf) is array
    assert with_room(array, 4, -np.inf)[:4].tolist() == [1, 2, -np.inf, -np.inf]
    assert with_room(array, 3)[:3].tolist() == [1, 2, 0]


def test_each_model_has_a_space_of_its_own(tmp_path, by_words, by_embedding):
    same, other = (Featuriser(write_model(tmp_path / str(seed), seed), tmp_path / "cache") for seed in (0, 1))
    assert same.space == by_embedding.space
    assert len({same.space, other.space, by_words.space}) == 3


def test_starting_together_gives_one_table(tmp_path):
    folder = write_model(tmp_path / "model")
    with ThreadPoolExecutor(4) as pool:
        features = set(pool.map(lambda _: Featuriser(folder, tmp_path).page(page("birds", 1)), range(4)))
    assert len(features) == len(list(tmp_path.glob("*.npy"))) == 1


def test_a_damaged_table_is_made_again(tmp_path, by_embedding):
    folder = write_model(tmp_path / "model")
    Featuriser(folder, tmp_path)
    next(tmp_path.glob("*.npy")).write_bytes(b"\x93NUMPY")
    assert Featuriser(folder, tmp_path).page(page("birds", 1)) == by_embedding.page(page("birds", 1))


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors", "model.onnx"])
def test_a_damaged_model_is_named(tmp_path, name):
    folder = write_model(tmp_path / "model")
    (folder / name).write_bytes(b"not what it should be")
    with pytest.raises(ModelError, match=name):
        Featuriser(folder, tmp_path)


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(ModelError, match=r"model\.onnx"):
        Featuriser(tmp_path, tmp_path)


def test_the_downloaded_model_knows_meanings():
    if hub.cached_model(hub.DEFAULT_MODEL) is None:
        pytest.skip("needs `seekers model download`")
    featuriser = install_model(hub.DEFAULT_MODEL, no_report).featuriser
    similarities = [alike(featuriser, "sparrow", other) for other in ("pigeon", "mortgage", "locomotive")]
    assert np.argmax(similarities) == 0


def test_workers_and_a_crawl_without_labels_import_nothing_heavy():
    code = (
        "import sys, seekers_classifiers.link_model; sys.exit('sklearn' in sys.modules or 'onnxruntime' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
