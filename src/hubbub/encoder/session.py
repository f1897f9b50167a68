"""Running an encoder over audio of any length."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats
from hubbub.errors import InputError
from hubbub.workers import Workers

SHIFT = 320
"""The samples from one state to the next: 20 ms."""
WINDOW = 800
"""States. Longer audio is encoded in windows, as attention grows with the square of the length."""
OVERLAP = 40
"""The states by which a window reaches past each cut. There it fades into its neighbour."""
_PADDING = 80  # Samples that wav2vec 2.0 needs beyond its last state's share.


class EncoderSession:
    """Threads may share it. Each window takes one, so that their number changes no result."""

    def __init__(self, graph: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of input.
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception:  # Its errors have no class in common.
            raise InputError(f"{graph} is damaged. Delete it, and it is made again.") from None
        self.dim = self._run(np.zeros(SHIFT, np.float32)).shape[1]

    def __call__(self, samples: Floats, workers: Workers = Workers()) -> Floats:
        """[samples] at 16 kHz → [states, dim], float16."""
        count = len(samples) // SHIFT
        cuts = np.linspace(0, count, -(-count // WINDOW) + 1).astype(int).tolist()
        windows = [slice(max(first - OVERLAP, 0), min(end + OVERLAP, count)) for first, end in pairwise(cuts)]
        encoded = workers.map(
            lambda each: self._run(samples[each.start * SHIFT : each.stop * SHIFT]), windows
        )
        states = np.empty((count, self.dim), np.float16)
        fade = np.linspace(0, 1, 2 * OVERLAP, dtype=np.float32)[:, None]
        for window, values in zip(windows, encoded, strict=True):
            if window.start:
                before = states[window.start : window.start + len(fade)]
                values[: len(fade)] = before + fade * (values[: len(fade)] - before)
            states[window] = values
        return states

    def _run(self, samples: Floats) -> Floats:
        padded = np.pad(samples.astype(np.float32), (0, _PADDING))
        states: Floats = self._session.run(None, {"samples": padded[None]})[0]
        return states[: len(samples) // SHIFT]
