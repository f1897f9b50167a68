"""Taking recordings through a job, a few speakers at a time."""

import math
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from hubbub.api.hearing import Ear, Heard, is_long
from hubbub.api.recordings import Recordings, path_of
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers, filled
from hubbub.api.transcript import Span, Transcript
from hubbub.corpus.convert import Converter
from hubbub.corpus.entry import OVERLAP, Entry
from hubbub.corpus.screening import Screened, screen_for_model
from hubbub.lang.words import spoken

_OPEN_BYTES, _OPEN_FILES = 20_000_000, 500  # About so much is converted at a time.
BATCH_SECONDS = 600
"""About so much audio is worked on at a time."""


@dataclass(frozen=True)
class Job:
    find: Callable[[Stored, Heard], Sequence[Sequence[Tiers]]]
    """Gives what it finds in each utterance."""
    longest: float = math.inf
    """The seconds that an utterance may last."""
    adapt_from: float = 0.0
    """A speaker with fewer seconds is not adapted to."""


def run(job: Job, stored: Stored, recordings: Recordings) -> Iterator[Transcript]:
    """A transcript for each entry, in order."""
    done, reached = {}, 0
    for numbers in _portions(recordings.entries):
        with tempfile.TemporaryDirectory(prefix="hubbub-") as folder:
            entries = [recordings.entries[n] for n in numbers]
            items = screen_for_model(
                entries,
                recordings.settings,
                stored.card.text,
                Converter(Path(folder)),
                stored.workers.count,
                transcribed=recordings.transcribed,
            )
            for place, found in _results(job, stored, items):
                overlap = [Span(OVERLAP, found.start, found.end)] * (entries[place].left_out == OVERLAP)
                done[numbers[place]] = replace(found, doubts=(*overlap, *found.doubts))
                while reached in done:
                    yield done.pop(reached)
                    reached += 1


def _results(job: Job, stored: Stored, items: Sequence[Screened]) -> Iterator[tuple[int, Transcript]]:
    speakers, ear = defaultdict(list), Ear(stored.card.frontend)
    for place, item in enumerate(items):
        utterance = item.utterance
        if not utterance.audio:
            yield place, replace(_blank(item), failure=item.rejected or item.left_out)
        elif utterance.duration > job.longest:
            yield place, replace(_blank(item), failure=f"longer than {job.longest:g} s, which is the limit")
        else:  # A long utterance is enough to adapt to, and may hold other voices.
            speaker = place if is_long(utterance) else item.entry.speaker or path_of(item.entry)
            speakers[stored.at_rate(utterance.audio.rate), speaker].append(place)
    for model, batch in _batches(job, speakers, [item.utterance.duration for item in items]):
        heard = ear.hear([[items[place].utterance for place in own] for own in batch], stored.workers)
        found = job.find(model, heard) if len(heard.owners) else None
        for n, place in enumerate(chain.from_iterable(batch)):
            silent = spoken(heard.utterances[n].words) and not heard.pieces(n)
            failure = heard.failures.get(n, "no speech in the audio" if silent else "")
            yield place, filled(replace(_blank(items[place]), failure=failure), found[n] if found else ())


def _batches(
    job: Job, speakers: Mapping[tuple[Stored, int | str | Path], list[int]], durations: Sequence[float]
) -> Iterator[tuple[Stored, list[list[int]]]]:
    """Some speakers' utterances, and the form of the model that suits them."""
    batches, seconds = defaultdict(list), defaultdict[Stored, float](float)
    for (stored, _), own in speakers.items():
        length = sum(durations[n] for n in own)
        model = stored if length >= job.adapt_from else stored.unadapted
        batches[model].append(own)
        seconds[model] += length
        if seconds[model] >= BATCH_SECONDS:
            del seconds[model]
            yield model, batches.pop(model)
    yield from batches.items()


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
    for own in speakers.values():
        paths = {path_of(entries[n]) for n in own} - sizes.keys()
        if paths and (sum(sizes.values()) > _OPEN_BYTES or len(sizes) > _OPEN_FILES):
            yield portion
            portion, sizes = [], {}
        portion += own
        sizes |= {path: path.stat().st_size if path.is_file() else 0 for path in paths}
    yield portion
