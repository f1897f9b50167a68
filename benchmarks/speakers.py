"""Tell apart the speakers of simulated dialogues, and compare the WER with that for known speakers.

    ./run python benchmarks/speakers.py MODEL CONFIG WORK [--split dev] [--files 2] [--hour]

Each style of dialogue has so many files for each of one to four speakers, of one to four minutes.
With --hour, it gives the time and memory of the command on an hour of an earlier run's dialogues.
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import cycle, pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from arguments import model_and_split_parser
from dialogues import RATE, STYLES, Turn, align_speakers, as_recordings, read_turns, split_of, write_dialogue
from output import show
from scipy.optimize import linear_sum_assignment

from hubbub.api import Model, Span
from hubbub.corpus.entry import Entry
from hubbub.scoring.sclite import count_errors


def rightly_attributed(words: Sequence[Span], turns: Sequence[Turn]) -> int:
    """Under the best one-to-one naming of the speakers. A word is in the turn nearest to its middle."""
    changes = [(before.end + after.start) / 2 for before, after in pairwise(turns)]
    true = [turns[n].speaker for n in np.searchsorted(changes, [(w.start + w.end) / 2 for w in words])]
    counts = pd.crosstab(np.array(true), np.array([word.speaker for word in words])).to_numpy()
    return int(counts[linear_sum_assignment(counts, maximize=True)].sum())


def with_known_speakers(model: Model, audio: Path, turns: Sequence[Turn]) -> list[Span]:
    """The oracle: the true turns, with up to 0.25 s of any pause around them, and their true speakers."""
    edges = [0.0, *((before.end + after.start) / 2 for before, after in pairwise(turns)), turns[-1].end]
    entries = [
        Entry(
            id=str(n),
            origin=str(audio),
            audio=audio,
            speaker=turn.speaker,
            start=max(turn.start - 0.25, edges[n]),
            end=min(turn.end + 0.25, edges[n + 1]),
        )
        for n, turn in enumerate(turns)
    ]
    return [word for found in model.transcribe_all(as_recordings(entries)) for word in found.words]


def measure(model: Model, audio: Path) -> dict[str, float]:
    turns = read_turns(audio)
    reference = " ".join(turn.text for turn in turns).split()
    started = time.process_time()
    plain = model.transcribe(audio).words
    between = time.process_time()
    told_apart = model.transcribe(audio, speakers="auto").words
    ended = time.process_time()
    runs = (plain, told_apart, with_known_speakers(model, audio, turns))
    errors = count_errors([(reference, [word.label for word in words]) for words in runs])
    return {
        "files": 1,
        "right count": len({word.speaker for word in told_apart}) == len({turn.speaker for turn in turns}),
        "words": len(reference),
        "recognised": len(told_apart),
        "right speaker": rightly_attributed(told_apart, turns),
        **{name: counts.errors for name, counts in zip(("plain", "auto", "known"), errors, strict=True)},
        "plain seconds": between - started,
        "auto seconds": ended - between,
    }


def summary(totals: pd.DataFrame) -> pd.DataFrame:
    table = totals[["files", "right count", "words"]].astype(int)
    table["right speaker %"] = 100 * totals["right speaker"] / totals["recognised"]
    for name in ("plain", "auto", "known"):
        table[f"WER {name}"] = 100 * totals[name] / totals["words"]
    table["added time %"] = 100 * totals["auto seconds"] / totals["plain seconds"] - 100
    return table


def time_an_hour(model: Path, dialogues: Sequence[Path], hour: Path) -> None:
    """The dialogues, joined and repeated."""
    with soundfile.SoundFile(hour, "w", RATE, 1) as file:
        for path in cycle(dialogues):
            file.write(soundfile.read(path, 3600 * RATE - file.frames, dtype="int16")[0])
            if file.frames >= 3600 * RATE:
                break
    flags = ["--speakers", "auto", "-o", str(hour.with_suffix(".eaf")), "--overwrite", "--cores", "1"]
    command = [sys.executable, "-m", "hubbub.cli", "transcribe", str(model), str(hour), *flags]
    _, _, usage = os.wait4(subprocess.Popen(command).pid, 0)
    show([{"processor seconds": usage.ru_utime + usage.ru_stime, "MB": usage.ru_maxrss >> 10}])


def main() -> None:
    parser = model_and_split_parser(__doc__)
    parser.add_argument("--files", type=int, default=2)
    parser.add_argument("--hour", action="store_true")
    args = parser.parse_args()
    if args.hour:
        time_an_hour(args.model, sorted((args.work / args.split).glob("*.wav")), args.work / "hour.wav")
        return
    model = Model.load(args.model, cores=1)
    speakers = align_speakers(model, split_of(args.config, args.work, args.split))
    rows = []
    for seed, (style, count, n) in enumerate(product(STYLES, range(1, 5), range(args.files))):
        if count <= len(speakers):
            path = args.work / args.split / f"{style.name}-{count}-{n}.wav"
            write_dialogue(speakers, count, style, np.linspace(60, 240, args.files)[n], seed, path)
            rows.append({"turns": style.name if count > 1 else "monologue", **measure(model, path)})
    totals = pd.DataFrame(rows).groupby("turns").sum()
    totals.loc["all dialogues"] = totals.drop("monologue").sum()
    show(summary(totals).reset_index())


if __name__ == "__main__":
    main()
