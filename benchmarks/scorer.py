"""Compare the scorer's arithmetic rate, with a stored model on one core, with that of a matrix product."""

import argparse
import timeit
from pathlib import Path

import numpy as np
from output import show

from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.scorer import log_likelihoods

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", type=Path)
gmm = AcousticModel.load(parser.parse_args().model).gmm
random = np.random.default_rng(0)
frames, square = (random.normal(size=shape).astype(np.float32) for shape in ((4096, gmm.dim), (2048, 2048)))
scoring = min(timeit.repeat(lambda: log_likelihoods(gmm, frames), number=1))
product = min(timeit.repeat(lambda: square @ square, number=1))
# Two multiply-adds for each frame, Gaussian and dimension. The exponentials are not counted.
rate = 4 * len(frames) * gmm.means.size / scoring
show(
    [
        {
            "Gaussians": len(gmm.weights),
            "µs a frame": 1e6 * scoring / len(frames),
            "GFLOP/s": rate / 1e9,
            "those of a matrix product": 2 * len(square) ** 3 / product / 1e9,
        }
    ]
)
