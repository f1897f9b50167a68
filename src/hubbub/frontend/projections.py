"""What a model may see of a window of frames. Each matrix has WINDOW × the front end's dim columns."""

import numpy as np

from hubbub.arrays import Flags, Floats
from hubbub.frontend.features import CONTEXT, WINDOW
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectra import columns, columns_below


def with_deltas(settings: Frontend) -> Floats:
    """The middle frame and its two derivatives, as `add-deltas` gives them."""
    dim, slope = columns(settings).shape[1], np.arange(-2, 3) / 10
    filters = [np.eye(WINDOW)[CONTEXT], np.pad(slope, 2), np.convolve(slope, slope)]
    used = np.ones((3, dim), bool)
    used[: 3 if settings.energy == "none" else not settings.static_energy, 0] = False
    if settings.type == "mfcc_fbank":
        used[:, settings.cepstra :] = False
    return np.kron(filters, np.eye(dim))[used.ravel()]


def for_lda(settings: Frontend) -> Floats:
    """All of the window or, without static energy, only the differences between its frames' levels."""
    dim = columns(settings).shape[1]
    basis = np.eye(WINDOW * dim)
    levels, others = basis[::dim], np.delete(basis, np.s_[::dim], axis=0)
    if settings.energy == "none":
        return others
    return basis if settings.static_energy else np.vstack([np.diff(levels, axis=0), others])


def heard_at(rate: int, projection: Floats, settings: Frontend) -> Flags:
    """The rows of a projection that need only the bands that audio at `rate` holds."""
    lost = np.tile(~columns_below(settings, rate / 2), WINDOW)
    return ~projection[:, lost].any(axis=1)
