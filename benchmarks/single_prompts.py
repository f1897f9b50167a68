"""Assess a rated split one prompt at a time, as a teacher does, and compare with a run's scores for it.

    ./run python benchmarks/single_prompts.py MODEL CONFIG WORK --phones PHONES_TSV [--split dev] [--every 5]

A run aligns to the phones that were rated, and the command to the lexicon's. Words count where these agree.
"""

from pathlib import Path

import pandas as pd
from arguments import model_and_split_parser
from dialogues import split_of
from output import show

from hubbub.api import Model
from hubbub.evaluation.rated import PERFECT, RATERS_ACCEPT
from hubbub.lang.stress import base_phone


def main() -> None:
    parser = model_and_split_parser(__doc__)
    parser.add_argument("--phones", type=Path, required=True, help="phones.tsv of that split, from the run")
    parser.add_argument("--every", type=int, default=1, help="take one utterance in so many")
    args = parser.parse_args()
    table = pd.read_csv(
        args.phones, sep="\t", dtype={"utterance": str}, keep_default_na=False, na_values=[""]
    )
    in_run = dict(list(table.groupby(["utterance", "word_number"])))
    model = Model.load(args.model)
    words = []
    for utterance in split_of(args.config, args.work, args.split)[:: args.every]:
        assert utterance.audio
        verdicts = model.assess(utterance.audio.path, " ".join(utterance.words)).verdicts
        for number, verdict in enumerate(verdicts, 1):
            rated = in_run.get((utterance.id, number))
            if rated is not None and tuple(map(base_phone, rated["phone"])) == verdict.expected:
                alone = [phone.gop if phone.score is None else phone.score for phone in verdict.phones]
                words.append(rated.assign(alone=alone, rejected=not verdict.accepted))
    phones = pd.concat(words)
    by_word = phones.groupby(["utterance", "word_number"]).agg({"expert": "min", "rejected": "first"})
    row = {
        "phones": len(phones),
        "correlation in the run": phones["expert"].corr(phones["score"].fillna(phones["gop"])),
        "one at a time": phones["expert"].corr(phones["alone"]),
        "faults caught, %": 100 * by_word.loc[by_word["expert"] < RATERS_ACCEPT, "rejected"].mean(),
        "perfect words rejected, %": 100 * by_word.loc[by_word["expert"] >= PERFECT, "rejected"].mean(),
    }
    show([row], 2)


if __name__ == "__main__":
    main()
