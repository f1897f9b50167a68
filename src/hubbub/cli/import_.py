"""Make a stored model of a GMM system that Kaldi trained on MFCCs: deltas, LDA+MLLT or SAT."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hubbub import", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("tool", choices=["kaldi"], help="what trained the model")
    add("experiment", type=Path, metavar="EXP_DIR", help="the folder of final.mdl, such as exp/tri3")
    add("--lang", type=Path, required=True, metavar="LANG_DIR", help="to transcribe, one with a G.fst")
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="a new folder")
    add("--mfcc-config", type=Path, metavar="FILE", help="default: the conf/mfcc.conf above EXP_DIR")
    tuned = "default: the best of Kaldi's scoring, in the folders of EXP_DIR with `dev` in their name"
    add("--lm-weight", type=float, metavar="LMWT", help=tuned)
    add("--word-penalty", type=float, metavar="WIP", help="default: likewise")
    args = parser.parse_args(argv)
    if args.lm_weight is not None and not 1 <= args.lm_weight <= 100:
        parser.error("--lm-weight takes 1 to 100")
    if args.word_penalty is not None and not -50 <= args.word_penalty <= 50:
        parser.error("--word-penalty takes -50 to 50")

    from hubbub.importing.model import import_kaldi

    logging.basicConfig(format="%(message)s", level=logging.INFO)
    import_kaldi(args.experiment, args.lang, args.output, args.mfcc_config, args.lm_weight, args.word_penalty)
    print(f"The model is in {args.output}")
    return 0
