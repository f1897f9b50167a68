"""ELAN's EAF: a tier of utterances for each speaker, with the words on a tier that depends on it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from hubbub.corpus.eaf import read_eaf
from hubbub.corpus.formats.elan import is_link_to, link_to
from hubbub.formats.eaf_document import EafDocument, Interval
from hubbub.transcript import Span, TranscribedUtterance, Transcript, utterances_of


class EafSource(NamedTuple):
    """The user's file that some transcripts came from."""

    path: Path
    tiers: Mapping[str, str]
    """By utterance id."""


def as_eaf(
    transcripts: Sequence[Transcript], folder: Path, recording: str, source: EafSource | None = None
) -> str:
    """For a file in `folder`. With a `source`, it is a copy of that, with tiers added."""
    media = transcripts[0].path
    offset = 0.0
    if source:
        document = EafDocument.copy_of(source.path, folder)
        link = link_to(read_eaf(source.path), media)
        offset = link.offset if link else 0.0
        document.link(media, folder, offset, link.url if link and is_link_to(link, media) else None)
    else:
        document = EafDocument.new()
        document.link(media, folder)
    writer = _Writer(document, offset)
    by_tier = defaultdict(list)
    for transcript in transcripts:
        by_tier[source.tiers.get(transcript.utterance) if source else None].append(transcript)
    for name, of_tier in by_tier.items():
        if name is None:
            writer.add_speakers(of_tier, recording)
        else:
            parents = writer.intervals(Span("", each.start, each.end) for each in of_tier)
            writer.add_words(name, document.top_of(document.tier(name)), parents, of_tier)
    for name in ("events", "background"):
        if spans := [span for transcript in transcripts for span in transcript.tiers[name]]:
            document.add_tier(name, name, writer.intervals(spans))
    return document.finished()


class _Writer:
    def __init__(self, document: EafDocument, offset: float) -> None:
        self._document = document
        self._offset = offset

    def add_speakers(self, transcripts: Sequence[Transcript], recording: str) -> None:
        """`speaker1` is someone else in each recording, so that participant is named after the recording."""
        named = {transcript.speaker for transcript in transcripts}
        speakers: dict[str, list[TranscribedUtterance]] = defaultdict(list)
        for utterance in utterances_of(transcripts):
            speakers[utterance.speaker].append(utterance)
        for speaker, utterances in (speakers or {"": []}).items():
            name = speaker or "utterances"
            participant = speaker if speaker in named or not speaker else f"{recording} {speaker}"
            kept = dict(self._disjoint([Span(each.text, each.start, each.end) for each in utterances]))
            parents = list(kept.values())
            tier = self._document.add_tier(name, "utterances", parents, participant=participant)
            self.add_words(speaker, tier, parents, transcripts, speaker)
            if any(transcript.recognised for transcript in transcripts):
                confidences = (f"{utterances[n].confidence:.2f}" for n in kept)
                self._document.add_associations(_name(speaker, "confidence"), "confidence", confidences, tier)

    def add_words(
        self,
        name: str,
        tier: Element,
        parents: Sequence[Interval],
        transcripts: Sequence[Transcript],
        speaker: str | None = None,
    ) -> None:
        """Of one `speaker`, or all. Phones get a tier too, unless the words are yet to be corrected."""
        words = [
            word
            for each in transcripts
            for word in each.words
            if speaker in (None, word.speaker or each.speaker)
        ]
        inside = list(_within(self.intervals(words), parents))
        tier = self._document.add_tier(_name(name, "words"), "words", inside, tier)
        aligned = (each for each in transcripts if not each.recognised and speaker in (None, each.speaker))
        if phones := self.intervals(phone for each in aligned for phone in each.phones):
            self._document.add_tier(_name(name, "phones"), "phones", _within(phones, inside), tier)

    def intervals(self, spans: Iterable[Span]) -> list[Interval]:
        return [interval for _, interval in self._disjoint(sorted(spans, key=lambda span: span.start))]

    def _disjoint(self, spans: Sequence[Span]) -> Iterator[tuple[int, Interval]]:
        """ELAN allows no overlap within a tier. Each span that is left comes with its position."""
        reached = 0
        for n, span in enumerate(spans):
            start = max(round((span.start - self._offset) * 1000), reached)
            end = round((span.end - self._offset) * 1000)
            if end > start:
                yield n, Interval(start, end, span.label)
                reached = end


def _within(intervals: Iterable[Interval], parents: Sequence[Interval]) -> Iterator[Interval]:
    """Each cut down to the parent that holds its middle."""
    for start, end, label in intervals:
        n = bisect_right(parents, (start + end) / 2, key=lambda parent: parent.start) - 1
        if n >= 0 and start < parents[n].end:
            yield Interval(max(start, parents[n].start), min(end, parents[n].end), label)


def _name(owner: str, layer: str) -> str:
    return f"{owner} - {layer}" if owner else layer
