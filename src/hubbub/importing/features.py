"""The features of a Kaldi model, as a front end and a projection."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from pydantic import TypeAdapter, ValidationError

from hubbub.arrays import Floats
from hubbub.errors import InputError
from hubbub.frontend.features import CONTEXT
from hubbub.frontend.mfcc_options import CMVN_OVER_SPEECH, MfccOptions
from hubbub.frontend.settings import Frontend
from hubbub.frontend.spectral import LIFTER, SpectralExtractor
from hubbub.importing.reading import read_options, through
from hubbub.kaldi.objects import BINARY, decode_array
from hubbub.options import options
from hubbub.text.files import read_lines

_FIXED_MFCC = {
    "frame_shift": 10.0,
    "cepstral_lifter": float(LIFTER),
    "remove_dc_offset": True,
    "round_to_power_of_two": True,
    "raw_energy": True,
    "htk_compat": False,
    "subtract_mean": False,
}
_HARMLESS_MFCC = ("dither", "energy_floor", "snip_edges", "allow_downsample", "allow_upsample")
"""They change only digital silence, the frames at an utterance's ends, or which audio is accepted."""


@options
class CmvnOptions:
    norm_means: bool = True
    norm_vars: bool = False


@options
class SpliceOptions:
    left_context: Annotated[int, Ge(0), Le(CONTEXT)] = 4
    right_context: Annotated[int, Ge(0), Le(CONTEXT)] = 4


@options
class DeltaOptions:
    delta_order: Annotated[int, Ge(0), Le(2)] = 2


def find_mfcc_config(experiment: Path) -> Path:
    """A model's folder does not say how its features were computed, but the recipe around it does."""
    for recipe in (*experiment.absolute().parents, *experiment.resolve().parents):
        if (recipe / "conf/plp.conf").exists():
            raise InputError(
                f"{recipe / 'conf/plp.conf'}: hubbub has no PLP features. "
                "If this model was trained on MFCCs, name their options with --mfcc-config."
            )
        if (path := recipe / "conf/mfcc.conf").exists():
            return path
    raise InputError(
        f"No folder above {experiment} has a conf/mfcc.conf. Name the model's with --mfcc-config."
    )


def read_frontend(experiment: Path, mfcc_config: Path) -> Frontend:
    if not mfcc_config.exists():
        raise InputError(f"{mfcc_config}: there is no such file.")
    mfcc = read_options(mfcc_config, MfccOptions, _FIXED_MFCC | dict.fromkeys(_HARMLESS_MFCC))
    cmvn = read_options(experiment / "cmvn_opts", CmvnOptions, {})
    try:
        frontend = TypeAdapter(Frontend).validate_python(asdict(mfcc.frontend()))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{mfcc_config}: the front end's `{problem['loc'][0]}`: {problem['msg']}.") from None
    except ValueError as error:
        raise InputError(f"{mfcc_config}: {error}.") from None
    if any(line == CMVN_OVER_SPEECH for _, line in read_lines(mfcc_config)):
        frontend = replace(frontend, cmvn_over="speech")
    return replace(frontend, cmvn=cmvn.norm_means, unit_variance=cmvn.norm_vars)


def read_projection(experiment: Path, frontend: Frontend, dim: int) -> Floats:
    """To the model's `dim` features. As in Kaldi's scripts, a model without `final.mat` has derivatives."""
    cepstra = frontend.cepstra
    advice = "Pitch and other added features cannot be imported. Is --mfcc-config this model's?"
    path = experiment / "final.mat"
    if not path.exists():
        order = read_options(experiment / "delta_opts", DeltaOptions, {"delta_window": 2}).delta_order
        if dim != (order + 1) * cepstra:
            raise InputError(
                f"{experiment / 'final.mdl'}: it has {dim} features, but there is no final.mat, and "
                f"{cepstra} cepstra with their derivatives are {(order + 1) * cepstra}. {advice}"
            )
        return SpectralExtractor(frontend).delta_projection()[:dim]
    splice = read_options(experiment / "splice_opts", SpliceOptions, {})
    matrix, _ = decode_array(through(path, "a matrix", "copy-matrix"), len(BINARY))
    frames = splice.left_context + 1 + splice.right_context
    if matrix.shape != (dim, frames * cepstra):
        raise InputError(
            f"{path}: it takes {matrix.shape[1]} values to {len(matrix)}, but {frames} frames of {cepstra} "
            f"cepstra are {frames * cepstra}, and the model has {dim}. {advice}"
        )
    unused = ((CONTEXT - splice.left_context) * cepstra, (CONTEXT - splice.right_context) * cepstra)
    return np.pad(matrix, [(0, 0), unused])
