"""Taking recordings through a job, a few speakers at a time."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import soundfile

from hubbub.api.hearing import Ear, Heard, batches, rate_of
from hubbub.api.recordings import Recordings, path_of
from hubbub.api.stored import Stored
from hubbub.api.tiers import Tiers, filled
from hubbub.api.transcript import Span, Transcript
from hubbub.corpus.convert import BadAudioError, Converter
from hubbub.corpus.entry import Entry
from hubbub.corpus.probe import open_audio
from hubbub.corpus.reading import Reading
from hubbub.corpus.screening import Screened, screen
from hubbub.corpus.settings import CorpusSettings
from hubbub.corpus.utterance import Utterance

MOST_HOURS = 12
"""Of a recording without a transcript."""
OVERLAP = "overlapping speech"
_OPEN_BYTES = 20_000_000  # Files are converted about so many at a time.

type Job = Callable[[Stored, Heard], Sequence[Sequence[Tiers]]]
"""Gives what it finds in each utterance."""


def run(
    job: Job, stored: Stored, recordings: Recordings, longest: float | None = None
) -> Iterator[Transcript]:
    """A transcript for each entry, in order. An utterance may last `longest` seconds."""
    done, reached = {}, 0
    for numbers in _portions(recordings.entries):
        with tempfile.TemporaryDirectory(prefix="hubbub-") as folder:
            items = _opened(
                [recordings.entries[n] for n in numbers], recordings, stored, Converter(Path(folder))
            )
            if longest:
                cause = f"longer than {longest:g} s, which is the limit"
                items = [replace(i, rejected=cause) if i.utterance.duration > longest else i for i in items]
            for place, transcript in _results(job, stored, items):
                overlaps = recordings.entries[numbers[place]].left_out == OVERLAP and not transcript.failure
                doubts = (*[Span(OVERLAP, transcript.start, transcript.end)] * overlaps, *transcript.doubts)
                done[numbers[place]] = replace(transcript, doubts=doubts)
                while reached in done:
                    yield done.pop(reached)
                    reached += 1


def _results(job: Job, stored: Stored, items: Sequence[Screened]) -> Iterator[tuple[int, Transcript]]:
    places, usable, ear = {}, [], Ear(stored.card.frontend)
    for place, item in enumerate(items):
        if cause := item.rejected or item.left_out:
            yield place, replace(_blank(item), failure=cause)
        else:
            usable.append(replace(item.utterance, speaker=item.entry.speaker or str(path_of(item.entry))))
            places[id(usable[-1])] = place
    for speakers in batches(usable, round(2 * ear.frontend.top)):
        heard = ear.hear(speakers, stored.workers)
        found = job(stored.at_rate(rate_of(speakers[0][0])), heard) if len(heard.owners) else None
        for n, utterance in enumerate(heard.utterances):
            place, silent = places[id(utterance)], utterance.words and not heard.pieces(n)
            failure = heard.failures.get(n, "no speech in the audio" if silent else "")
            yield place, filled(replace(_blank(items[place]), failure=failure), found[n] if found else ())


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
        if paths and (sum(sizes.values()) > _OPEN_BYTES or len(sizes) > 500):
            yield portion
            portion, sizes = [], {}
        portion += own
        sizes |= {path: path.stat().st_size if path.is_file() else 0 for path in paths}
    yield portion


def _opened(
    entries: list[Entry], recordings: Recordings, stored: Stored, converter: Converter
) -> list[Screened]:
    settings, text = recordings.settings, stored.card.text
    if not recordings.transcribed:
        return list(stored.workers.map(lambda entry: _whole(entry, settings, converter), entries))
    # What training would leave out is aligned all the same.
    entries = [replace(entry, left_out="") if entry.left_out == OVERLAP else entry for entry in entries]
    text = replace(text, replace={**text.replace, **settings.text.replace})
    reading = Reading(replace(settings, text=text, unintelligible=()))
    return screen(entries, reading, converter, stored.workers.count)


def _whole(entry: Entry, settings: CorpusSettings, converter: Converter) -> Screened:
    """Unlike a corpus's audio, it may be silent, or last for hours."""
    blank, channel = (
        Utterance(id=entry.id, speaker="", words=(), recording="", duration=0, audio=None),
        settings.channel,
    )
    try:
        audio, file = open_audio(path_of(entry), settings.raw, converter)
        file.close()
        if audio.duration > MOST_HOURS * 3600:
            raise BadAudioError(f"longer than {MOST_HOURS} hours, which is the limit")
        if channel and channel > audio.channels:
            raise BadAudioError(f"no such channel: number {channel} of {audio.channels}")
    except BadAudioError as error:
        return Screened(entry, blank, str(error))
    except soundfile.LibsndfileError as error:
        return Screened(entry, blank, f"unreadable: {error.error_string}")
    own = channel - 1 if channel else None if audio.channels > 1 else 0
    return Screened(entry, replace(blank, duration=audio.duration, channel=own, audio=audio))
