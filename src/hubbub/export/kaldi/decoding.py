"""What Kaldi's decoding and scoring scripts need to know of a system."""

import math
from pathlib import Path

from hubbub.files import write_text
from hubbub.inference.settings import USUAL_WEIGHT, Decoding

_FIRST_BEAM = 10.0  # Kaldi's default, and that of our quick passes.
_JOIN_PIECES = r"""#!/bin/sh
# Joins the pieces of each word, for scoring.
exec sed -E 's/<[BI][0-9]*:([^ ]+)> /\1/g; s/<[BIE][0-9]*:([^ ]+)>/\1/g'
"""


def write_decode_config(path: Path, decoding: Decoding) -> None:
    """The search's scale and beams, and a grid for scoring around the weights that were tuned on dev."""
    weight = decoding.lm_weight or USUAL_WEIGHT
    penalties = ",".join(f"{(decoding.word_penalty or 0) + step:.1f}" for step in (-0.5, 0, 0.5))
    grid = f"--min-lmwt {math.ceil(0.7 * weight)} --max-lmwt {math.ceil(1.3 * weight)}"
    values = {
        "acwt": f"{decoding.acoustic_scale:.4g}",
        "first_beam": f"{_FIRST_BEAM * decoding.beam_scale:.1f}",
        "beam": f"{decoding.beam * decoding.beam_scale:.1f}",
        "lattice_beam": f"{decoding.lattice_beam * decoding.beam_scale:.1f}",
        "scoring_opts": f'"{grid} --word-ins-penalty {penalties}"',
    }
    write_text(path, "".join(f"{name}={value}\n" for name, value in values.items()))


def write_hypothesis_filter(path: Path) -> None:
    """For a language model of subwords."""
    write_text(path, _JOIN_PIECES)
    path.chmod(0o755)
