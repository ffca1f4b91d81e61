"""Makes one static vector for each token of an embedding model. This is done once, and the result is cached."""

import re
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from seekers_classifiers import parameters
from seekers_classifiers.records import ModelError
from seekers_classifiers.transformer import Transformer
from seekers_resources.scripts import ONE_CHARACTER_TOKENS

Floats = NDArray[np.float32]

_BATCH = 256
# A large vocabulary gets fewer dimensions, so that its table stays within 200 MB.
_MOST_NUMBERS = 50_000_000
# Not a special token, a punctuation mark or a lone letter, unless its script makes words of those.
_WORDY = re.compile(rf"(##|▁)?([^\[<#▁\d].+|\d\d+|[{ONE_CHARACTER_TOKENS}])")


def distil(weights: Path, tokenizer: tokenizers.CompiledTokenizer) -> Floats:
    size = tokenizer.get_vocab_size()
    table = _by_transformer(weights, tokenizer) if weights.suffix == ".onnx" else _input_layer(weights, size)
    table /= np.maximum(np.sqrt(np.einsum("ij,ij->i", table, table)), 1e-9)[:, None]
    wordy = np.array([bool(_WORDY.fullmatch(tokenizer.id_to_token(token) or "")) for token in range(size)])
    return _whitened(table, wordy)


def _by_transformer(weights: Path, tokenizer: tokenizers.CompiledTokenizer) -> Floats:
    """Embeds each token as a sentence of its own."""
    size, marks = tokenizer.get_vocab_size(), tokenizer.encode("").ids
    sentences = np.tile(np.array([*marks[:1], 0, *marks[1:]], dtype=np.int64), (size, 1))
    sentences[:, len(marks[:1])] = np.arange(size)
    return np.concatenate(list(map(Transformer(weights).embed, np.split(sentences, range(_BATCH, size, _BATCH)))))


def _input_layer(weights: Path, size: int) -> Floats:
    try:
        with safe_open(weights, framework="numpy") as file:
            names = file.keys()
            table = file.get_tensor(next(name for name in names if name.endswith("word_embeddings.weight")))
        return np.array(table[:size].reshape(size, table.shape[1]), dtype=np.float32)
    except (SafetensorError, ValueError, IndexError, TypeError, StopIteration) as error:
        raise ModelError(f"{weights.name} holds no word embeddings that fit its tokenizer") from error


def _whitened(table: Floats, wordy: NDArray[np.bool_]) -> Floats:
    """Takes out what all texts share, and mutes the commonest tokens, which a vocabulary lists first."""
    rank = np.cumsum(wordy)
    by_rank = rank / (rank + parameters.TOKEN_HALF_WEIGHT_RANK)
    weight = np.where(wordy, by_rank, parameters.SIGN_WEIGHT).astype(np.float32)
    share = (wordy * weight / (rank + parameters.TOKEN_ZIPF_OFFSET)).astype(np.float32)
    share /= max(share.sum(), 1e-9)
    table -= share @ table
    spread, axes = np.linalg.eigh((table.T * share) @ table)
    axes = axes / np.sqrt(spread + parameters.WHITENING_SHRINKAGE * spread.mean() + 1e-12)
    whitened: Floats = table @ axes[:, -(_MOST_NUMBERS // len(table)) :]
    whitened *= weight[:, None]
    return whitened
