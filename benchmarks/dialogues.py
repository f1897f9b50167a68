"""Simulated dialogues: turns of a split's speakers, joined into one recording at one level."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from hubbub.api import Model, Recordings, Span
from hubbub.arrays import Floats
from hubbub.config.load import load
from hubbub.corpus.audio import read_samples
from hubbub.corpus.entry import Entry
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import prepare
from hubbub.corpus.settings import CorpusSettings
from hubbub.corpus.utterance import Utterance

RATE = 16000
LEVEL = 0.05
NOISE = 3e-4
"""Of the pauses, which digital silence would give away."""


@dataclass(frozen=True)
class Turn:
    speaker: str
    start: float
    end: float
    text: str


class Style(NamedTuple):
    pauses: bool
    """0.2 to 1 s between turns. Without, a turn's last word touches the next one's first."""
    short: bool
    """Turns of 1 to 6 s, cut between words. Otherwise a turn is a whole utterance."""

    @property
    def name(self) -> str:
        return f"{'short' if self.short else 'whole'}-{'pauses' if self.pauses else 'joined'}"


STYLES = [Style(pauses, short) for short in (False, True) for pauses in (True, False)]

type Aligned = list[tuple[Utterance, Sequence[Span]]]


def split_of(config: Path, work: Path, split: str) -> Sequence[Utterance]:
    """Of a config's only corpus, whose manifests are kept in `work`."""
    if not (work / "manifests").exists():
        [corpus] = load(config).corpora.values()
        prepare(corpus.reading, work / "manifests", 1)
    return read_utterances(work / "manifests", split)


def as_recordings(entries: Sequence[Entry], *, transcribed: bool = False) -> Recordings:
    return Recordings(entries, CorpusSettings(path=Path()), transcribed=transcribed)


def entry_of(utterance: Utterance) -> Entry:
    assert utterance.audio
    return Entry(
        id=utterance.id,
        origin=utterance.id,
        audio=utterance.audio.path,
        text=" ".join(utterance.words),
        speaker=utterance.speaker,
        start=utterance.start,
        end=utterance.start + utterance.duration,
    )


def align_speakers(model: Model, utterances: Sequence[Utterance]) -> dict[str, Aligned]:
    """Each speaker's utterances with their words' times."""
    usable = [utterance for utterance in utterances if utterance.audio]
    found = model.align_all(as_recordings(list(map(entry_of, usable)), transcribed=True))
    speakers: dict[str, Aligned] = defaultdict(list)
    for utterance, transcript in zip(usable, found, strict=True):
        if transcript.words:
            speakers[utterance.speaker].append((utterance, transcript.words))
    return dict(speakers)


def _turns_of(aligned: Aligned, style: Style, random: np.random.Generator) -> Iterator[tuple[Floats, str]]:
    """In their order, from a random one on."""
    for number in np.roll(np.arange(len(aligned)), random.integers(len(aligned))):
        utterance, words = aligned[number]
        samples = read_samples(utterance, RATE)
        samples *= LEVEL / samples.std()
        while words:
            end = words[0].start + (random.uniform(1, 6) if style.short else np.inf)
            count = max(sum(word.end <= end for word in words), 1)
            if words[-1].end - words[count - 1].end < 1:
                count = len(words)
            said, words = words[:count], words[count:]
            first, last = (round((time - utterance.start) * RATE) for time in (said[0].start, said[-1].end))
            yield samples[first:last], " ".join(word.label for word in said)


def write_dialogue(
    speakers: dict[str, Aligned], count: int, style: Style, seconds: float, seed: int, path: Path
) -> None:
    """A WAV file, and its turns as JSON. It ends early if a speaker has no more to say."""
    random = np.random.default_rng(seed)
    names = random.choice(sorted(speakers), count, replace=False).tolist()
    streams = {name: _turns_of(speakers[name], style, random) for name in names}
    parts: list[Floats] = []
    turns: list[Turn] = []
    now = 0.0
    while now < seconds:
        others = [name for name in names if not turns or name != turns[-1].speaker] or names
        name = names[len(turns)] if len(turns) < count else str(random.choice(others))
        if not (said := next(streams[name], None)):
            break
        samples, text = said
        pause = random.normal(0, NOISE, round(random.uniform(0.2, 1) * RATE) * style.pauses)
        parts += [samples, pause]
        turns.append(Turn(name, now, now + len(samples) / RATE, text))
        now += (len(samples) + len(pause)) / RATE
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.concatenate(parts).clip(-1, 1), RATE)
    path.with_suffix(".json").write_text(json.dumps(list(map(asdict, turns))))


def read_turns(audio: Path) -> list[Turn]:
    return [Turn(**fields) for fields in json.loads(audio.with_suffix(".json").read_text())]
