import html
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.api import Span, Transcript, for_review
from hubbub.corpus.eaf import read_eaf
from hubbub.corpus.formats.elan import likely_tiers
from hubbub.formats.eaf import EafSource, as_eaf
from hubbub.formats.srt import as_srt
from hubbub.formats.vtt import as_vtt
from hubbub.transcript import LONGEST, PAUSE

QUICK = settings(derandomize=True, max_examples=40, deadline=None)
LABELS = st.sampled_from(["a", "žluť", "<b>", "r&d", "-->", '"', "]]>", "{x}"])

USERS_FILE = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="Zoë" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">
<LICENSE LICENSE_URL="cc">mine</LICENSE><!-- a note -->
<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/talk.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="2000"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/film.mp4" RELATIVE_MEDIA_URL="./film.mp4" MIME_TYPE="video/mp4"/>
</HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="ts2"/>
<TIME_SLOT TIME_SLOT_ID="ts3" TIME_VALUE="3000"/></TIME_ORDER>
<TIER TIER_ID="ref" LINGUISTIC_TYPE_REF="words" PARTICIPANT="Ann"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a7" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts3">
<ANNOTATION_VALUE>story.001</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="tx" LINGUISTIC_TYPE_REF="text" PARENT_REF="ref" LANG_REF="qu"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="a8" ANNOTATION_REF="a7">
<ANNOTATION_VALUE> One,  two! </ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="words" TIME_ALIGNABLE="true"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="text" TIME_ALIGNABLE="false" CONSTRAINTS="Symbolic_Association"/>
<LANGUAGE LANG_ID="qu"/><CONSTRAINT DESCRIPTION="" STEREOTYPE="Symbolic_Association"/>
<EXTERNAL_REF EXT_REF_ID="e" TYPE="resource_url" VALUE="v"/>
</ANNOTATION_DOCUMENT>"""


@st.composite
def transcripts(draw):
    words, now = [], 0.0
    steps = st.tuples(LABELS, st.sampled_from([0, 0, 0, 0.1, 0.4, 2]), st.integers(3, 300), st.integers(1, 9))
    for label, gap, frames, voice in draw(st.lists(steps, max_size=30)):
        start, now = round(now + gap, 3), round(now + gap + frames / 100, 3)
        words.append(Span(label, start, now, voice / 10, f"speaker{1 + (voice == 9)}"))
    return Transcript(path=Path("a talk.wav"), duration=now, end=now, words=tuple(words), recognised=True)


@QUICK
@given(transcripts())
def test_utterances_hold_all_words_with_one_speaker_and_no_long_pause(transcript):
    utterances = transcript.utterances
    assert tuple(word for each in utterances for word in each.words) == transcript.words
    assert all(before.end <= after.start for before, after in pairwise(utterances))
    for each in utterances:
        assert {word.speaker for word in each.words} == {each.speaker}
        assert 0 <= each.start <= each.words[0].start and each.words[-1].end <= each.end <= transcript.end
        assert each.words[-1].end - each.words[0].start <= LONGEST
        assert all(after.start - before.end < PAUSE for before, after in pairwise(each.words))


@QUICK
@given(transcripts())
def test_an_eaf_reads_back_with_its_utterances_as_the_speech(tmp_path_factory, transcript):
    path = tmp_path_factory.getbasetemp() / "round trip.eaf"
    path.write_text(as_eaf([transcript], path.parent, "a talk"), encoding="utf-8")
    document = read_eaf(path)
    speakers = list(dict.fromkeys(word.speaker for word in transcript.words))
    assert likely_tiers(document) == speakers
    for speaker in speakers:
        said = [each for each in transcript.utterances if each.speaker == speaker]
        tier, words = document.tiers[speaker], document.tiers[f"{speaker} - words"]
        assert tier.intervals == [(each.start, each.end, each.text) for each in said]
        assert words.intervals == [(w.start, w.end, w.label) for each in said for w in each.words]
        assert (tier.participant, words.parent) == (f"a talk {speaker}", speaker)
        confidences = [float(label) for *_, label in document.tiers[f"{speaker} - confidence"].intervals]
        assert confidences == pytest.approx([each.confidence for each in said], abs=0.006)


@QUICK
@given(transcripts())
def test_a_cue_has_one_voice_and_its_words_stay_text(transcript):
    header, *cues = as_vtt([transcript]).split("\n\n")[:-1]
    several = len({word.speaker for word in transcript.words}) > 1
    found = []
    for cue in cues:
        voice, text = re.fullmatch(r"[\d:.]{12} --> [\d:.]{12}\n(?:<v (\w+)>)?([^<>]+)", cue).groups()
        found += [(voice, word) for word in html.unescape(text).split()]
    assert header == "WEBVTT"
    assert found == [(word.speaker if several else None, word.label) for word in transcript.words]


def test_srt_names_the_speaker_where_a_turn_starts():
    words = [("a", 0, "Ann"), ("b", 2, "Ann"), ("c", 3, "Bob")]
    spans = tuple(Span(label, start, start + 1, speaker=speaker) for label, start, speaker in words)
    assert as_srt([Transcript(path=Path(), words=spans)]).splitlines()[2::4] == ["Ann: a", "b", "Bob: c"]


def test_a_copy_keeps_all_of_a_users_file_and_its_links_still_hold(tmp_path):
    (source := tmp_path / "talk.eaf").write_text(USERS_FILE, encoding="utf-8")
    words = (Span("one", 3.2, 4), Span("two\x01", 4, 5.004))
    aligned = Transcript(path=tmp_path / "talk.wav", utterance="u", start=3, end=5, words=words, phones=words)
    text = as_eaf([aligned], tmp_path / "out", "talk", EafSource(source, {"u": "tx"}))
    (copy := tmp_path / "copy.eaf").write_text(text, encoding="utf-8")

    def elements(root):
        kept = (each for each in root.iter() if each.tag != "MEDIA_DESCRIPTOR")
        return [(each.tag, each.attrib, each.text if len(each) == 0 else "") for each in kept]

    root = ElementTree.fromstring(text)
    remaining = iter(elements(root))
    assert (
        all(each in remaining for each in elements(ElementTree.fromstring(USERS_FILE))) and "a note" in text
    )
    assert [child.tag for child in root][-4:] == ["LANGUAGE", "CONSTRAINT", "CONSTRAINT", "EXTERNAL_REF"]
    ids = re.findall(r'(?:ANNOTATION|TIME_SLOT|LINGUISTIC_TYPE)_ID="(.*?)"', text)
    assert len(ids) == len(set(ids))
    document = read_eaf(copy)
    added = document.tiers["tx - words"]
    assert (
        added.intervals == document.tiers["tx - phones"].intervals == [(1.2, 2, "one"), (2, 3, "two\ufffd")]
    )
    assert (added.parent, added.participant, added.kind) == ("ref", "Ann", "words 2")
    assert [(link.relative_url, link.offset) for link in document.media] == [
        ("../talk.wav", 2),
        ("../film.mp4", 0),
    ]


def test_the_list_for_review_starts_where_most_errors_are_and_leaves_out_the_sure():
    scores = [[0.99] * 5, [0.5], [0.6] * 8, [0.85] * 8]
    words = [
        Span("w", 9 * n + m / 4, 9 * n + (m + 1) / 4, s)
        for n, row in enumerate(scores)
        for m, s in enumerate(row)
    ]
    transcript = Transcript(path=Path(), end=40, words=tuple(words), recognised=True)
    assert [item.confidence for item in for_review([transcript])] == [0.6, 0.85, 0.5]
    assert for_review([replace(transcript, recognised=False)]) == []
