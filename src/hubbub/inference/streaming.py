"""Recognising audio as it arrives. No result depends on a later sample, or on how the audio was parcelled."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr

from hubbub.acoustic.lanes import WIDTH
from hubbub.arrays import Floats, bounds_of
from hubbub.frontend import activity
from hubbub.frontend.cmvn import apply_cmvn
from hubbub.frontend.extract import concatenate, features_of
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import CONTEXT, Features, splice
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.inference.adaptation import AdaptedSpeech
from hubbub.inference.annotation import Annotation, annotated
from hubbub.inference.transcriber import Transcriber
from hubbub.search.viterbi import BestPath, Observations
from hubbub.transcript import Transcript

PATH = Path("-")
ONSET = 6.0
"""The dB above the noise at which an utterance opens."""
LEAD = 3 * WIDTH
"""The frames before that which still belong to it."""
MEMORY = 6000
"""The latest frames of speech, from which the speaker's transform is estimated."""
RENEWAL = 1000
"""It is estimated anew after so many more, or after a quarter more if that is sooner."""
_RECENT = 1000  # Frames that tell the level of the noise.


class Stream:
    def __init__(self, transcriber: Transcriber, rate: int) -> None:
        self._transcriber = transcriber
        self._system = transcriber.recogniser.system
        self._settings = self._system.extractor.settings
        self._spectral = SpectralExtractor(self._settings)
        self._shift = FRAME_SECONDS * self._settings.rate
        self._rate = rate
        self._transform = self._system.speaker_independent
        self._audio = np.zeros(0, np.float32)
        """The latest samples, from before the present utterance's start."""
        self._first_frame = 0
        """The frame at which they start."""
        self._open = self._spectral(self._audio)
        """The spectral frames of the present utterance."""
        self._reference = self._system.extractor(self._audio)
        """Those that the transform and CMVN were estimated from."""
        self._past: list[Frames] = []
        self._recent_energy = self._open.energy
        self._frame_count = 0
        self._frames_since_adapting = 0

    def __call__(self, chunks: Iterable[bytes | Floats]) -> Iterator[Transcript]:
        arriving = map(self._take, self._blocks(chunks))
        for _ in arriving:
            self._open = self._open.part(slice(-LEAD - WIDTH, None))
            if activity.is_active(self._recent_energy, ONSET)[-WIDTH:].any():
                yield from self._utterance(arriving)

    def _blocks(self, chunks: Iterable[bytes | Floats]) -> Iterator[Floats]:
        """The samples of WIDTH frames at a time."""
        step = round(WIDTH * self._shift)
        needed = step + self._spectral.width
        pending = np.empty(0, np.float32)
        for samples in _resampled(_samples(chunks), self._rate, self._settings.rate):
            pending = np.concatenate([pending, samples])
            while len(pending) >= needed:
                yield pending[:needed]
                pending = pending[step:]
        yield pending

    def _take(self, block: Floats) -> None:
        earlier = self._open_audio()[: round(self._open.length * self._shift)]
        self._audio = np.concatenate([earlier, block])
        self._first_frame = self._frame_count - self._open.length
        frames = self._spectral(block).part(slice(WIDTH))
        self._open = concatenate([self._open, frames])
        self._frame_count += frames.length
        self._recent_energy = np.append(self._recent_energy, frames.energy)[-_RECENT:]

    def _open_audio(self) -> Floats:
        first = self._frame_count - self._open.length - self._first_frame
        return self._audio[round(first * self._shift) :]

    def _utterance(self, arriving: Iterator[None]) -> Iterator[Transcript]:
        """Any partial results up to an endpoint, and then the final one."""
        shown = False
        if self._system.extractor.is_incremental:
            pause, shown = yield from self._partial_results(arriving)
        else:
            pause = self._wait_for_pause(arriving)
        final = self._final(self._open.length - max(pause - activity.MARGIN, 0))
        if final.words or final.events or final.failure or shown:
            yield final

    def _partial_results(self, arriving: Iterator[None]) -> Generator[Transcript, None, tuple[int, bool]]:
        """Returns the frames of the pause at the endpoint, and whether there was any result."""
        shown: tuple[str, list[str]] = ("", [])
        pause = 0
        for path in self._paths(arriving):
            speech = np.flatnonzero(self._system.acoustic.hmms.is_speech[path.alignment])
            pause = self._open.length - 1 - int(speech.max(initial=-1))
            words = self._transcriber.decoder.text(path.words)
            annotation = Annotation.of_path(self._system, path.alignment, path.views, words, self._clock())
            partial = replace(self._transcript([annotation], self._open.length), partial=True)
            now = partial.text, [span.label for span in partial.background[-1:]]
            if words and now != shown:
                shown = now
                yield partial
            if self._is_endpoint(pause):
                break
        return pause, bool(shown[0])

    def _wait_for_pause(self, arriving: Iterator[None]) -> int:
        """By level alone, with no search. Returns the frames of the pause."""
        pause = 0
        for _ in arriving:
            active = np.flatnonzero(activity.is_active(self._recent_energy))
            pause = min(len(self._recent_energy) - 1 - int(active.max(initial=-1)), self._open.length)
            if self._is_endpoint(pause):
                break
        return pause

    def _is_endpoint(self, pause: int) -> bool:
        """After a pause, and ever more readily as the utterance grows long."""
        length = self._open.length
        if length > activity.LONGEST_SEGMENT // 2:
            return pause >= WIDTH or length > activity.LONGEST_SEGMENT
        quiet = not activity.is_active(self._recent_energy)[-2 * activity.CLEAR_PAUSE :].any()
        return quiet or (pause >= activity.CLEAR_PAUSE and length > 2 * LEAD + activity.CLEAR_PAUSE)

    def _paths(self, arriving: Iterator[None]) -> Iterator[BestPath]:
        """The best so far, after each block. The first search starts again as CMVN's statistics double."""
        search = self._transcriber.recogniser.search
        beams = self._transcriber.recogniser.quick_beams
        gmm = self._system.gmm_with_mllr(self._transform)
        projection = self._system.acoustic.projection.T.astype(np.float32)
        feed: list[Observations] = []
        reference = self._reference
        paths = search.partial_paths(iter(feed.pop, None), gmm, beams)
        for _ in arriving:
            if not self._reference.length and self._open.length >= 2 * reference.length:
                reference = self._open
                paths = search.partial_paths(iter(feed.pop, None), gmm, beams)
            frames = splice(apply_cmvn(self._open.values, reference, self._settings))
            settled = frames[: (len(frames) - CONTEXT) // WIDTH * WIDTH]
            if len(settled):
                feed.append(self._system.observations(settled @ projection, self._transform))
                if not (path := next(paths)):
                    return
                yield path

    def _final(self, length: int) -> Transcript:
        recogniser = self._transcriber.recogniser
        samples = self._open_audio()[: round(length * self._shift) + self._spectral.width]
        frames = self._system.extractor(samples, recogniser.workers).part(slice(length))
        past = [*self._past, frames]
        bounds = bounds_of([each.length for each in past])
        past = past[int(np.searchsorted(bounds, bounds[-1] - MEMORY, "right")) :] or [frames]
        reference = self._reference
        transform = self._transform
        adapts = self._frames_since_adapting + length >= min(reference.length // 4, RENEWAL)
        if adapts:
            reference = concatenate(past)
            transform = recogniser.adapt(self._features(past, reference)).transform(0)
        features = self._features([frames], reference)
        projected = features.project(self._system.acoustic.projection, recogniser.workers)
        speech = AdaptedSpeech(self._system, features, projected, {0: transform})
        final = self._transcript(list(self._transcriber.transcribe(speech, [self._clock()[:length]])), length)
        final = replace(final, recognised=True)
        self._open = self._open.part(slice(length, None))
        if final.words:  # A noise tells nothing of the speaker.
            self._past = past
            self._reference = reference
            self._transform = transform
            self._frames_since_adapting = 0 if adapts else self._frames_since_adapting + length
        return final

    def _features(self, utterances: list[Frames], reference: Frames) -> Features:
        raw = features_of(utterances, np.zeros(len(utterances), int))
        return replace(raw, frames=apply_cmvn(raw.frames, reference, self._settings))

    def _clock(self) -> Floats:
        return np.arange(self._open.length) * FRAME_SECONDS + self._settings.frame_offset

    def _transcript(self, annotations: list[Annotation], length: int) -> Transcript:
        first = self._frame_count - self._open.length
        frames = (first, first + length + 1, self._frame_count + 1)
        start, end, now = (round(frame * FRAME_SECONDS, 3) for frame in frames)
        return annotated(Transcript(path=PATH, duration=now, start=start, end=end), annotations)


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
