"""Add a split's unknown words to a stored model, and count how many are found and what the others lose.

    ./run python benchmarks/added_words.py MODEL CONFIG WORK [--split dev] [--names FILE]

The list holds the words that the model lacks, or those of them that --names has. All
pronunciations are guessed.
"""

import time
from collections.abc import Collection, Sequence
from pathlib import Path

from arguments import model_and_split_parser
from dialogues import as_recordings, entry_of, split_of
from output import show

from hubbub.api import Model
from hubbub.corpus.utterance import Utterance
from hubbub.inference.stored import StoredModel
from hubbub.scoring.errors import ErrorCounts, aligned_pairs
from hubbub.scoring.sclite import Pair, align


def recognise(model: Model, utterances: Sequence[Utterance]) -> list[Pair]:
    found = model.transcribe_all(as_recordings(list(map(entry_of, utterances))))
    return [(u.words, [word.label for word in each.words]) for u, each in zip(utterances, found, strict=True)]


def figures(pairs: Sequence[Pair], listed: Collection[str]) -> dict[str, float]:
    """The other words' error rate has their substitutions and deletions, and all insertions."""
    alignments = align(pairs)
    steps = [
        step for each, pair in zip(alignments, pairs, strict=True) for step in aligned_pairs(each, *pair)
    ]
    hits = [said == heard for said, heard in steps if said in listed]
    others = [(said, heard) for said, heard in steps if said not in listed]
    count = sum(bool(said) for said, _ in others)
    errors = sum(said != heard for said, heard in others)
    missed = sum(said != heard for said, heard in others if said)
    return {
        "occurrences": len(hits),
        "found": sum(hits),
        "false alarms": sum(heard in listed for _, heard in others),
        "errors on other words": 100 * errors / count,
        "less insertions": 100 * missed / count,
        "WER": ErrorCounts.of("".join(alignments)).wer,
    }


def main() -> None:
    parser = model_and_split_parser(__doc__)
    parser.add_argument("--names", type=Path, help="a file of words")
    args = parser.parse_args()
    utterances = [u for u in split_of(args.config, args.work, args.split) if u.audio]
    listed = {word for u in utterances for word in u.words} - set(StoredModel(args.model).vocabulary.words)
    if args.names:
        listed &= set(args.names.read_text(encoding="utf-8").split())
    without = figures(recognise(Model.load(args.model, cores=1), utterances), listed)
    started = time.process_time()
    model = Model.load(args.model, words=sorted(listed), cores=1)
    seconds = time.process_time() - started
    added = figures(recognise(model, utterances), listed)
    show([{"words added": 0, **without}, {"words added": len(listed), **added, "seconds to add": seconds}], 2)


if __name__ == "__main__":
    main()
