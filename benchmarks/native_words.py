"""Count the words of native speakers that `assess` rejects, with each sentence assessed alone.

./run python benchmarks/native_words.py MODEL TIMIT WORK --lexicon FILE
"""

import argparse
from pathlib import Path

from boundaries import lay_out
from output import show

from hubbub.api import Model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("model", "timit", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--lexicon", type=Path, required=True)
    args = parser.parse_args()
    model = Model.load(args.model, lexicon=args.lexicon)
    accepted = [
        verdict.accepted
        for name, tiers in lay_out(args.timit, args.work).items()
        for verdict in model.assess(args.work / name, " ".join(w.label for w in tiers["words"])).verdicts
    ]
    show([{"words": len(accepted), "rejected, %": 100 * accepted.count(False) / len(accepted)}])


if __name__ == "__main__":
    main()
