import json
import shutil
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from hubbub.api import InputError, Model, Recordings, for_review, write_transcript
from hubbub.corpus.eaf import read_eaf
from hubbub.corpus.praat import read_grid
from hubbub.corpus.recognise import recognise
from hubbub.formats.tsv import read_tsv


@pytest.fixture(scope="module")
def dialogue(takes, tmp_path_factory):
    """Simulated: two voices in turn."""
    turns = [takes[n].samples for pair in zip(range(4), range(7, 11), strict=True) for n in pair]
    path = tmp_path_factory.mktemp("dialogue") / "a talk #1.wav"
    soundfile.write(path, np.concatenate(turns), 16000)
    return SimpleNamespace(path=path, ends=np.cumsum(list(map(len, turns))) / 16000)


@pytest.fixture(scope="module")
def told_apart(model, dialogue):
    return model.transcribe(dialogue.path, speakers="auto")


def test_each_word_gets_the_speaker_of_its_turn(told_apart, dialogue):
    turns = np.searchsorted(dialogue.ends, [word.start for word in told_apart.words])
    right = [
        word.speaker == f"speaker{turn % 2 + 1}" for word, turn in zip(told_apart.words, turns, strict=True)
    ]
    assert len(right) > 90 and np.mean(right) > 0.97
    assert len(list(groupby(each.speaker for each in told_apart.utterances))) == 8


def test_a_monologue_stays_one_speakers_and_noise_is_nobodys(model, takes, tmp_path):
    soundfile.write(tmp_path / "one.wav", np.concatenate([take.samples for take in takes[:5]]), 16000)
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 48000), 16000)
    noise, one = model.transcribe_all(Recordings.find(tmp_path, speakers="auto"))
    assert {word.speaker for word in one.words} == {"speaker1"} and noise.utterances == ()


def test_every_format_has_the_speakers(hubbub, tiny, told_apart, dialogue, tmp_path, monkeypatch):
    monkeypatch.setattr(Model, "transcribe_all", lambda *_: iter([told_apart]))

    def output(name):
        assert hubbub("transcribe", tiny, dialogue.path, "--speakers", "2", "-o", tmp_path / name).status == 0
        return (tmp_path / name).read_text()

    expected = [(each.start, each.end, each.speaker, each.text) for each in told_apart.utterances]
    rows = [line.split("\t")[1:] for line in output("a.txt").splitlines()]
    assert [(float(start), float(end), *rest) for start, end, *rest in rows] == expected
    found = json.loads(output("a.json"))
    assert [(u["start"], u["end"], u["speaker"], u["text"]) for u in found["utterances"]] == expected
    assert [word for each in found["utterances"] for word in each["words"]] == found["words"]
    ctm = [line.split() for line in output("a.ctm").splitlines() if not line.startswith(";;")]
    assert [(row[4], row[7]) for row in ctm] == [(word["label"], word["speaker"]) for word in found["words"]]
    rttm = [line.split() for line in output("a.rttm").splitlines()]
    assert [(row[1], float(row[3]), row[7]) for row in rttm] == [("a_talk_#1", u[0], u[2]) for u in expected]
    assert "<v speaker2>" in output("a.vtt") and "\nspeaker2: " in output("a.srt")
    write_transcript(told_apart, tmp_path / "b.TextGrid")
    assert output("a.TextGrid") == (tmp_path / "b.TextGrid").read_text()
    with pytest.raises(InputError, match="exists"):
        write_transcript(told_apart, tmp_path / "a.vtt")
    tiers = read_grid(tmp_path / "a.TextGrid", "utf-8").tiers
    assert [tier.name for tier in tiers[:4]] == [
        "speaker1",
        "speaker1 - words",
        "speaker1 - phones",
        "speaker2",
    ]
    said = [(start, end, tier.name, text) for tier in (tiers[0], tiers[3]) for start, end, text in tier.items]
    assert sorted(each for each in said if each[3]) == expected


def test_a_corrected_eaf_is_a_corpus_and_aligns_into_a_copy(
    hubbub, tiny, told_apart, dialogue, tmp_path, monkeypatch
):
    monkeypatch.setattr(Model, "transcribe_all", lambda *_: iter([told_apart]))
    monkeypatch.setattr("hubbub.formats.review.DOUBTFUL", 1.1)
    drafts = tmp_path / "drafts"
    for _ in range(2):
        hubbub(
            "transcribe", tiny, dialogue.path, "--speakers", "auto", "-f", "eaf", "-o", drafts, "--overwrite"
        )
    for name in ("review.tsv", "review-2.tsv"):
        assert [row["hypothesis"] for row in read_tsv(drafts / name)] == [
            u.text for u in for_review([told_apart])
        ]
    keys = recognise(drafts)
    assert (keys["format"], keys["tiers"]) == ("elan", ["speaker1", "speaker2"])
    [eaf] = drafts.glob("*.eaf")
    first = told_apart.utterances[0].text
    eaf.write_text(eaf.read_text().replace(f">{first}<", f">{first.upper()}!<"))
    entry = Recordings.with_transcripts(drafts).entries[0]
    assert (entry.audio, entry.speaker, entry.text) == (
        dialogue.path,
        "a talk #1 speaker1",
        f"{first.upper()}!",
    )

    assert hubbub("align", tiny, drafts, "-o", tmp_path / "aligned").status == 0
    original, copy = read_eaf(eaf).tiers, read_eaf(tmp_path / "aligned" / eaf.name).tiers
    assert {name: copy[name] for name in original} == original
    words = " ".join(label for *_, label in copy["speaker2 - words 2"].intervals)
    assert words == " ".join(label for *_, label in original["speaker2"].intervals)
    before = shutil.copy(eaf, tmp_path / "before")
    assert "is an input" in hubbub("align", tiny, eaf, "-o", drafts, "--overwrite").err
    assert eaf.read_bytes() == before.read_bytes()


def test_impossible_requests_are_refused(model, takes):
    for speakers in (0, 13, "two"):
        with pytest.raises(InputError, match="speakers"):
            model.transcribe(takes[0].path, speakers=speakers)
    with pytest.raises(InputError, match="Only `transcribe`"):
        model.spot_all(Recordings.find(takes[0].path, speakers="auto"), ["goats"])


def test_long_work_names_its_file_and_its_stage(tiny, takes, monkeypatch):
    lines = []
    model = Model.load(tiny, progress=lines.append)
    monkeypatch.setattr("hubbub.progress._SECONDS_BETWEEN", -1)
    model.transcribe(takes[0].path)
    assert lines[-1] == f"{takes[0].path}: 1 of 1 segments"
