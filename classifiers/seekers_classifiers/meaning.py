"""Static token vectors: the meaning of a text at the cost of a sum."""

import zlib
from pathlib import Path

import numpy as np
import tokenizers
from filelock import FileLock
from numpy.typing import NDArray

from seekers_classifiers.records import ModelError

_RECIPE = 1
_WEIGHT_FILES = ("model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx", "onnx/model.onnx")
_BATCH = 256


class TokenVectors:
    def __init__(self, folder: Path, cache: Path) -> None:
        weights = _weights_in(folder)
        self._tokenizer = _tokenizer_in(folder)
        self.name = f"{_RECIPE}-{_fingerprint(weights)}"
        path = cache / f"token-vectors-{self.name}.npy"
        if not path.exists():
            self._make_once(weights, path)
        # Mapped, so that all workers share one copy.
        self.table: NDArray[np.float32] = np.asarray(np.load(path, mmap_mode="r"))

    def tokens(self, text: str) -> list[int]:
        readable = text.encode("utf-8", "replace").decode()
        return self._tokenizer.encode(readable, add_special_tokens=False).ids

    def embed(self, text: str) -> NDArray[np.float32]:
        """A vector of length 1, or zeros for a text without tokens."""
        ids, counts = np.unique(np.array(self.tokens(text), dtype=np.int64), return_counts=True)
        return unit(np.sqrt(counts, dtype=np.float32) @ self.table[ids])

    def _make_once(self, weights: Path, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".draft.npy")
                np.save(draft, self._distil(weights))
                draft.replace(path)

    def _distil(self, weights: Path) -> NDArray[np.float32]:
        from seekers_classifiers.encoder import load_encoder

        encode = load_encoder(weights)
        first, last = self._tokenizer.encode("").ids
        size = self._tokenizer.get_vocab_size()
        rows = np.column_stack([np.full(size, first), np.arange(size), np.full(size, last)]).astype(np.int64)
        table = np.concatenate([encode(rows[start : start + _BATCH]) for start in range(0, size, _BATCH)])
        return np.asarray(table - table.mean(axis=0), dtype=np.float32)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def _weights_in(folder: Path) -> Path:
    for name in _WEIGHT_FILES:
        if (folder / name).is_file():
            return folder / name
    raise ModelError(f"{folder} holds none of {', '.join(_WEIGHT_FILES)}")


def _tokenizer_in(folder: Path) -> tokenizers.CompiledTokenizer:
    tokenizers.set_max_threads(1)
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    except (OSError, ValueError) as error:
        raise ModelError(f"{folder} holds no readable tokenizer.json") from error
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


def _fingerprint(weights: Path) -> str:
    size = weights.stat().st_size
    with weights.open("rb") as file:
        file.seek(size // 2)
        return f"{size:x}-{zlib.crc32(file.read(1 << 20)):08x}"
