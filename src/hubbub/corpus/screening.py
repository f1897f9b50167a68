"""Entries become utterances: text is normalised, and audio is opened and held against it."""

import shlex
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import soundfile

from hubbub.corpus.audio import mono_blocks
from hubbub.corpus.convert import BadAudioError, Converter
from hubbub.corpus.entry import Command, Entry
from hubbub.corpus.probe import open_audio
from hubbub.corpus.reading import Reading
from hubbub.corpus.settings import CorpusSettings
from hubbub.corpus.utterance import Audio, Utterance
from hubbub.text.normalise import is_event, normalise

MAX_DURATION = 3660  # seconds: an hour, and a minute's grace
_MIN_DURATION = 0.1  # seconds
_MIN_WORD = 0.05  # seconds; the fastest talkers take three times as long
_MAX_OVERSHOOT = 0.5  # seconds, as in Kaldi's extract-segments
_PLAIN = (".wav", ".flac", ".opus", ".ogg")
_MAX_FLOAT = 16  # far above full scale: the samples were meant as integers


@dataclass(frozen=True, slots=True)
class Screened:
    """An entry and what became of it."""

    entry: Entry
    utterance: Utterance
    rejected: str = ""  # what is wrong with its audio
    left_out: str = ""  # why it is neither trained on nor scored, whatever its audio


def screen(entries: Sequence[Entry], reading: Reading, converter: Converter, threads: int) -> list[Screened]:
    """Screen each entry, in order. Every audio file is probed once, however many utterances it holds."""
    settings = reading.settings
    marks = {" ".join(words) for mark in settings.unintelligible if (words := normalise(mark, settings.text))}
    screened = [_with_words(entry, settings, marks) for entry in entries]
    by_audio = defaultdict(list)
    for index, item in enumerate(screened):
        if not item.left_out:
            by_audio[item.entry.audio].append(index)

    def listen(group: list[int]) -> None:
        heard = _with_audio([screened[index] for index in group], reading, converter)
        for index, item in zip(group, heard, strict=True):
            screened[index] = item

    # Threads pay only while FFmpeg or a command runs. For plain files they just queue for the interpreter.
    slow = []
    for audio, group in by_audio.items():
        if isinstance(audio, Path) and audio.suffix.lower() in _PLAIN:
            listen(group)
        else:
            slow.append(group)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(listen, slow))
    return screened


def _with_words(entry: Entry, settings: CorpusSettings, unintelligible: set[str]) -> Screened:
    words = normalise(entry.text, settings.text)
    # Paired tags such as <s> … </s> or <unsure> … </unsure> are markup around words, not sounds.
    closing = {word for word in words if word.startswith("</") and is_event(word)} | {"</s>"}
    markup = closing | {tag.replace("/", "", 1) for tag in closing}
    utterance = Utterance(
        id=entry.id,
        speaker=entry.speaker,
        words=tuple(sys.intern(word) for word in words if word not in markup),
        recording=entry.recording,
        start=entry.start,
        duration=0.0,
        metadata=entry.metadata,
        audio=None,
    )
    padded = f" {' '.join(words)} "
    unclear = any(f" {mark} " in padded for mark in unintelligible)
    return Screened(entry, utterance, left_out=entry.left_out or ("unintelligible" if unclear else ""))


def _with_audio(items: list[Screened], reading: Reading, converter: Converter) -> list[Screened]:
    try:
        entry = items[0].entry
        path = _file(entry, reading, converter)
        audio, file = open_audio(path, entry.raw or reading.settings.raw, converter)
        with file:
            return [_cut(item, audio, file, reading.settings) for item in items]
    except BadAudioError as error:
        cause = str(error)
    except soundfile.LibsndfileError as error:
        cause = f"unreadable: {error.error_string}"
    return [replace(item, rejected=cause) for item in items]


def _file(entry: Entry, reading: Reading, converter: Converter) -> Path:
    path = entry.audio
    if isinstance(path, Command):
        if not reading.settings.allow_commands:
            raise BadAudioError("a command, which is not allowed")
        try:
            named = [path.folder / word for word in shlex.split(path.line)]
        except ValueError as error:
            raise BadAudioError(f"command failed: {error}") from None
        path = converter.run(path, [file for file in named if not file.is_dir() and reading.exists(file)])
    elif path is None or not reading.exists(path):
        raise BadAudioError("missing audio")
    return path


def _cut(item: Screened, audio: Audio, file: soundfile.SoundFile, settings: CorpusSettings) -> Screened:
    entry = item.entry
    try:
        start, duration = _stretch(entry, audio)
        channel = _channel(entry, audio, settings)
        if duration < max(_MIN_DURATION, _MIN_WORD * len(item.utterance.words)):
            raise BadAudioError(f"too short for its words: {duration:.2f} s for {len(item.utterance.words)}")
        _require_sound(file, start, duration, channel)
    except BadAudioError as error:
        return replace(item, rejected=str(error))
    return Screened(
        entry, replace(item.utterance, start=start, duration=duration, channel=channel, audio=audio)
    )


def _stretch(entry: Entry, audio: Audio) -> tuple[float, float]:
    """Start and duration, on whole samples."""
    start, end = entry.start, audio.duration if entry.end is None else entry.end
    if not (start >= -_MAX_OVERSHOOT and end <= audio.duration + _MAX_OVERSHOOT and start < audio.duration):
        raise BadAudioError(f"segment outside its audio: {start:g} to {end:g} s of {audio.duration:g}")
    if end <= start:
        raise BadAudioError(f"segment ends before it starts: {start:g} to {end:g} s")
    if end - start > MAX_DURATION:
        raise BadAudioError("longer than an hour: cut it into segments")
    first, last = max(round(start * audio.rate), 0), min(round(end * audio.rate), audio.frames)
    return first / audio.rate, (last - first) / audio.rate


def _channel(entry: Entry, audio: Audio, settings: CorpusSettings) -> int | None:
    channel = entry.channel
    if channel is None and audio.channels == 1:
        return 0
    if channel is None:
        channel = entry.side if entry.side is not None else settings.channel and settings.channel - 1
    if channel is not None and channel >= audio.channels:
        raise BadAudioError(f"no such channel: number {channel + 1} of {audio.channels}")
    return channel


def _require_sound(file: soundfile.SoundFile, start: float, duration: float, channel: int | None) -> None:
    """Read only as far as the first sample that differs from the one before."""
    for block in mono_blocks(file, start, duration, channel, 2048):
        if len(block) and (low := block.min()) != (high := block.max()):
            if max(high, -low) > _MAX_FLOAT:
                raise BadAudioError("samples far outside -1 to 1")
            return
    raise BadAudioError("digital silence")
