"""Synthesise the demo corpus: python demo/synthesise.py FOLDER [--difficulty D]."""

import argparse
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from formants import NEUTRAL, PHONES, RATE, Floats, Gesture, Voice, speak

DIFFICULTY = 1.0
"""Scales how much accents differ, how far gestures miss their targets, and the noise."""

SEED = 1
VOICES = {"train": 26, "dev": 6, "test": 8}
UTTERANCES = 7
"""For each voice. Each holds two clauses, as every file costs a block of the disk."""

BITS_PER_SECOND = 13_000

# A clause takes a word from each slot in turn; the number is the chance that the slot is filled.
# Many words in a slot differ by one sound, so that the language model cannot settle them.
CLAUSE = [
    (1.0, "bob rob ben ken kim tim pam sam dan ann jane june"),
    (1.0, "bought brought caught got sold sent took put had hid found left"),
    (0.8, "two three four five six seven eight nine ten some"),
    (0.8, "red green grey blue new big wet white light old cold gold thin tin yellow purple"),
    (
        1.0,
        "cats caps cups hats bats bags pens pins pans boats coats goats books hooks ships chips rings toys",
    ),
]
PREPOSITIONS = "in at near by"
PLACES = "barn farm park yard shop shed beach bridge lake gate house church"
TIMES = "today again"
LINKS = "and but then"


def draw_voice(rng: np.random.Generator, height: float, difficulty: float) -> Voice:
    """`height` runs from 0, a large adult, to 1, a child."""
    return Voice(
        tract=19 - 6 * height,
        pitch=90 * 2.8**height * rng.lognormal(0, 0.1),
        tempo=rng.uniform(0.9, 1.25),
        breathiness=rng.uniform(0.05, 0.4),
        tilt=rng.uniform(300, 900),
        accent=np.eye(3) + rng.normal(0, 0.18 * difficulty, (3, 3)),
        sloppiness=0.08 * difficulty,
        snr=rng.uniform(12, 22) - 20 * np.log10(difficulty),
    )


def draw_sentence(rng: np.random.Generator) -> list[str]:
    def pick(words: str) -> str:
        return str(rng.choice(words.split()))

    def clause() -> list[str]:
        words = [pick(slot) for chance, slot in CLAUSE if rng.random() < chance]
        if rng.random() < 0.7:
            words += [pick(PREPOSITIONS), "the", pick(PLACES)]
        return [*words, pick(TIMES)] if rng.random() < 0.25 else words

    return [*clause(), pick(LINKS), *clause()]


def articulate(
    words: Sequence[str], lexicon: Mapping[str, list[str]], rng: np.random.Generator
) -> list[Gesture]:
    """With silence at both ends, mostly before a link, and now and then between other words."""
    gestures = [Gesture(250, NEUTRAL)]
    for word in words:
        if rng.random() < (0.7 if word in LINKS.split() else 0.04):
            gestures.append(Gesture(rng.uniform(100, 300), NEUTRAL))
        gestures += [gesture for phone in lexicon[word] for gesture in PHONES[phone]]
    return [*gestures, Gesture(250, NEUTRAL)]


def write_opus(samples: Floats, path: Path) -> None:
    """By FFmpeg, which unlike libsndfile can write the same bytes every time."""
    source = f"-v error -f f32le -ar {RATE} -i -"
    codec = f"-c:a libopus -b:a {BITS_PER_SECOND} -cutoff 8000 -fflags +bitexact -flags +bitexact"
    command = ["ffmpeg", *source.split(), *codec.split(), str(path.absolute())]
    subprocess.run(command, input=samples.astype("<f4").tobytes(), check=True)


def synthesise(folder: Path, difficulty: float) -> None:
    lines = Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8").splitlines()
    lexicon = {word: phones for word, *phones in map(str.split, lines)}
    speakers = ["speaker\tvoice\ttract_cm\tpitch_hz"]
    for split, count in VOICES.items():
        for rank in range(count):
            rng = np.random.default_rng([SEED, len(speakers)])
            height = (rank + rng.random()) / count  # Every split spans the whole range of voices.
            voice = draw_voice(rng, height, difficulty)
            name = f"voice{len(speakers):02}"
            speakers.append(
                f"{name}\t{'low' if height < 0.5 else 'high'}\t{voice.tract:.1f}\t{voice.pitch:.0f}"
            )
            (folder / split / name).mkdir(parents=True)
            for number in range(1, UTTERANCES + 1):
                words = draw_sentence(rng)
                path = folder / split / name / f"{name}-{number}.opus"
                write_opus(speak(articulate(words, lexicon, rng), voice, rng), path)
                path.with_suffix(".txt").write_text(" ".join(words) + "\n", encoding="utf-8")
    (folder / "speakers.tsv").write_text("\n".join(speakers) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Synthesise the demo corpus.")
    parser.add_argument("folder", type=Path, help="where to write it; must not exist yet")
    parser.add_argument("--difficulty", type=float, default=DIFFICULTY, help="higher gives more errors")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already; remove it or name another folder")
    if not 0.1 <= arguments.difficulty <= 4:
        parser.error("--difficulty must lie between 0.1 and 4")
    synthesise(arguments.folder, arguments.difficulty)
