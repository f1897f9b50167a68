"""Check word confidences against the share of words that are right, and the list of doubtful utterances.

./run python benchmarks/confidences.py MODEL CONFIG WORK [--split dev] [--posteriors]
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from arguments import model_and_split_parser
from dialogues import as_recordings, entry_of, split_of
from output import show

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
    order = [(item.path, item.start) for item in for_review(transcripts)]
    listed = pd.DataFrame(order, columns=["path", "start"]).merge(words)
    parts = {
        **{f"marked {span.left:z.2f} to {span.right:.2f}": rows for span, rows in bins},
        "first for review": listed[: len(words) // 5],
        "all for review": listed,
    }
    show(
        {
            "words": name,
            "number": len(rows),
            "mean confidence, %": 100 * rows["score"].mean(),
            "right, %": 100 * rows["right"].mean(),
            "share of all wrong words, %": 100 * (~rows["right"]).sum() / (~words["right"]).sum(),
        }
        for name, rows in parts.items()
    )


if __name__ == "__main__":
    main()
