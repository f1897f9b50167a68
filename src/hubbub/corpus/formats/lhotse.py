"""Lhotse manifests: supervisions with their recordings, or cuts. Also any Lhotse recipe, by name."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from hubbub.corpus.entry import AudioSource, Command, Entry, SeparateChannels
from hubbub.corpus.reading import Reading
from hubbub.corpus.sources import split_named
from hubbub.errors import InputError
from hubbub.text.files import read_lines

_MANIFEST = re.compile(r".*(supervisions|cuts).*\.(jsonl|json|yaml|yml)(\.gz)?")


def sources(folder: Path, reading: Reading) -> list[Path]:
    if reading.settings.recipe:
        folder = _run_recipe(reading.settings.recipe, folder, reading)
    paths = reading.children(folder)
    paths += [child for path in paths if path.is_dir() for child in reading.children(path)]
    found = [path for path in paths if _MANIFEST.fullmatch(path.name)]
    # Cuts are mostly made from the supervisions of their split, and would list the same speech again.
    supervised = {split_named(path) for path in found if "supervisions" in path.name}
    repeats = [path for path in found if "supervisions" not in path.name and split_named(path) in supervised]
    if repeats:
        names = ", ".join(path.name for path in repeats[:12])
        reading.notes.append(f"Not read, as their splits have supervisions: {names}. Name one to read it.")
    return [path for path in found if path not in repeats]


def count(source: Path, reading: Reading) -> int:
    return reading.count_lines(source) if ".jsonl" in source.suffixes else 0


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    if not (kind := _MANIFEST.fullmatch(source.name)):
        raise InputError(f"{source}: give a manifest with `supervisions` or `cuts` in its name.")
    if kind[1] == "cuts":
        yield from _read_cuts(source, reading)
        return
    partner = source.with_name(source.name.replace("supervisions", "recordings"))
    recordings = {recording.id: recording for recording in _load(partner, reading, "Recording")}
    for supervision in _load(source, reading, "SupervisionSegment"):
        recording = recordings.get(supervision.recording_id)
        yield _entry(supervision, recording, _channels(supervision), source, reading)


def _read_cuts(source: Path, reading: Reading) -> Iterable[Entry]:
    """Each supervision once, though the cuts of the turns that overlap it list it too."""
    entries: dict[tuple[str, str, float], Entry] = {}
    for cut in _load(source, reading, "MonoCut", "MultiCut"):
        for supervision in cut.supervisions:
            shared = [channel for channel in _channels(supervision) if channel in _channels(cut)]
            in_recording = supervision.with_offset(cut.start)
            entry = _entry(in_recording, cut.recording, shared or _channels(cut), source, reading)
            # A cut that holds only a piece of a supervision does not hold all of its words.
            if supervision.start < -0.01 or supervision.end > cut.duration + 0.01:
                entry = replace(entry, left_out="reaches outside its cut")
            key = entry.id, entry.recording, round(entry.start, 2)
            if key not in entries or (shared and not entry.left_out):
                entries[key] = entry
    return entries.values()


def _channels(item: Any) -> list[int]:
    return item.channel if isinstance(item.channel, list) else [item.channel]


def _load(path: Path, reading: Reading, *kinds: str) -> Iterator[Any]:
    from lhotse.serialization import deserialize_item, load_manifest

    reading.exists(path)
    origin = str(path)
    try:
        # Lhotse's own reader of JSON lines names no line, and loses a lone one that has no newline.
        lines = read_lines(path) if ".jsonl" in path.suffixes else None
        for number, item in lines or enumerate(load_manifest(path), 1):
            origin = f"{path}:{number}" if lines else f"{path}, item {number}"
            item = deserialize_item(json.loads(item)) if lines else item
            if type(item).__name__ not in kinds:
                raise TypeError(f"hubbub reads {' and '.join(kinds)} here, not {type(item).__name__}")
            yield item
    except InputError:
        raise
    except Exception as error:  # Lhotse reports bad input by any type, assertions included.
        raise InputError(f"{origin}: not a Lhotse manifest: {error}") from None


def _entry(supervision: Any, recording: Any, channels: list[int], source: Path, reading: Reading) -> Entry:
    origin = f"{source}, supervision {supervision.id}"
    audio, channel = _audio(recording, channels, origin, source, reading) if recording else (None, None)
    metadata = {"gender": supervision.gender, "language": supervision.language, **(supervision.custom or {})}
    if not all(isinstance(time, int | float) for time in (supervision.start, supervision.duration)):
        raise InputError(f"{origin}: `start` and `duration` must be numbers.")
    return Entry(
        id=str(supervision.id),
        origin=origin,
        text=str(supervision.text or ""),
        audio=audio,
        speaker="" if supervision.speaker is None else str(supervision.speaker),
        recording=str(supervision.recording_id),
        start=supervision.start,
        end=supervision.start + supervision.duration,
        channel=channel,
        metadata={key: str(value) for key, value in metadata.items() if isinstance(value, str | int | float)},
        left_out="no transcript" if supervision.text is None else "",
    )


def _audio(
    recording: Any, channels: list[int], origin: str, source: Path, reading: Reading
) -> tuple[AudioSource | None, int | None]:
    """The source of `channels` and, if there is one channel, its place in that source."""
    transforms = [t["name"] if isinstance(t, dict) else type(t).__name__ for t in recording.transforms or ()]
    if changes := set(transforms) - {"Resample"}:
        raise InputError(f"{origin}: its audio is changed on loading ({min(changes)}). Save it to files.")
    parts = [part for part in recording.sources if set(part.channels) & set(channels)]
    places = tuple(
        (_source(part, origin, source, reading), place)
        for part in parts
        for place, channel in enumerate(part.channels)
        if channel in channels
    )
    if len(places) < 2:
        return places[0] if places else (None, None)
    is_whole_file = len(parts) == 1 and len(places) == len(parts[0].channels)
    return places[0][0] if is_whole_file else SeparateChannels(places), None


def _source(part: Any, origin: str, manifest: Path, reading: Reading) -> Path | Command:
    if part.type == "command":
        return Command(part.source, reading.settings.audio or manifest.parent)
    if part.type != "file":
        raise InputError(f"{origin}: audio of type `{part.type}` is not read. Save it to files.")
    path = reading.audio_at(part.source, manifest.parent)
    return path.resolve() if reading.settings.recipe else path


def _run_recipe(name: str, corpus: Path, reading: Reading) -> Path:
    """Run a recipe on a tree of links to the corpus, as some write into the folder that they are given."""
    import lhotse.recipes

    names = [key.removeprefix("prepare_") for key in dir(lhotse.recipes) if key.startswith("prepare_")]
    if name not in names:
        nearest = ", ".join(get_close_matches(name, names, cutoff=0.3))
        raise InputError(f"`recipe`: Lhotse has none called {name}. The nearest are: {nearest}.")
    assert reading.output is not None
    top = reading.output / "recipe"
    links = top / "corpus" / corpus.name
    manifests = top / "manifests"
    shutil.rmtree(top, ignore_errors=True)  # Recipes take manifests that they find as finished.
    manifests.mkdir(parents=True)
    for path in reading.files(corpus):
        reading.exists(path)
        link = links / path.relative_to(corpus)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    arguments = {
        k: list(v) if isinstance(v, tuple) else v for k, v in reading.settings.recipe_options.items()
    }
    try:
        getattr(lhotse.recipes, f"prepare_{name}")(links, output_dir=manifests, **arguments)
    except Exception as error:
        raise InputError(f"Lhotse's recipe {name} failed on {corpus}: {error!r}") from None
    return manifests
