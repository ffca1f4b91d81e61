"""The transformer, which is run once over the vocabulary to make static token vectors."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Encoder = Callable[[NDArray[np.int64]], NDArray[np.float32]]
"""From rows of token ids, all of one length, to the mean of each row's last hidden states."""


def load_encoder(weights: Path) -> Encoder:
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(str(weights), providers=["CPUExecutionProvider"])
    names = [entry.name for entry in session.get_inputs()]

    def encode(ids: NDArray[np.int64]) -> NDArray[np.float32]:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, {name: inputs[name] for name in names})[0]
        return np.asarray(states.mean(axis=1), dtype=np.float32)

    return encode
