"""ELAN files: each annotation of a speech tier is an utterance in the media that the file links to."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, takewhile
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import unquote

from hubbub.corpus.eaf import EafFile, EafTier, MediaLink, read_eaf
from hubbub.corpus.entry import Entry
from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.reading import AUDIO_SUFFIXES, Reading, best_coding
from hubbub.corpus.sources import split_folders
from hubbub.corpus.tiers import OTHER_LAYER, AnnotatedRecording, SpeechTier, listed_tiers, tier_entries
from hubbub.errors import InputError

SUFFIX = ".eaf"
# The names and codes that ELAN's templates, Toolbox, FLEx and SayMore use.
_NOT_SPEECH = re.compile(
    r"(?<![a-z])(ft|fte|ftn|gls|ge|gn|mb|ps|pos|nt|lit|ref|id|segnum)(?![a-z])"
    r"|morph|lemma|title|paragraph|gestur|gaze|free|tradu|übersetz|перевод|terjemah",
    re.IGNORECASE,
)
_TRANSCRIPTION = re.compile(
    r"(?<![a-z])(te?xt?|trs|default)(?![a-z])|transcri|orth|utter|speech|sentence", re.I
)
_CONTACT_LANGUAGE = re.compile(
    r"(?<![a-z])(en|eng|es|spa|fr|de|pt|ru)(?![a-z])|english|spanish|español|french|français|german|portug|russian"
    r"|indonesia|chinese",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\S*\d\d\S*")  # such as `story.012`
_LEAST_SPLIT = 10  # annotations

type Media = tuple[Path, float]
"""A file, and its time at the annotations' time 0."""


def sources(folder: Path, reading: Reading) -> list[Path]:
    return [part for part in split_folders(folder, reading) if reading.files(part, SUFFIX)]


def read(source: Path, reading: Reading) -> Iterator[Entry]:
    return read_files(reading.files(source, SUFFIX), source if source.is_dir() else source.parent, reading)


def read_files(paths: Sequence[Path], root: Path, reading: Reading) -> Iterator[Entry]:
    """The utterances of some ELAN files below `root`."""
    documents = read_documents(paths, reading)
    media = _find_media(documents, root, reading)
    files = {}
    passed_over: set[str] = set()
    for path, document in documents.items():
        filled = [name for name, tier in document.tiers.items() if tier.intervals or tier.untimed]
        if reading.settings.tiers:
            names = listed_tiers(path, list(document.tiers) if filled else [], reading)
        else:
            names = likely_tiers(document) or listed_tiers(path, filled, reading)
        passed_over |= set(filled) - set(names)
        audio, offset = media.get(path, (None, 0.0))
        files[path] = AnnotatedRecording(audio, {name: _speech(document, name, offset) for name in names})
        if untimed := sum(document.tiers[name].untimed for name in names):
            reading.notes.append(f"Warning: {path}: {untimed:,} words are left out, as they have no times.")
    if passed_over and not reading.settings.tiers:
        chosen = sorted({name for file in files.values() for name in file.tiers})
        reading.notes.append(
            f"Tiers taken for speech: {', '.join(chosen[:20])}. "
            f"Passed over: {', '.join(sorted(passed_over)[:20])}. The `tiers` key chooses others."
        )
    return tier_entries(_without_masters(files, media, reading), root, reading)


def read_documents(paths: Sequence[Path], reading: Reading) -> dict[Path, EafFile]:
    documents = {}
    for path in paths:
        reading.exists(path)
        try:
            documents[path] = read_eaf(path)
        except InputError as error:
            reading.problems.append(str(error))
    return documents


def likely_tiers(document: EafFile) -> list[str]:
    """Of each family of tiers, the one that is likeliest to hold the words that were said."""

    def rank(name: str) -> tuple[bool, int, bool]:
        depth = len(_lineage(document, name))
        is_named = _TRANSCRIPTION.search(f"{name} {document.tiers[name].kind.removeprefix('default')}")
        return bool(_CONTACT_LANGUAGE.search(name)), depth, not is_named

    chosen: dict[str, str] = {}
    for name in sorted(
        (name for name, tier in document.tiers.items() if _may_be_speech(name, tier)), key=rank
    ):
        # A translation need not depend on its original, yet it has the same times.
        if not any(_coincide(document.tiers[name], document.tiers[other]) for other in chosen.values()):
            chosen.setdefault(_lineage(document, name)[-1], name)
    return [name for name in document.tiers if name in chosen.values()]


def _may_be_speech(name: str, tier: EafTier) -> bool:
    label = f"{name.partition('@')[0]} {tier.kind}"
    if tier.participant:  # A participant's name may look like a code.
        label = label.replace(tier.participant, "")
    is_layer = OTHER_LAYER.search(label) or _NOT_SPEECH.search(label)
    references = sum(_REFERENCE.fullmatch(text) is not None for _, _, text in tier.intervals)
    return not is_layer and references < len(tier.intervals)


