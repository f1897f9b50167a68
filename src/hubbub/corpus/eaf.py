"""ELAN's files, as tiers of timed text and links to media."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from hubbub.corpus.metadata import tidy_name
from hubbub.corpus.praat import Intervals
from hubbub.errors import InputError


@dataclass(frozen=True)
class MediaLink:
    url: str
    relative_url: str
    offset: float
    """The media's time at the annotations' time 0, in seconds."""


@dataclass(frozen=True)
class EafTier:
    kind: str
    """The name of its linguistic type."""
    parent: str
    participant: str
    intervals: Intervals
    """Those that have a label. Annotations that share their times with others are joined to them."""
    untimed: int
    """The words in annotations that have no times."""


@dataclass(frozen=True)
class EafFile:
    media: list[MediaLink]
    """Sound files come before videos."""
    tiers: Mapping[str, EafTier]


def read_eaf(path: Path) -> EafFile:
    """pympi parses with Expat, which opens no external entity and stops at entities that swell a file."""
    from pympi import Eaf

    try:
        document = Eaf(str(path.absolute()), suppress_version_warning=True)
        if (units := document.header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
            raise ValueError(f"its times are in {units}")
        descriptors = sorted(document.media_descriptors, key=lambda d: "audio" not in d.get("MIME_TYPE", ""))
        media = [
            MediaLink(
                d.get("MEDIA_URL", ""), d.get("RELATIVE_MEDIA_URL", ""), int(d.get("TIME_ORIGIN", 0)) / 1000
            )
            for d in descriptors
        ]
        return EafFile(media, {tidy_name(name): _tier(document, name) for name in document.tiers})
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except Exception as error:  # pympi reports bad input by any type, the bare one included.
        if isinstance(fault := error.__context__, ParseError):
            line, _ = fault.position
            raise InputError(
                f"{path}:{line}: not readable XML: {fault.msg.rpartition(': line')[0]}."
            ) from None
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path}: not a readable ELAN file: {cause}. Open it in ELAN, and save it again."
        ) from None


def _tier(document: Any, name: str) -> EafTier:
    attributes = document.get_parameters_for_tier(name)
    timed, labels = _labels(document, name)
    intervals = list(_intervals(timed, labels, document.timeslots))
    words = sum(len(label.split()) for label in labels.values())
    return EafTier(
        kind=attributes.get("LINGUISTIC_TYPE_REF", ""),
        parent=tidy_name(attributes.get("PARENT_REF", "")),
        participant=tidy_name(attributes.get("PARTICIPANT", "")),
        intervals=sorted(intervals),
        untimed=words - sum(len(label.split()) for _, _, label in intervals),
    )


def _labels(document: Any, name: str) -> tuple[Mapping[str, tuple[str, ...]], dict[str, str]]:
    """The annotations of the nearest tier with times of its own, and this tier's text below each."""
    chain: list[Any] = []
    while not (timed := document.tiers[name][0]) and (parent := document.tiers[name][2].get("PARENT_REF")):
        if len(chain) > len(document.tiers):
            raise ValueError(f"the tier {name} depends on itself")
        chain.append(document.tiers[name][1])
        name = parent
    below = {key: [(key, annotation[2])] for key, annotation in timed.items()}
    for references in reversed(chain):
        children = _children(references)
        below = {
            key: [child for parent, _ in parts for child in children[parent]] for key, parts in below.items()
        }
    return timed, {key: " ".join(label for _, label in parts) for key, parts in below.items()}


def _children(references: Mapping[str, tuple[str, ...]]) -> dict[str, list[tuple[str, str]]]:
    """For each parent annotation, the ids and labels of its children. Each child names the one before it."""
    following = {previous: key for key, (_, _, previous, _) in references.items() if previous}
    children = defaultdict(list)
    for first, (parent, _, previous, _) in references.items():
        key = None if previous in references else first
        while key:
            children[parent].append((key, references[key][1]))
            key = following.pop(key, None)
    return children


def _intervals(
    timed: Mapping[str, tuple[str, ...]], labels: Mapping[str, str], times: Mapping[str, int | None]
) -> Iterator[tuple[float, float, str]]:
    """A subdivision whose inner boundaries were never set is one interval."""
    after = {start: key for key, (start, *_) in timed.items() if times[start] is None}
    for key, (start, end, *_) in timed.items():
        if (first := times[start]) is None:
            continue
        parts = [labels[key]]
        while following := after.pop(end, None):
            parts.append(labels[following])
            end = timed[following][1]
        if (last := times[end]) is not None and (label := " ".join(parts).strip()):
            yield first / 1000, last / 1000, label
