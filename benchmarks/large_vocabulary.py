"""Decode a corpus with a stored model and a unigram loop of generated words, through `hubbub run`.

    ./run python benchmarks/large_vocabulary.py WORK/config.yaml MODEL FOLDER

The config is one that against_kaldi.py laid out. A generated word joins the start of one of the model's
words to the end of another. Real words keep their training counts, and every word gains a hundredth.
"""

import argparse
import math
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml
from output import show
from runs import job_costs

from hubbub.formats.tsv import read_tsv
from hubbub.lang.lexicon import Lexicon, Pronunciation, load_lexicon, write_lexicon


def generate(real: Lexicon, size: int) -> Lexicon:
    rng = random.Random(0)
    entries = dict(real.entries)
    stems = [
        (word, pronunciations[0].phones) for word, pronunciations in real.entries.items() if word.isalpha()
    ]
    taken = {phones for _, phones in stems}
    while len(entries) < size:
        (first, start), (second, end) = rng.sample(stems, 2)
        phones = (*start[: rng.randint(2, 6)], *end[-rng.randint(2, 6) :])
        if phones not in taken:
            taken.add(phones)
            entries.setdefault(first + second, (Pronunciation(phones),))
    return Lexicon(entries)


def write_unigram(lexicon: Lexicon, sentences: list[list[str]], path: Path) -> None:
    seen = Counter(word for words in sentences for word in (*words, "</s>"))
    counts = {word: seen[word] + 0.01 for word in (*lexicon.entries, "</s>")}
    total = sum(counts.values())
    lines = "".join(f"{math.log10(count / total):.4f}\t{word}\n" for word, count in counts.items())
    path.write_text(f"\\data\\\nngram 1={len(counts) + 1}\n\n\\1-grams:\n-99\t<s>\n{lines}\n\\end\\\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("config", "model", "folder"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--words", type=int, default=320_000)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    config = yaml.safe_load(args.config.read_text())
    [corpus] = config["corpora"].values()
    lexicon = generate(load_lexicon(args.model / "lexicon.txt"), args.words)
    text = (args.config.parent / corpus["train"] / "text").read_text().lower()
    write_lexicon(lexicon, args.folder / "lexicon.txt")
    write_unigram(lexicon, [line.split()[1:] for line in text.splitlines()], args.folder / "lm.arpa")
    corpus |= {"lexicon": str(args.folder / "lexicon.txt"), "lm": str(args.folder / "lm.arpa")}
    config |= {"root": str(args.config.parent), "systems": {"loop": {"train": {"start": str(args.model)}}}}
    (args.folder / "config.yaml").write_text(yaml.safe_dump(config))
    subprocess.run(
        [sys.executable, "-m", "hubbub.cli", "run"], cwd=args.folder, stdout=sys.stderr, check=True
    )
    costs = job_costs(args.folder)
    *_, test = read_tsv(args.folder / "results/tables/wer.tsv")
    row = {
        "words": args.words,
        "seconds to build": costs.loc[["language", "graph"], "seconds"].sum(),
        "times faster than real time": 1 / float(test["rtf"]),
        "MB to decode": costs.loc["decode", "MB"],
        "test WER": float(test["wer"]),
    }
    show([row])


if __name__ == "__main__":
    main()
