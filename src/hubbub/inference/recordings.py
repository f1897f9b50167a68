"""The audio to work on, and any transcripts of it."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from hubbub.corpus import sidecars
from hubbub.corpus.entry import Entry
from hubbub.corpus.formats import elan
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading
from hubbub.corpus.settings import CorpusSettings, RawAudio
from hubbub.errors import InputError
from hubbub.formats.recording import file_name
from hubbub.lang.settings import LexiconSettings

type Location = str | os.PathLike[str]
type Speakers = Literal["file", "folder", "one"]
"""Who speaks: someone else in each file, someone else in each folder, or one person throughout."""
type SpeakerCount = int | Literal["auto"]
"""How many speak in each file, to be told apart by their voices."""
MOST_SPEAKERS = 12


@dataclass(frozen=True)
class Recordings:
    """Make one with `find`, `with_transcripts` or `of_config`. No audio is opened yet."""

    entries: Sequence[Entry]
    settings: CorpusSettings
    folders: Sequence[Path] = ()
    """Those that the user named."""
    grids: Mapping[Path, Path] = field(default_factory=dict)
    """The user's TextGrid of each audio file that has one."""
    transcribed: bool = False
    lexicon: LexiconSettings | None = None
    """That of their config."""
    conversions: Path | None = None
    """A folder that already holds their converted audio."""
    speaker_count: SpeakerCount | None = None

    @classmethod
    def find(
        cls,
        *paths: Location,
        text: str | None = None,
        speakers: Speakers | SpeakerCount = "file",
        channel: int | None = None,
        raw: RawAudio | None = None,
    ) -> "Recordings":
        """Files, and the audio files at any depth in folders. If all say the same, that is their `text`."""
        settings = CorpusSettings(path=Path(), channel=channel, raw=raw)
        files = []
        for path in map(Path, paths):
            reading = Reading(settings)
            below = reading.files(path, *AUDIO_SUFFIXES) if path.is_dir() else [path]
            if reading.problems or not below:
                raise InputError("\n".join(reading.problems) or f"{path} holds no audio files.")
            files += below
        entries = [Entry(id=f.stem, origin=str(f), audio=f, text=text or "") for f in dict.fromkeys(files)]
        found = cls(entries, settings, _folders(paths), transcribed=text is not None)
        if isinstance(speakers, str) and speakers != "auto":
            return replace(found, entries=_spoken_by(entries, speakers))
        if speakers != "auto" and speakers not in range(1, MOST_SPEAKERS + 1):
            raise InputError(f"The number of speakers must be 1 to {MOST_SPEAKERS}, and is {speakers}.")
        return replace(found, entries=_spoken_by(entries, "file"), speaker_count=speakers)

    @classmethod
    def with_transcripts(
        cls,
        *paths: Location,
        tiers: Sequence[str] = (),
        speakers: Speakers | None = None,
        channel: int | None = None,
        raw: RawAudio | None = None,
        encoding: str = "utf-8",
        ignoring: Path | None = None,
    ) -> "Recordings":
        """Audio with a .txt, .lab or TextGrid beside it, or folders in any layout that a config may name."""
        settings = CorpusSettings(
            format="textgrid", path=Path(), tiers=tuple(tiers), channel=channel, raw=raw, encoding=encoding
        )
        entries, grids = sidecars.find_transcribed(list(map(Path, paths)), settings, ignoring)
        grids |= _sources(entries, sidecars.GRID)
        return cls(_spoken_by(entries, speakers), settings, _folders(paths), grids, True)

    @classmethod
    def of_config(
        cls, config: Location, corpus: str | None = None, speakers: Speakers | None = None
    ) -> "Recordings":
        """All splits of one corpus, which needs its name only if there are several."""
        from hubbub.config.load import load

        corpora = load(Path(config)).corpora
        if corpus not in corpora and (corpus or len(corpora) > 1):
            raise InputError(f"{config}: name one of its corpora: {', '.join(corpora)}.")
        chosen = corpora[corpus or next(iter(corpora))]
        settings = chosen.reading
        entries = sidecars.read_corpus(settings)
        grids = _sources(entries, sidecars.GRID)
        return cls(_spoken_by(entries, speakers), settings, (), grids, True, chosen.pronouncing)

    @cached_property
    def eafs(self) -> dict[Path, Path]:
        """The user's ELAN file of each audio file whose transcripts come from one."""
        return _sources(self.entries, elan.SUFFIX)

    @cached_property
    def names(self) -> dict[Path, Path]:
        """For each file, its path below the folder that holds them all, less its suffix if that will do.

        An ELAN file stands for its media, which may lie anywhere.
        """
        paths = {path: _whole(self.eafs.get(path, path)) for path in map(path_of, self.entries)}
        tops = [*map(_whole, self.folders), *(whole.parent for whole in paths.values())]
        root = os.path.commonpath(tops)
        stems = defaultdict(list)
        for path, whole in paths.items():
            stems[str(whole.with_suffix("")).casefold()].append(path)
        return {
            path: (paths[path] if len(alike) > 1 else paths[path].with_suffix("")).relative_to(root)
            for alike in stems.values()
            for path in alike
        }


def path_of(entry: Entry) -> Path:
    """Its audio file or, if it has none, a name for one."""
    if isinstance(entry.audio, Path):
        return entry.audio
    return Path(entry.origin).parent / f"{file_name(entry.recording or entry.id)}.wav"


def file_and_tier(entry: Entry) -> tuple[Path, str]:
    """Those that it was read from, if it has a tier."""
    file, _, tier = entry.origin.rpartition(", tier ")
    return Path(file), tier


def _spoken_by(entries: Sequence[Entry], speakers: Speakers | None) -> list[Entry]:
    """Each once, with those of one file together and in order of time."""
    if speakers not in (None, *get_args(Speakers.__value__)):
        raise InputError(f"`speakers` cannot be {speakers!r} here. Give file, folder or one.")
    files = defaultdict(list)
    for entry in {(path_of(e), e.start, e.end, e.channel, e.speaker, e.text): e for e in entries}.values():
        path = path_of(entry)
        names = {None: entry.speaker, "file": "", "folder": str(path.parent), "one": "speaker"}
        files[path].append(replace(entry, speaker=names[speakers]))
    if not files:
        raise InputError("There is no audio to work on.")
    return [entry for listed in files.values() for entry in sorted(listed, key=lambda entry: entry.start)]


def _sources(entries: Sequence[Entry], suffix: str) -> dict[Path, Path]:
    """By audio file, the annotation files of one kind that the entries were read from."""
    origins = {path_of(entry): file_and_tier(entry)[0] for entry in entries}
    return {audio: origin for audio, origin in origins.items() if origin.suffix.lower() == suffix}


def _folders(paths: Sequence[Location]) -> list[Path]:
    return [path for path in map(Path, paths) if path.is_dir()]


def _whole(path: Path) -> Path:
    """Without `..`, and with links left as they are."""
    return Path(os.path.normpath(path.absolute()))
