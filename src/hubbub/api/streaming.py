"""Recognising audio as it arrives. No result depends on a later sample, or on how the audio was parcelled."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr

from hubbub.acoustic.lanes import WIDTH
from hubbub.api import activity
from hubbub.api.hearing import Ear
from hubbub.api.recognition import Recogniser
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers, filled
from hubbub.api.transcript import Transcript
from hubbub.arrays import Floats, bounds_of
from hubbub.backgrounds.transforms import observe
from hubbub.frontend.features import CONTEXT, LONGEST_PIECE, Features, splice
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.frontend.spectra import normalised
from hubbub.recognition.passes import QUICK, Speech
from hubbub.search.viterbi import BestPath, Observations

PATH = Path("-")
ONSET = 6.0
"""The dB above the noise at which an utterance opens."""
LEAD = 3 * WIDTH
"""The frames before that which still belong to it."""
MEMORY = 6000
"""The latest frames of speech, from which the voice is learnt."""
RENEWAL = 1000
"""It is learnt anew after so many more, or after a quarter more if that is sooner."""
_RECENT = 1000  # Frames that tell the level of the noise.


class Stream:
    def __init__(self, stored: Stored, rate: int) -> None:
        self._stored, self._rate, self._ear = stored.at_rate(rate), rate, Ear(stored.card.frontend)
        self._recogniser = Recogniser(self._stored)
        self._voice = self._recogniser.decoder.stranger
        self._open = self._known = np.empty((0, self._ear.analyse.dim), np.float32)
        """The frames of the present utterance, and those that the voice and CMVN were learnt from."""
        self._past: list[Floats] = []
        self._levels, self._count, self._unlearnt = np.empty(0, np.float32), 0, 0

    def __call__(self, chunks: Iterable[bytes | Floats]) -> Iterator[Transcript]:
        arriving = map(self._take, self._blocks(chunks))
        for _ in arriving:
            self._open = self._open[-LEAD - WIDTH :]
            if activity.active(self._levels, ONSET)[-WIDTH:].any():
                yield from self._utterance(arriving)

    def _blocks(self, chunks: Iterable[bytes | Floats]) -> Iterator[Floats]:
        """WIDTH frames at a time."""
        analyse, pending = self._ear.analyse, np.empty(0, np.float32)
        step = round(WIDTH * FRAME_SECONDS * self._ear.frontend.rate)
        for samples in _resampled(_samples(chunks), self._rate, self._ear.frontend.rate):
            pending = np.concatenate([pending, samples])
            while len(pending) >= step + analyse.width:
                yield analyse(pending[: step + analyse.width])[:WIDTH]
                pending = pending[step:]
        yield analyse(pending)

    def _take(self, frames: Floats) -> None:
        self._open, self._count = np.concatenate([self._open, frames]), self._count + len(frames)
        self._levels = np.append(self._levels, self._ear.levels(frames))[-_RECENT:]

    def _utterance(self, arriving: Iterator[None]) -> Iterator[Transcript]:
        """Partial results up to an endpoint, and then the final one."""
        shown: tuple[str, list[str]] = ("", [])
        pause = 0
        for path in self._paths(arriving):
            speech = np.flatnonzero(self._stored.acoustic.hmms.is_speech[path.alignment])
            pause = len(self._open) - 1 - int(speech.max(initial=-1))
            words = [self._stored.vocabulary.words[word] for word in path.words]
            tiers = Tiers.along(self._stored, path.alignment, path.views, words, self._clock())
            partial = replace(self._transcript([tiers], len(self._open)), partial=True)
            if (now := (partial.text, [span.label for span in partial.background[-1:]])) != shown and words:
                shown = now
                yield partial
            if self._ends(pause):
                break
        final = self._final(len(self._open) - max(pause - activity.MARGIN, 0))
        if final.words or final.events or shown[0]:
            yield final

    def _ends(self, pause: int) -> bool:
        """After a pause, and ever more readily as the utterance grows long."""
        length, quiet = len(self._open), not activity.active(self._levels)[-2 * activity.CLEAR_PAUSE :].any()
        if length > LONGEST_PIECE // 2:
            return pause >= WIDTH or length > LONGEST_PIECE
        return quiet or (pause >= activity.CLEAR_PAUSE and length > 2 * LEAD + activity.CLEAR_PAUSE)

    def _paths(self, arriving: Iterator[None]) -> Iterator[BestPath]:
        """The best so far, after each block. A stranger's search starts again as CMVN's statistics double."""
        search, beams = (
            self._recogniser.decoder.search(self._voice),
            QUICK._replace(switch_cost=self._stored.switch_cost),
        )
        feed: list[Observations] = []
        heard, paths = self._known, search.follow(iter(feed.pop, None), beams)
        for _ in arriving:
            if not len(self._known) and len(self._open) >= 2 * len(heard):
                heard, paths = self._open, search.follow(iter(feed.pop, None), beams)
            frames = splice(normalised(self._open, self._ear.frontend, heard))
            settled = frames[: (len(frames) - CONTEXT) // WIDTH * WIDTH]
            if len(settled):
                projected = settled @ self._stored.acoustic.projection.T.astype(np.float32)
                feed.append(observe(projected, self._voice.transforms))
                if not (path := next(paths)):
                    return
                yield path

    def _final(self, length: int) -> Transcript:
        decoder, frames = self._recogniser.decoder, self._open[:length]
        past = [*self._past, frames]
        past = past[
            int(np.searchsorted(bounds_of(list(map(len, past))), sum(map(len, past)) - MEMORY, "right")) :
        ]
        past, known, voice = past or [frames], self._known, self._voice
        if learns := self._unlearnt + length >= min(len(known) // 4, RENEWAL):
            known = np.concatenate(past)
            voice = decoder.adapt(self._features(past, known)).voice(0)
        features = self._features([frames], known).project(
            self._stored.acoustic.projection, self._stored.workers
        )
        found = [tiers for _, tiers in self._recogniser.decode(Speech(features, {0: voice}), self._clock())]
        final, self._open = self._transcript(found, length), self._open[length:]
        if final.words:  # A noise tells nothing of the voice.
            self._past, self._known, self._voice = past, known, voice
            self._unlearnt = 0 if learns else self._unlearnt + length
        return final

    def _features(self, utterances: list[Floats], known: Floats) -> Features:
        frames = normalised(np.concatenate(utterances), self._ear.frontend, known)
        return Features(frames, bounds_of(list(map(len, utterances))), np.zeros(len(utterances), int))

    def _clock(self) -> Floats:
        return self._ear.times(np.arange(self._count - len(self._open), self._count))

    def _transcript(self, found: list[Tiers], length: int) -> Transcript:
        start, end, now = (
            round(frame * FRAME_SECONDS, 3)
            for frame in (
                self._count - len(self._open),
                self._count - len(self._open) + length + 1,
                self._count + 1,
            )
        )
        return filled(Transcript(path=PATH, duration=now, start=start, end=end), found)


def _samples(chunks: Iterable[bytes | Floats]) -> Iterator[Floats]:
    rest = b""
    for chunk in chunks:
        if isinstance(chunk, np.ndarray):
            if chunk.ndim != 1 or not (chunk.dtype == np.int16 or chunk.dtype.kind == "f"):
                raise ValueError("a stream's arrays must be mono, and of floats or int16")
            yield (
                np.nan_to_num(chunk / (32768 if chunk.dtype == np.int16 else 1))
                .clip(-1, 1)
                .astype(np.float32)
            )
        else:
            data = rest + chunk
            rest = data[len(data) // 2 * 2 :]
            yield np.frombuffer(data, "<i2", len(data) // 2) / np.float32(32768)


def _resampled(chunks: Iterator[Floats], source: int, target: int) -> Iterator[Floats]:
    if source == target:
        yield from chunks
        return
    stream = soxr.ResampleStream(source, target, 1, dtype="float32")
    yield from map(stream.resample_chunk, chunks)
    yield stream.resample_chunk(np.empty(0, np.float32), last=True)
