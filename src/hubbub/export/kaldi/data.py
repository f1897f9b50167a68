"""A data directory: audio, transcripts, speakers, features and their CMVN statistics."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from hubbub.arrays import Floats, Ints
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.events.tags import split_at_words
from hubbub.export.kaldi.ids import Ids, make_ids
from hubbub.export.kaldi.tables import write_table
from hubbub.formats.ark import write_matrices
from hubbub.frontend.cmvn import LEAST_DEVIATION, counted_frames
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS, Frontend


@dataclass(frozen=True)
class DataDirectory:
    utterances: Sequence[Utterance]
    speeds: Sequence[float]
    raw: Features
    """Of all the utterances, before CMVN."""
    frontend: Frontend
    kept: Ints
    """The utterances that Kaldi gets."""
    normalised_rows: Ints | None = None
    """The frames that the run normalised together, if not all of each speaker's."""

    @cached_property
    def ids(self) -> dict[int, Ids]:
        """Of the kept utterances, in Kaldi's order."""
        ids = make_ids(self.utterances, self.raw.speakers.tolist(), self.speeds)
        return {n: ids[n] for n in sorted(self.kept.tolist(), key=ids.__getitem__)}

    @cached_property
    def speakers(self) -> dict[str, list[int]]:
        """The kept utterances of each, in Kaldi's order."""
        speakers = defaultdict(list)
        for n, ids in self.ids.items():
            speakers[ids.speaker].append(n)
        return dict(speakers)

    def write(self, folder: Path, final: Path) -> None:
        """`final` is where the folder will lie, for the paths in it."""
        tables: dict[str, list[Iterable[object]]] = defaultdict(list)
        commands = {}
        originals: dict[object, str] = {}
        for n, (key, speaker, recording) in self.ids.items():
            utterance = self.utterances[n]
            start = utterance.start / self.speeds[n]
            duration = utterance.duration / self.speeds[n]
            if recording not in commands:
                commands[recording] = wav_command(utterance, self.speeds[n], self.frontend.rate)
            tables["utt2spk"].append((key, speaker))
            tables["text"].append((key, *split_at_words(utterance.words)[0]))
            tables["segments"].append((key, recording, f"{start:.5f}", f"{start + duration:.5f}"))
            tables["utt2dur"].append((key, f"{duration:.5f}"))
            tables["utt2num_frames"].append((key, len(self.raw[n])))
            if len(self._distinct_speeds) > 1:  # It keeps copies out of a network's validation set.
                tables["utt2uniq"].append((key, originals.setdefault((utterance.audio, utterance.id), key)))
        tables["wav.scp"] += sorted(commands.items())
        tables["spk2utt"] += (
            (speaker, *(self.ids[n].utterance for n in numbers)) for speaker, numbers in self.speakers.items()
        )
        tables["frame_shift"].append((FRAME_SECONDS,))
        folder.mkdir(parents=True)
        features = ((ids.utterance, self.raw[n]) for n, ids in self.ids.items())
        for name, matrices in (("feats", features), ("cmvn", self._cmvn_statistics())):
            offsets = write_matrices(folder / f"{name}.ark", matrices)
            tables[f"{name}.scp"] += ((key, f"{final / name}.ark:{at}") for key, at in offsets.items())
        for name, rows in tables.items():
            write_table(folder / name, rows)

    @cached_property
    def _distinct_speeds(self) -> set[float]:
        return set(self.speeds)

    def _cmvn_statistics(self) -> Iterator[tuple[str, Floats]]:
        """Over the frames that the run counted, so that `apply-cmvn` gives the features that it had."""
        raw = self.raw
        spans = {raw.speakers[each.start]: raw.span_of(each) for each in raw.by_speaker}
        for speaker, numbers in self.speakers.items():
            span = spans[raw.speakers[numbers[0]]]
            rows: Ints | slice = span
            if self.normalised_rows is not None:
                first, end = np.searchsorted(self.normalised_rows, [span.start, span.stop])
                rows = self.normalised_rows[first:end] if end > first else span
            counted = counted_frames(Frames(raw.frames[rows], raw.energy[rows]), self.frontend)
            mean = counted.mean(axis=0, dtype=np.float64)
            deviation = np.maximum(counted.std(axis=0, dtype=np.float64), LEAST_DEVIATION)
            yield speaker, len(counted) * np.array([[*mean, 1], [*(mean**2 + deviation**2), 0]])


def wav_command(utterance: Utterance, speed: float, rate: int) -> str:
    """Its recording's entry in `wav.scp`: the file if Kaldi can read it as it is, or else a pipe."""
    audio = utterance.audio
    assert audio
    path = printable(audio.path.absolute())
    if (audio.channels, audio.rate, speed) == (1, rate, 1) and re.fullmatch(r"[\w/.+-]+\.wav", path):
        header = soundfile.info(path)
        if (header.format, header.subtype) == ("WAV", "PCM_16"):
            return path
    channels = range(audio.channels) if utterance.channel is None else [utterance.channel]
    filters = f"pan=mono|c0<{'+'.join(f'c{n}' for n in channels)},asetrate={round(audio.rate * speed)}"
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, "-af", filters, "-ar", str(rate)]
    return f"{shlex.join(command)} -c:a pcm_s16le -f wav - |"


def printable(path: Path) -> str:
    if re.search(r"[\x00-\x1f]", str(path)):
        raise InputError(f"{str(path)!r}: Kaldi's tables cannot hold a path with a tab or a line break.")
    return str(path)
