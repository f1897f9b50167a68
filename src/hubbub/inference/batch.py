"""Taking recordings through a task, a few speakers at a time."""

import math
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.corpus.convert import Converter
from hubbub.corpus.entry import OVERLAP, Entry
from hubbub.corpus.screening import Screened, screen_for_model
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.frontend.bottleneck import BottleneckExtractor
from hubbub.frontend.extract import Playback, extract, features_of
from hubbub.frontend.extractor import Frames
from hubbub.frontend.features import Features
from hubbub.inference.annotation import Annotation, annotated
from hubbub.inference.recordings import Recordings, path_of
from hubbub.inference.segmentation import Segments, segment
from hubbub.inference.stored import StoredModel
from hubbub.inference.system import TrainedSystem
from hubbub.lang.words import spoken
from hubbub.progress import ProgressReporter, progress
from hubbub.transcript import Span, Transcript
from hubbub.workers import Workers

_OPEN_BYTES, _OPEN_FILES = 20_000_000, 500  # About so much is converted at a time.
BATCH_SECONDS = 600
"""About so much audio is worked on at a time."""


class Batch(NamedTuple):
    """Some whole speakers' utterances."""

    system: TrainedSystem
    """In the form that suits their sample rate."""
    utterances: Sequence[Utterance]
    segments: Segments
    states: Mapping[int, Floats]
    """The encoder's, by utterance, if the task keeps them."""

    @property
    def words(self) -> set[str]:
        return {word for utterance in self.utterances for word in utterance.words}


class Task(NamedTuple):
    annotate: Callable[[Batch], Iterable[Sequence[Annotation]]]
    """Gives what it finds in each utterance."""
    longest: float = math.inf
    """The seconds that an utterance may last."""
    diarize: Callable[[TrainedSystem, Sequence[Utterance], Features], Segments] | None = None
    """Takes the place of the usual segmentation."""
    keeps_states: bool = False


def process(
    task: Task, stored: StoredModel, recordings: Recordings, workers: Workers, reporter: ProgressReporter
) -> Iterator[Transcript]:
    """A transcript for each entry, in order."""
    done = {}
    reached = 0
    for numbers in _portions(recordings.entries):
        with tempfile.TemporaryDirectory(prefix="hubbub-") as folder:
            entries = [recordings.entries[n] for n in numbers]
            items = screen_for_model(
                entries,
                recordings.settings,
                stored.card.text,
                Converter(Path(folder), recordings.conversions),
                workers.count,
                transcribed=recordings.transcribed,
            )
            results = _results(task, stored, items, workers)
            for _ in items:
                with reporter.working_on(_subject(recordings.entries, reached)):
                    place, found = next(results)
                overlap = [Span(OVERLAP, found.start, found.end)] * (entries[place].left_out == OVERLAP)
                done[numbers[place]] = replace(found, doubts=(*overlap, *found.doubts))
                while reached in done:
                    yield done.pop(reached)
                    reached += 1


def _subject(entries: Sequence[Entry], reached: int) -> str:
    path = path_of(entries[reached])
    return f"{reached:,} of {len(entries):,} done, now at {path}" if len(entries) > 1 else str(path)


def _results(
    task: Task, stored: StoredModel, items: Sequence[Screened], workers: Workers
) -> Iterator[tuple[int, Transcript]]:
    by_system: dict[TrainedSystem, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, item in enumerate(items):
        utterance = item.utterance
        if not utterance.audio:
            yield place, replace(_blank(item), failure=item.rejected or item.left_out)
        elif utterance.duration > task.longest:
            yield place, replace(_blank(item), failure=f"longer than {task.longest:g} s, which is the limit")
        else:
            speaker = item.entry.speaker or path_of(item.entry)
            by_system[stored.at_rate(utterance.audio.rate)][speaker].append(place)
    for system, speakers in by_system.items():
        for batch in _batches(speakers.values(), items):
            places = list(chain.from_iterable(batch))
            numbers = np.repeat(np.arange(len(batch)), list(map(len, batch)))
            found = _annotate(task, system, [items[place] for place in places], numbers, workers)
            yield from zip(places, found, strict=True)


def _batches(speakers: Iterable[list[int]], items: Sequence[Screened]) -> Iterator[list[list[int]]]:
    batch = []
    seconds = 0.0
    for places in speakers:
        batch.append(places)
        seconds += sum(items[place].utterance.duration for place in places)
        if seconds >= BATCH_SECONDS:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch


def _annotate(
    task: Task, system: TrainedSystem, items: Sequence[Screened], speakers: Ints, workers: Workers
) -> Iterator[Transcript]:
    extractor = system.extractor
    extractor.open()
    failures = {}
    states = {}
    inner = workers.shared_by(len(items))

    def read(n: int) -> Frames:
        try:
            if task.keeps_states and isinstance(extractor, BottleneckExtractor):
                samples = Playback().samples(items[n].utterance, extractor.settings.rate)
                frames, states[n] = extractor.with_states(samples, inner)
                return frames
            return extract(extractor, items[n].utterance, workers=inner)
        except InputError:
            failures[n] = "damaged audio"
            return extractor(np.zeros(0, np.float32))

    raw = features_of(list(progress(workers.map(read, range(len(items))), len(items), "read")), speakers)
    utterances = [item.utterance for item in items]
    unlabelled = {n for n, item in enumerate(items) if not item.entry.speaker}
    if task.diarize:
        segments = task.diarize(system, utterances, raw)
    else:
        segments = segment(raw, extractor.settings, unlabelled)
    del raw
    batch = Batch(system, utterances, segments, states)
    annotations = task.annotate(batch) if len(segments) else [()] * len(items)
    for n, (item, found) in enumerate(zip(items, annotations, strict=True)):
        silent = spoken(item.utterance.words) and not segments.of(n)
        failure = failures.get(n, "no speech in the audio" if silent else "")
        yield annotated(replace(_blank(item), failure=failure), found)


def _blank(item: Screened) -> Transcript:
    entry, utterance = item.entry, item.utterance
    return Transcript(
        path=path_of(entry),
        duration=utterance.audio.duration if utterance.audio else 0.0,
        utterance=entry.id,
        start=round(utterance.start, 3),
        end=round(
            utterance.start + utterance.duration if utterance.audio else entry.end or utterance.start, 3
        ),
        speaker=entry.speaker,
        channel=utterance.channel,
    )


def _portions(entries: Sequence[Entry]) -> Iterator[list[int]]:
    """The entries of some whole speakers."""
    speakers = defaultdict(list)
    for number, entry in enumerate(entries):
        speakers[entry.speaker or path_of(entry)].append(number)
    portion, sizes = list[int](), dict[Path, int]()
    for numbers in speakers.values():
        paths = {path_of(entries[n]) for n in numbers} - sizes.keys()
        if paths and (sum(sizes.values()) > _OPEN_BYTES or len(sizes) > _OPEN_FILES):
            yield portion
            portion, sizes = [], {}
        portion += numbers
        sizes |= {path: path.stat().st_size if path.is_file() else 0 for path in paths}
    yield portion
