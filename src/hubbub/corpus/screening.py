"""Entries become utterances: text is normalised, and audio is opened and held against it."""

import shlex
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import soundfile

from hubbub.corpus.convert import BadAudioError, Converter
from hubbub.corpus.entry import (
    OPTIONAL,
    OVERLAP,
    UNASSIGNED,
    UNKNOWN_SIDE,
    ArchiveMember,
    AudioSource,
    Command,
    Entry,
    SeparateChannels,
)
from hubbub.corpus.inspection import DIGITAL_SILENCE, choose_channel, inspect
from hubbub.corpus.probe import open_audio
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import CorpusSettings
from hubbub.corpus.utterance import Audio, Utterance
from hubbub.text.normalise import is_event, normalise
from hubbub.text.settings import TextSettings
from hubbub.workers import Workers

MAX_DURATION = 3660  # seconds: an hour, and a minute's grace
MAX_UNTRANSCRIBED = 12 * 3600  # seconds
_MIN_DURATION = 0.1  # seconds
_MIN_WORD = 0.05  # seconds; the fastest talkers take three times as long
_MAX_OVERSHOOT = 0.5  # seconds, as in Kaldi's extract-segments
_TOO_SHORT = "too short"
_QUICK = (".wav", ".flac")


@dataclass(frozen=True, slots=True)
class Screened:
    """An entry and what became of it."""

    entry: Entry
    utterance: Utterance
    rejected: str = ""  # what is wrong with its audio
    left_out: str = ""  # why it is neither trained on nor scored, whatever its audio
    checksum: int = 0  # of some of its samples

    @property
    def is_pause(self) -> bool:
        """Whether it was rejected only for having no sound, where its transcript has no words."""
        no_sound = self.rejected.startswith((DIGITAL_SILENCE, _TOO_SHORT))
        return no_sound and all(map(is_event, self.utterance.words))


def screen(
    entries: Sequence[Entry],
    reading: Reading,
    converter: Converter,
    threads: int,
    *,
    transcribed: bool = True,
) -> list[Screened]:
    """Screen each entry, in order. Every audio file is probed once, however many utterances it holds."""
    settings = reading.settings
    marks = {" ".join(words) for mark in settings.unintelligible if (words := normalise(mark, settings.text))}
    screened = [_with_words(entry, settings.text, marks) for entry in entries]
    by_audio = defaultdict(list)
    for index, item in enumerate(screened):
        if not item.left_out:
            by_audio[item.entry.audio].append(index)

    def open_group(group: list[int]) -> None:
        opened = _with_audio([screened[index] for index in group], reading, converter, transcribed)
        for index, item in zip(group, opened, strict=True):
            screened[index] = item

    workers = Workers(threads)
    converter.decode_clips((audio for audio in by_audio if isinstance(audio, Path)), workers)
    # Threads pay only while a decoder or a command runs. For plain files they queue for the interpreter.
    slow = []
    for audio, group in by_audio.items():
        if isinstance(audio, Path) and audio.suffix.lower() in _QUICK:
            open_group(group)
        else:
            slow.append(group)
    workers.each(open_group, slow)
    return screened


def screen_for_model(
    entries: Sequence[Entry],
    settings: CorpusSettings,
    text: TextSettings,
    converter: Converter,
    threads: int,
    *,
    transcribed: bool,
) -> list[Screened]:
    """For a stored model, whose normalisation is `text`. It is given even what training would leave out."""
    entries = [replace(e, left_out="") if e.left_out in (OVERLAP, UNASSIGNED) else e for e in entries]
    text = replace(text, replace={**text.replace, **settings.text.replace})
    reading = Reading(replace(settings, text=text, unintelligible=()))
    screened = screen(entries, reading, converter, threads, transcribed=transcribed)
    return [
        replace(item, rejected="") if item.entry.end is not None and item.is_pause else item
        for item in screened
    ]


def _with_words(entry: Entry, text: TextSettings, unintelligible: set[str]) -> Screened:
    tokens = [
        (token, number % 2 == 1)
        for number, piece in enumerate(entry.text.split(OPTIONAL))
        for token in normalise(piece, text)
    ]
    padded = f" {' '.join(token for token, _ in tokens)} "
    unclear = any(f" {mark} " in padded for mark in unintelligible)
    # Paired tags such as <s> … </s> or <unsure> … </unsure> are markup around words, not sounds.
    closing = {token for token, _ in tokens if token.startswith("</") and is_event(token)} | {"</s>"}
    markup = closing | {tag.replace("/", "", 1) for tag in closing}
    is_optional = (flag for token, flag in tokens if not is_event(token)) if OPTIONAL in entry.text else ()
    utterance = Utterance(
        id=entry.id,
        speaker=entry.speaker,
        words=tuple(sys.intern(token) for token, _ in tokens if token not in markup),
        optional=tuple(position for position, flag in enumerate(is_optional) if flag),
        recording=entry.recording,
        file_and_channel=entry.file_and_channel,
        start=entry.start,
        duration=0.0,
        metadata=entry.metadata,
        audio=None,
    )
    return Screened(entry, utterance, left_out=entry.left_out or ("unintelligible" if unclear else ""))


