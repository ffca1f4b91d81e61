"""The embedding model run in full, which takes ten times as long as all else that is read of a page."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.records import ModelError


class Transformer:
    """A sentence encoder in ONNX format. It runs on every core, unless it is given a number of threads."""

    def __init__(self, weights: Path, threads: int = 0) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._name = weights.name
        try:
            self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        # onnxruntime's errors have no narrower base class.
        except Exception as error:
            raise self._unusable(error) from error

    def embed(self, sentences: NDArray[np.int64]) -> NDArray[np.float32]:
        """Embeds each row of tokens as one vector."""
        inputs = {"attention_mask": np.ones_like(sentences), "token_type_ids": np.zeros_like(sentences)}
        inputs["input_ids"] = sentences
        try:
            states = self._session.run(None, {one.name: inputs[one.name] for one in self._session.get_inputs()})[0]
        except Exception as error:
            raise self._unusable(error) from error
        return np.asarray(states.mean(axis=1) if states.ndim == 3 else states, dtype=np.float32)

    def _unusable(self, error: Exception) -> ModelError:
        return ModelError(f"{self._name} is no sentence encoder that can be run ({error})")
