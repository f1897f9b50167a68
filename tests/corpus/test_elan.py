from itertools import count
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.corpus.eaf import read_eaf
from hubbub.corpus.recognise import recognise
from hubbub.corpus.settings import CorpusSettings, Tier
from hubbub.corpus.sidecars import find_transcribed
from hubbub.errors import InputError

ROOT = (
    '<ANNOTATION_DOCUMENT VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    'xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">'
)


class Eaf:
    """Writes ELAN's XML without the library that reads it."""

    def __init__(self, *media):
        self.media, self.slots, self.tiers, self.numbers = media, [], [], count(1)

    def slot(self, seconds):
        time = "" if seconds is None else f'TIME_VALUE="{round(1000 * seconds)}"'
        self.slots.append(f'<TIME_SLOT TIME_SLOT_ID="ts{len(self.slots) + 1}" {time}/>')
        return f"ts{len(self.slots)}"

    def timed(self, name, annotations, attributes=""):
        """A time may be a slot that exists already."""
        rows = []
        for *times, text in annotations:
            start, end = (time if isinstance(time, str) else self.slot(time) for time in times)
            rows.append((f"a{next(self.numbers)}", f'TIME_SLOT_REF1="{start}" TIME_SLOT_REF2="{end}"', text))
        return self._tier(name, "ALIGNABLE", rows, attributes)

    def dependent(self, name, parent, children):
        """`children` has the labels below each parent annotation. They are written in reverse."""
        rows = []
        for above, labels in children.items():
            for n, label in enumerate(labels):
                previous = f'PREVIOUS_ANNOTATION="{rows[-1][0]}"' if n else ""
                rows.append((f"a{next(self.numbers)}", f'ANNOTATION_REF="{above}" {previous}', label))
        return self._tier(name, "REF", rows[::-1], f'PARENT_REF="{parent}"')[::-1]

    def _tier(self, name, kind, rows, attributes):
        body = "\n".join(
            f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="{key}" {links}>'
            f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>"
            for key, links, text in rows
        )
        self.tiers.append(f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="lt" {attributes}>{body}</TIER>')
        return [key for key, _, _ in rows]

    def __str__(self):
        media = "".join(f"<MEDIA_DESCRIPTOR {attributes}/>" for attributes in self.media)
        parts = [ROOT, f"<HEADER>{media}</HEADER>", "<TIME_ORDER>", *self.slots, "</TIME_ORDER>", *self.tiers]
        return "\n".join([*parts, "</ANNOTATION_DOCUMENT>"])


def clip(text, *media):
    eaf = Eaf(*media)
    eaf.timed("default", [(0, 1, text)])
    return str(eaf)


def said(bench, **keys):
    utterances = bench.utterances("elan", **keys).values()
    return sorted((u.start, u.duration, u.speaker, " ".join(u.words)) for u in utterances)


@pytest.fixture
def interview(bench):
    """Ana's words hang below reference numbers, as Toolbox has them. Ben's translation is independent."""
    bench.audio("talk.wav", 9)
    eaf = Eaf('MEDIA_URL="file:///C:/Users/x/talk.wav" MIME_TYPE="audio/x-wav"')
    first, second = eaf.timed("ref@A", [(0, 1, "talk.001"), (4, 5, "talk.002")], 'PARTICIPANT="Ana"')
    eaf.dependent("ft@A", "ref@A", {first: ["Good day."], second: ["Yes."]})
    texts = eaf.dependent("tx@A", "ref@A", {first: ["Alli puncha."], second: ["Ari."]})
    words = eaf.dependent("wd@A", "tx@A", {texts[0]: ["alli", "puncha"], texts[1]: ["ari"]})
    eaf.dependent("mb@A", "wd@A", {words[0]: ["al", "li"], words[1]: ["pun", "cha"]})
    eaf.timed("English", [(2, 3, "No."), (6, 7, "Thanks.")])
    eaf.timed("Ben", [(2, 3, "Mana."), (6, 7, "Pay & pay."), (8, 9, " ")])
    eaf.timed("notes", [(0, 9, "rain")])
    return bench.text("talk.eaf", str(eaf))


def test_speech_tiers_are_found_among_references_translations_and_glosses(bench, interview):
    assert recognise(bench.root) == {"format": "elan", "path": bench.root, "tiers": ["Ben", "tx@A"]}
    expected = [
        (0, 1, "Ana", "alli puncha"),
        (2, 1, "Ben", "mana"),
        (4, 1, "Ana", "ari"),
        (6, 1, "Ben", "pay & pay"),
    ]
    assert said(bench) == expected
    assert "Tiers taken for speech: Ben, tx@A. Passed over: English, ft@A, " in bench.prepared.notes[0]
    assert said(bench, tiers=("tx@*", "Ben")) == expected


def test_a_subdivision_is_joined_in_order_below_its_timed_ancestor(bench, interview):
    tiers = {"mb@A": Tier(speaker="{file}-a"), "Ben": Tier()}
    assert said(bench, tiers=tiers)[0] == (0, 1, "talk-a", "al li pun cha")
    with pytest.raises(InputError, match=r"talk\.eaf: list under `tiers` .* tx@A"):
        bench.prepare("elan", tiers=("text",))


def test_words_without_times_of_their_own_are_joined_or_counted(bench):
    bench.audio("talk.wav", 9)
    eaf = Eaf()
    inner = eaf.slot(None)
    eaf.timed("words", [(inner, 2, "b"), (0, inner, "a"), (2, 3, "c"), (3, 4, "d"), (None, None, "e f")])
    bench.text("talk.eaf", str(eaf))
    assert [(start, words) for start, *_, words in said(bench)] == [(0, "a b"), (2, "c"), (3, "d")]
    assert "2 words are left out, as they have no times" in bench.prepared.notes[0]


def test_media_is_found_through_stale_links_and_read_from_its_offset(bench):
    links = {
        "a": 'MEDIA_URL="file:///gone/x.wav" RELATIVE_MEDIA_URL="../sound/day%201.wav" TIME_ORIGIN="1500"',
        "b": 'MEDIA_URL="file:///D:/field/2019/take.WAV"',
        "c": 'MEDIA_URL="https://archive.example/session.mpg"',
    }
    for name, link in links.items():
        bench.text(f"eaf/{name}.eaf", clip(name, link))
    for name in ("sound/day 1.wav", "sound/2018/take.wav", "sound/2019/take.wav", "eaf/session.flac"):
        bench.audio(name, 3)
    found = {u.words[0]: (u.audio.path, u.start) for u in bench.utterances("elan").values()}
    assert found == {
        "a": (bench.root / "sound/day 1.wav", 1.5),
        "b": (bench.root / "sound/2019/take.wav", 0),
        "c": (bench.root / "eaf/session.flac", 0),
    }


def test_a_corpus_of_clips_passes_over_its_masters_and_lends_no_clip_to_another(bench):
    master = Eaf('MEDIA_URL="file:///gone/whole.wav"')
    master.timed("default", [(n, n + 1, f"line {n}") for n in range(12)])
    master.timed("Spanish", [(n, n + 1, "sí") for n in range(12)])
    bench.text("data/one/whole.eaf", str(master))
    for chapter in ("one", "two"):
        for n in range(12):
            bench.text(f"data/{chapter}/{n}/{n}.eaf", clip(f"line {n}", f'MEDIA_URL="file:///x/{n}/{n}.wav"'))
            bench.audio(f"data/{chapter}/{n}/{n}.wav")
    (bench.root / "data/two/7/7.wav").unlink()
    keys = recognise(bench.root)
    assert keys == {"format": "elan", "path": bench.root / "data", "tiers": ["default"]}
    assert {u.speaker for u in bench.utterances(**keys).values()} == {"one", "two"}
    assert bench.causes() == {"two/7/7": "missing audio"}
    assert "Not read: 1 ELAN files without media" in bench.prepared.notes[0]


def entities(*definitions):
    return f"<!DOCTYPE x [{''.join(definitions)}]>\n" + clip("TEXT").replace("TEXT", "&e9;")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (clip("a")[:-30], r"x\.eaf:\d: not readable XML"),
        ("", r"x\.eaf:1: not readable XML"),
        ("<html/>", "not a readable ELAN file"),
        (clip("a").replace('REF2="ts2"', 'REF2="ts9"'), "it lacks 'ts9'"),
        (clip("a").replace("<HEADER>", '<HEADER TIME_UNITS="PAL-frames">'), "times are in PAL-frames"),
        (entities('<!ENTITY e9 SYSTEM "other.txt">'), "undefined entity"),
        (
            entities('<!ENTITY e0 "ha">', *(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))),
            "amplification",
        ),
    ],
    ids=["cut", "empty", "other XML", "lost time", "frames", "external entity", "swelling entities"],
)
def test_a_faulty_file_is_refused_with_its_cause(bench, content, message):
    bench.text("other.txt", "private")
    with pytest.raises(InputError, match=message):
        read_eaf(bench.text("x.eaf", content))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.text("añ<&'1", min_size=1, max_size=3), max_size=3), max_size=3))
def test_any_subdivision_is_read_back(tmp_path_factory, sentences):
    eaf = Eaf()
    parents = eaf.timed("ref", [(n, n + 0.5, "") for n in range(len(sentences))])
    eaf.dependent("words", "ref", dict(zip(parents, sentences, strict=True)))
    (path := tmp_path_factory.getbasetemp() / "any.eaf").write_text(str(eaf), encoding="utf-16")
    expected = [(n, n + 0.5, " ".join(words)) for n, words in enumerate(sentences) if words]
    assert read_eaf(path).tiers["words"].intervals == expected


@pytest.mark.parametrize("name", ["talk.eaf", "talk.wav", "."])
def test_the_commands_take_an_elan_file_its_audio_or_its_folder(bench, interview, name):
    entries, _ = find_transcribed(
        [bench.root / name], CorpusSettings(format="textgrid", path=bench.root), None
    )
    assert [(entry.speaker, entry.start) for entry in entries] == [
        ("Ana", 0),
        ("Ben", 2),
        ("Ana", 4),
        ("Ben", 6),
    ]
    assert {entry.audio for entry in entries} == {bench.root / "talk.wav"}
