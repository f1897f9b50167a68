"""Ids that Kaldi's scripts can sort, split and put into commands."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from hubbub.corpus.utterance import Utterance
from hubbub.digests import digest_of

_LONGEST = 100  # characters


class Ids(NamedTuple):
    utterance: str
    speaker: str
    recording: str


class _Namer:
    """Gives each thing a name of its own, as near to the wanted one as the `allowed` characters let it."""

    def __init__(self, allowed: str) -> None:
        self._others = re.compile(f"[^{allowed}]")
        self._names: dict[Hashable, str] = {}
        self._uses: dict[str, int] = {}

    def __call__(self, thing: Hashable, wanted: str) -> str:
        if thing not in self._names:
            stem = self._others.sub("_", wanted)[:_LONGEST]
            if stem != wanted or not stem:  # Two names in another script must differ, across splits too.
                stem += f"_{digest_of(wanted)[:6]}"
            name = stem
            while name in self._uses:
                self._uses[stem] += 1
                name = f"{stem}.{self._uses[stem]}"
            self._uses[name] = 1
            self._names[thing] = name
        return self._names[thing]


def make_ids(utterances: Sequence[Utterance], speakers: Sequence[int], speeds: Sequence[float]) -> list[Ids]:
    """Kaldi needs utterances to sort as their `speakers` do.

    So an utterance's id starts with its speaker's and a hyphen, which sorts before all in a speaker's id.
    """
    name_speaker = _Namer("A-Za-z0-9_.")
    name_within_speaker = {speaker: _Namer("A-Za-z0-9_.-") for speaker in set(speakers)}
    name_recording = _Namer("A-Za-z0-9_.-")
    ids = []
    for n, (utterance, number, speed) in enumerate(zip(utterances, speakers, speeds, strict=True)):
        prefix = "" if speed == 1 else f"sp{speed:g}_"
        speaker = name_speaker(number, prefix + utterance.speaker)
        rest = name_within_speaker[number](n, utterance.id.removeprefix(f"{utterance.speaker}-"))
        recording = name_recording((utterance.audio, utterance.channel, speed), prefix + utterance.recording)
        ids.append(Ids(f"{speaker}-{rest}", speaker, recording))
    return ids
