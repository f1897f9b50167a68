"""Generate a large synthetic corpus, and measure the time and memory that `hubbub check` takes on it."""

import argparse
import io
import random
import resource
import string
import subprocess
import sys
import time
from itertools import accumulate
from pathlib import Path

import numpy as np
import soundfile
from output import show

RATE = 8000  # Hz
DURATION = 0.75  # seconds; the check reads only the start of a file, so longer ones would only fill the disk
WORDS = 12  # in each utterance
VOCABULARY = 30_000
PER_SPEAKER = 100


def generate(root: Path, utterances: int) -> None:
    """A corpus in `folder` format, the slowest to read: two files for each utterance."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(VOCABULARY)]
    zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    for index in range(utterances):
        audio = io.BytesIO()
        noise = np.random.default_rng(index).normal(0, 0.1, int(RATE * DURATION))
        soundfile.write(audio, noise, RATE, "ALAW", format="WAV")
        path = root / f"speaker{index // PER_SPEAKER}" / f"utterance{index}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(audio.getvalue())
        sentence = " ".join(rng.choices(words, cum_weights=zipf, k=WORDS))
        path.with_suffix(".txt").write_text(f"{sentence.capitalize()}.\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="where to write the corpus: 1.2 GB at the default size")
    parser.add_argument("--utterances", type=int, default=100_000)
    arguments = parser.parse_args()
    corpus = arguments.work / f"corpus{arguments.utterances}"
    if not corpus.exists():
        generate(corpus, arguments.utterances)
    config = arguments.work / "config.yaml"
    config.write_text(f"corpora:\n  large: {{format: folder, path: {corpus.name}, lexicon: graphemes}}\n")

    start = time.perf_counter()
    command = [sys.executable, "-m", "hubbub.cli", "check", "--configfile", config]
    subprocess.run(command, stdout=sys.stderr, check=True)
    seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    show([{"utterances": arguments.utterances, "seconds": seconds, "MB": usage.ru_maxrss >> 10}])


if __name__ == "__main__":
    main()