def _with_audio(
    items: list[Screened], reading: Reading, converter: Converter, transcribed: bool
) -> list[Screened]:
    try:
        entry = items[0].entry
        path = _file(entry.audio, reading, converter)
        audio, file = open_audio(path, entry.raw or reading.settings.raw, converter)
        with file:
            return [_cut(item, audio, file, reading.settings, transcribed) for item in items]
    except BadAudioError as error:
        cause = str(error)
    except soundfile.LibsndfileError as error:
        cause = f"unreadable: {error.error_string}"
    except PermissionError as error:
        cause = f"unreadable: {error.strerror}"
    return [replace(item, rejected=cause) for item in items]


def _file(source: AudioSource | None, reading: Reading, converter: Converter) -> Path:
    match source:
        case Path() if reading.exists(source):
            return source
        case ArchiveMember() if reading.exists(source.path) and source.path.is_file():
            return converter.extract(source)
        case Command():
            return _run(source, reading, converter)
        case SeparateChannels():
            channels = []
            for part, channel in source.channels:
                audio, file = open_audio(_file(part, reading, converter), reading.settings.raw, converter)
                file.close()
                channels.append((audio, _existing(channel, audio)))
            return converter.merge(channels)
    raise BadAudioError("missing audio")


def _run(command: Command, reading: Reading, converter: Converter) -> Path:
    if not reading.settings.allow_commands:
        raise BadAudioError("a command, which is not allowed")
    try:
        named = [command.folder / word for word in shlex.split(command.line)]
    except ValueError as error:
        raise BadAudioError(f"command failed: {error}") from None
    return converter.run(command, [file for file in named if not file.is_dir() and reading.exists(file)])


def _cut(
    item: Screened, audio: Audio, file: soundfile.SoundFile, settings: CorpusSettings, transcribed: bool
) -> Screened:
    entry = item.entry
    words = len(item.utterance.words)
    try:
        start, duration = _stretch(entry, audio)
        if transcribed and duration > MAX_DURATION:
            raise BadAudioError("longer than an hour: cut it into segments")
        if duration > MAX_UNTRANSCRIBED:
            raise BadAudioError(f"longer than {MAX_UNTRANSCRIBED // 3600} hours, which is the limit")
        channel = _named_channel(entry, audio, settings)
        if duration < max(_MIN_DURATION, _MIN_WORD * words):
            cause = f" for its words: {duration:.2f} s for {words}" if words else f": {duration:.2f} s"
            raise BadAudioError(_TOO_SHORT + cause)
        if channel is None:
            channel = choose_channel(file, start, duration)
        checksum = inspect(file, start, duration, channel)
    except BadAudioError as error:
        return replace(item, rejected=str(error))
    utterance = replace(item.utterance, start=start, duration=duration, channel=channel, audio=audio)
    return Screened(entry, utterance, checksum=checksum)


def _stretch(entry: Entry, audio: Audio) -> tuple[float, float]:
    """Start and duration, on whole samples."""
    start = entry.start
    end = audio.duration if entry.end is None else entry.end
    if not (start >= -_MAX_OVERSHOOT and end <= audio.duration + _MAX_OVERSHOOT and start < audio.duration):
        raise BadAudioError(f"segment outside its audio: {start:g} to {end:g} s of {audio.duration:g}")
    if end <= start:
        raise BadAudioError(f"segment ends before it starts: {start:g} to {end:g} s")
    first = max(round(start * audio.rate), 0)
    last = min(round(end * audio.rate), audio.frames)
    return first / audio.rate, (last - first) / audio.rate


def _named_channel(entry: Entry, audio: Audio, settings: CorpusSettings) -> int | None:
    if entry.channel is not None:
        return _existing(entry.channel, audio)
    if audio.channels == 1:
        return 0
    if entry.side not in (None, UNKNOWN_SIDE):
        return _existing(entry.side or 0, audio)
    if settings.channel:
        return _existing(settings.channel - 1, audio)
    if entry.file_and_channel and entry.side == UNKNOWN_SIDE:
        raise BadAudioError(
            f"no such channel: {entry.file_and_channel[1]!r} could be any. Write A and B, or count in one way"
        )
    return None


def _existing(channel: int, audio: Audio) -> int:
    if channel >= audio.channels:
        raise BadAudioError(f"no such channel: number {channel + 1} of {audio.channels}")
    return channel
