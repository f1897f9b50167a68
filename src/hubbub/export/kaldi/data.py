"""A data directory: audio, transcripts, speakers, features and their CMVN statistics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.corpus.utterance import Utterance
from hubbub.events.tags import split_at_words
from hubbub.export.kaldi.ids import Ids, make_ids
from hubbub.export.kaldi.wav import wav_entry
from hubbub.formats.ark import write_matrices
from hubbub.formats.kaldi_table import write_table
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
        for name, rows in self._utterance_tables().items():
            write_table(folder / name, rows)
        write_table(folder / "wav.scp", self._recordings())
        spoken = {name: [self.ids[n].utterance for n in numbers] for name, numbers in self.speakers.items()}
        write_table(folder / "spk2utt", ((name, *keys) for name, keys in spoken.items()))
        write_table(folder / "frame_shift", [[FRAME_SECONDS]])
        features = ((ids.utterance, self.raw[n]) for n, ids in self.ids.items())
        for name, matrices in (("feats", features), ("cmvn", self._cmvn_statistics())):
            offsets = write_matrices(folder / f"{name}.ark", matrices)
            places = ((key, f"{final / name}.ark:{offset}") for key, offset in offsets.items())
            write_table(folder / f"{name}.scp", places)

    def _utterance_tables(self) -> dict[str, list[Iterable[object]]]:
        tables: dict[str, list[Iterable[object]]] = defaultdict(list)
        has_copies = len(set(self.speeds)) > 1
        originals: dict[object, str] = {}
        for n, (key, speaker, recording) in self.ids.items():
            utterance = self.utterances[n]
            start = utterance.start / self.speeds[n]
            duration = utterance.duration / self.speeds[n]
            tables["utt2spk"].append((key, speaker))
            tables["text"].append((key, *split_at_words(utterance.words)[0]))
            tables["segments"].append((key, recording, f"{start:.7f}", f"{start + duration:.7f}"))
            tables["utt2dur"].append((key, f"{duration:.7f}"))
            tables["utt2num_frames"].append((key, len(self.raw[n])))
            if has_copies:  # It keeps an utterance's copies out of a network's validation set.
                tables["utt2uniq"].append((key, originals.setdefault((utterance.audio, utterance.id), key)))
        return tables

    def _recordings(self) -> Iterator[tuple[str, str]]:
        for recording, n in sorted({ids.recording: n for n, ids in self.ids.items()}.items()):
            utterance = self.utterances[n]
            assert utterance.audio
            yield recording, wav_entry(utterance.audio, utterance.channel, self.speeds[n], self.frontend.rate)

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