def _coincide(tier: EafTier, other: EafTier) -> bool:
    times = {(start, end) for start, end, _ in other.intervals}
    return sum((start, end) in times for start, end, _ in tier.intervals) > len(tier.intervals) / 2


def _lineage(document: EafFile, name: str) -> list[str]:
    """A tier, its parent, and so on."""
    lineage = [name]
    while (parent := document.tiers[lineage[-1]].parent) in document.tiers and parent not in lineage:
        lineage.append(parent)
    return lineage


def _speech(document: EafFile, name: str, offset: float) -> SpeechTier:
    named = [*(document.tiers[tier].participant for tier in _lineage(document, name)), name.partition("@")[2]]
    participant = next((each for each in named if each.lower() not in ("", "unknown")), "")
    intervals = [(start + offset, end + offset, text) for start, end, text in document.tiers[name].intervals]
    return SpeechTier(intervals, participant)


def _without_masters(
    files: Mapping[Path, AnnotatedRecording], media: Mapping[Path, Media], reading: Reading
) -> dict[Path, AnnotatedRecording]:
    """A corpus that was cut into clips may keep the whole recordings' ELAN files, but not their media."""

    def texts(path: Path) -> list[str]:
        return [text for tier in files[path].tiers.values() for _, _, text in tier.intervals]

    in_clips = {text for path in media for text in texts(path)}
    masters = [
        path
        for path in files
        if path not in media
        and sum(text in in_clips for text in texts(path)) > max(len(texts(path)) / 2, _LEAST_SPLIT)
    ]
    if masters:
        reading.notes.append(
            f"Not read: {len(masters):,} ELAN files without media, such as {masters[0]}. "
            "Files with media repeat their annotations."
        )
    return {path: file for path, file in files.items() if path not in masters}


def _find_media(documents: Mapping[Path, EafFile], root: Path, reading: Reading) -> dict[Path, Media]:
    """Where a file's links lead or, if they are stale, a file of that name that no other ELAN file has."""
    by_folder = cache(lambda folder: _audio_by_name(reading.children(folder)))
    linked = ((path, _linked(path, document, by_folder, reading)) for path, document in documents.items())
    media = {path: found for path, found in linked if found}
    if len(media) == len(documents):
        return media
    taken = {os.path.normpath(file.with_suffix("")) for file, _ in media.values()}
    corpus = reading.settings.path
    top = reading.settings.audio or (corpus if corpus and corpus.name and corpus in root.parents else root)
    spare = _audio_by_name(
        file for file in reading.files(top) if os.path.normpath(file.with_suffix("")) not in taken
    )
    for path in documents.keys() - media.keys():
        for link, offset in [
            *((_path(link.url), link.offset) for link in documents[path].media),
            (path, 0.0),
        ]:
            if file := _closest(spare[_key(link.stem)], link):
                media[path] = file, offset
                break
    return media


def _linked(
    path: Path, document: EafFile, by_folder: Callable[[Path], Mapping[str, list[Path]]], reading: Reading
) -> Media | None:
    """The ELAN file's own folder comes before an absolute path, which may lead to an older copy."""
    for link in document.media:
        places = [
            path.parent / _path(link.relative_url),
            path.parent / _path(link.url).name,
            Path(_path(link.url)),
        ]
        for place in places:
            if place.suffix.lower() in AUDIO_SUFFIXES and reading.exists(place):
                return Path(os.path.normpath(place)), link.offset
    for stem, offset in [*((_path(link.url).stem, link.offset) for link in document.media), (path.stem, 0.0)]:
        if file := best_coding(by_folder(path.parent)[_key(stem)]):
            return file, offset
    return None


def link_to(document: EafFile, media: Path) -> MediaLink | None:
    """The link by which a file's `media` was found: one with its name or, failing that, with its stem."""
    named = (link for link in document.media if is_link_to(link, media))
    alike = (link for link in document.media if _key(_path(link.url).stem) == _key(media.stem))
    return next(chain(named, alike), None)


def is_link_to(link: MediaLink, media: Path) -> bool:
    return media.name in (_path(link.url).name, _path(link.relative_url).name)


def _closest(files: Sequence[Path], link: PurePath) -> Path | None:
    """The file whose folders end most like the link's, unless there are several."""

    def shared(file: Path) -> int:
        pairs = zip(reversed(file.parent.parts), reversed(link.parent.parts), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    most = max(map(shared, files), default=0)
    best = [file for file in files if shared(file) == most]
    return best_coding(best) if len({file.parent for file in best}) == 1 else None


def _path(url: str) -> PurePosixPath:
    """Another scheme than `file` is never fetched: it gives a relative path, of which the name may serve."""
    return PurePosixPath(re.sub(r"^file:/*(?=/)|^file:", "", unquote(url).replace("\\", "/")))


def _audio_by_name(files: Iterable[Path]) -> dict[str, list[Path]]:
    audio = defaultdict(list)
    for file in files:
        if file.suffix.lower() in AUDIO_SUFFIXES:
            audio[_key(file.stem)].append(file)
    return audio


def _key(stem: str) -> str:
    return tidy_name(stem).lower()
