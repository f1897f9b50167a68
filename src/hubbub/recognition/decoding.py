"""Decoding a split of a corpus into an archive of lattices, a few speakers at a time."""

import json
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hubbub.arrays import Ints
from hubbub.corpus.utterance import Utterance
from hubbub.frontend.features import Features
from hubbub.kaldi.lattice import Place, write_lattice
from hubbub.recognition.passes import Decoder, Speech


@dataclass(frozen=True)
class Split:
    utterances: Sequence[Utterance]
    features: Features
    given: Ints | None = None
    known: Ints | None = None
    """These two are as in `Speech`."""

    def adapted(self, decoder: Decoder, own: range) -> tuple[Speech, Ints]:
        """Some whole speakers' utterances, in pieces, and each piece's place among those utterances."""
        (pieces, owners), span = self.features.part(own).in_pieces(), self.features.span_of(own)
        given, known = (None if labels is None else labels[span] for labels in (self.given, self.known))
        return decoder.adapt(pieces, given, known), owners


@dataclass(frozen=True)
class Decoded:
    """The result for some speakers."""

    lattices: Path
    timeline: Ints
    seconds: float
    """Of processor time."""
    groups: dict[str, str]
    """The group that was chosen for each speaker, if the model has any."""


def decode(decoder: Decoder, split: Split, own: range, switch_cost: float, path: Path) -> Decoded:
    started = time.process_time()
    speech, owners = split.adapted(decoder, own)
    pieces, bounds = speech.features, split.features.part(own).bounds
    timeline = np.full(len(pieces.frames), -1, np.int8)
    with path.open("wb") as archive:
        for n, lattice, views in decoder.lattices(speech, switch_cost):
            write_lattice(Place(own[owners[n]], pieces.bounds[n] - bounds[owners[n]]), lattice, archive)
            timeline[pieces.span(n)] = views
    groups = {
        split.utterances[own[u]].speaker: g for n, u in enumerate(owners) if (g := speech.voice(n).group)
    }
    return Decoded(path, timeline, time.process_time() - started, groups)


def join(parts: Sequence[Decoded], path: Path) -> Ints:
    """Write the archive, with its seconds and groups in a JSON file beside it. Returns the timeline."""
    with path.open("wb") as archive:
        for part in parts:
            with part.lattices.open("rb") as source:
                shutil.copyfileobj(source, archive)
    groups = {speaker: group for part in parts for speaker, group in part.groups.items()}
    path.with_suffix(".json").write_text(
        json.dumps({"seconds": sum(p.seconds for p in parts), "groups": groups})
    )
    return np.concatenate([part.timeline for part in parts])
