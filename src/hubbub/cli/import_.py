"""Make a stored model of a GMM system that Kaldi trained on MFCCs: deltas, LDA+MLLT or SAT."""

import argparse
import logging
import math
from collections.abc import Sequence
from pathlib import Path

from hubbub.inference.settings import USUAL_WEIGHT, Decoding


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hubbub import", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("tool", choices=["kaldi"], help="what trained the model")
    add("experiment", type=Path, metavar="EXP_DIR", help="the folder of final.mdl, such as exp/tri3")
    add("--lang", type=Path, required=True, metavar="LANG_DIR", help="to transcribe, one with a G.fst")
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="a new folder")
    add("--mfcc-config", type=Path, metavar="FILE", help="default: the conf/mfcc.conf above EXP_DIR")
    tuned = "the best of Kaldi's scoring on dev (default: %(default)g)"
    add("--lm-weight", type=float, default=USUAL_WEIGHT, metavar="LMWT", help=tuned)
    add("--word-penalty", type=float, default=0.0, metavar="WIP", help=tuned)
    args = parser.parse_args(argv)
    if not (1 <= args.lm_weight <= 100 and abs(args.word_penalty) <= 100):
        parser.error("--lm-weight takes 1 to 100, and --word-penalty -100 to 100")

    from hubbub.importing.model import import_kaldi
    from hubbub.search.graphs import WORD_COST

    logging.basicConfig(format="%(message)s")
    logging.getLogger("hubbub").setLevel(logging.INFO)
    # Kaldi's L charges a word only for the choice of a pause, and our graph charges it WORD_COST.
    decoding = Decoding(lm_weight=args.lm_weight, word_penalty=args.word_penalty + math.log(2) - WORD_COST)
    import_kaldi(args.experiment, args.lang, args.output, args.mfcc_config, decoding)
    print(f"The model is in {args.output}")
    return 0
