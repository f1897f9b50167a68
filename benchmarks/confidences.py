"""Check word confidences against the share of words that are right, and the list of doubtful utterances.

./run python benchmarks/confidences.py MODEL CONFIG WORK [--split dev] [--posteriors]
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from arguments import model_and_split_parser
from dialogues import as_recordings, entry_of, split_of

from hubbub.api import Model, for_review
from hubbub.inference.stored import StoredModel
from hubbub.scoring.sclite import align
from hubbub.workers import Workers

BINS = (0, 0.3, 0.5, 0.7, 0.85, 0.95, 1)


def main() -> None:
    parser = model_and_split_parser(__doc__)
    parser.add_argument("--posteriors", action="store_true", help="without the calibration")
    args = parser.parse_args()
    utterances = [u for u in split_of(args.config, args.work, args.split) if u.audio]
    stored = StoredModel(args.model)
    if args.posteriors:
        stored.calibration = None
    model = Model(stored, Workers(), None, "utf-8")
    found = model.transcribe_all(as_recordings(list(map(entry_of, utterances))))
    transcripts = [replace(each, path=Path(str(n))) for n, each in enumerate(found)]
    pairs = [
        (u.words, [w.label for w in each.words]) for u, each in zip(utterances, transcripts, strict=True)
    ]
    words = pd.DataFrame(
        {"path": each.path, "start": u.start, "score": word.score}
        for each in transcripts
        for u in each.utterances
        for word in u.words
    )
    words["right"] = [step == "C" for steps in align(pairs) for step in steps if step != "D"]
    bins = words.groupby(pd.cut(words["score"], BINS, include_lowest=True), observed=True)
    table = bins.agg(words=("right", "size"), marked=("score", "mean"), right=("right", "mean"))
    gap = np.average((table["marked"] - table["right"]).abs(), weights=table["words"])
    print(f"Expected calibration error {gap:.3f}\n{table.round(3).to_string()}")
    order = [(item.path, item.start) for item in for_review(transcripts)]
    listed = words.groupby(["path", "start"])["right"].agg(["size", "sum"]).loc[order]
    first = listed[listed["size"].cumsum() <= len(words) / 5]
    for part, rows in (("The first fifth of the words", first), ("The whole list", listed)):
        share = (rows["size"] - rows["sum"]).sum() / (~words["right"]).sum()
        print(f"{part}: {rows['size'].sum() / len(words):.0%} of the words, {share:.0%} of the wrong ones")


if __name__ == "__main__":
    main()
