import csv
import json
import re
import shutil

import numpy as np
import pytest
import soundfile
from praatio import textgrid

from hubbub.api import Span, Transcript
from hubbub.corpus.praat import TextGrid, read_grid
from hubbub.formats.srt import as_srt
from hubbub.formats.textgrid import as_textgrid


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture
def corpus(takes, tmp_path):
    folder = tmp_path / "my corpus"
    shutil.copytree(takes[0].path.parent, folder / "Zoë")
    return folder


@pytest.fixture
def interview(takes, session, tmp_path):
    """Two speakers' tiers, and others that hold no speech."""
    folder, length = tmp_path / "interview", len(session.samples) / 16000
    folder.mkdir()
    shutil.copy(session.path, folder / "talk.wav")
    turns = list(zip(session.starts.tolist(), session.ends.tolist(), (t.text for t in takes), strict=True))
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("Ann", turns[:3], 0, length))
    grid.addTier(textgrid.IntervalTier("Bob", turns[7:9], 0, length))
    grid.addTier(textgrid.PointTier("tones", [(1.23456789, "H*")], 0, length))
    grid.addTier(textgrid.IntervalTier("Ann - phones", [(1, 2, 'by "hand"\n\nžluť')], 0, length))
    grid.save(str(path := folder / "talk.TextGrid"), "short_textgrid", includeBlankSpaces=True)
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
    return folder


def test_transcribe_goes_on_past_a_bad_file_and_says_so(hubbub, tiny, takes, tmp_path):
    (tmp_path / "empty.wav").touch()
    done = hubbub(
        "transcribe", tiny, takes[4].path, tmp_path / "empty.wav", tmp_path / "gone.mp3", takes[1].path
    )
    assert [path for path, _ in done.rows] == [str(takes[4].path), str(takes[1].path)]
    assert "goats" in done.rows[0][1]
    assert done.status == 1 and "empty.wav: empty audio" in done.err and "gone.mp3: missing audio" in done.err


def test_every_format_holds_the_same_words(hubbub, tiny, takes, tmp_path):
    def output(name):
        assert hubbub("transcribe", tiny, takes[4].path, "-o", tmp_path / name).status == 0
        return (tmp_path / name).read_text()

    words = json.loads(output("a.json"))["words"]
    labels = [word["label"] for word in words]
    ctm = [line.split() for line in output("a.ctm").splitlines()]
    assert [(r[0], float(r[2]), r[4]) for r in ctm] == [
        (takes[4].path.stem, w["start"], w["label"]) for w in words
    ]
    assert re.findall("[a-z]+", output("a.srt")) == labels
    output("a.TextGrid")
    grid = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), includeEmptyIntervals=False)
    assert grid.tierNames == ("utterances", "words", "phones", "events", "background")
    assert [tuple(entry) for entry in grid.getTier("words").entries] == [
        (w["start"], w["end"], w["label"]) for w in words
    ]


def test_subtitles_are_short_and_break_at_pauses(tmp_path):
    words = [Span("<b>word", 3599.5 + n / 4, 3599.75 + n / 4) for n in range(12)]
    cues = as_srt([Transcript(path=tmp_path, words=(*words, Span("late", 3610, 3611)))]).split("\n\n")[:-1]
    assert cues[0].startswith("1\n00:59:59,500 --> 01:00:02,000\n") and cues[2].endswith("01:00:11,000\nlate")
    assert all(len(line) <= 42 and "<" not in line for cue in cues for line in cue.splitlines())


def test_keywords_that_overlap_each_get_a_tier(tmp_path):
    hits = Transcript(path=tmp_path, duration=3, words=(Span("sixty", 1, 2, 30), Span("six", 1, 1.5, 20)))
    (path := tmp_path / "hits.TextGrid").write_text(as_textgrid([hits]))
    assert (1, 2, "sixty") in {tier.name: tier.items for tier in read_grid(path, "utf-8").tiers}["sixty"]


def test_a_corpus_gets_textgrids_durations_and_a_list_of_doubts(hubbub, tiny, corpus):
    first, second, *_ = sorted(corpus.rglob("*.txt"))
    first.write_text("\ufeffJane got nine blue looks today,\r\nbut Rob found yellow bags at the barn again.")
    second.unlink()
    done, out = hubbub("align", tiny, corpus, "-o", corpus / "aligned"), corpus / "aligned"
    assert done.status == 1 and "Aligned 6 of 7" in done.err
    assert len(list(out.glob("Zoë/*.TextGrid"))) == 6
    assert (out / "guessed.txt").read_text().startswith("looks\t")
    assert (second.stem, "no transcript") in [
        (row["utterance"], row["cause"]) for row in table(out / "doubtful.tsv")
    ]
    rows = [row for row in table(out / "phones.tsv") if row["utterance"] == first.stem]
    phones = (
        textgrid.openTextgrid(str(out / "Zoë" / f"{first.stem}.TextGrid"), False).getTier("phones").entries
    )
    assert [row["phone"] for row in rows] == [phone.label for phone in phones]
    assert [float(row["duration"]) for row in rows] == pytest.approx([p.end - p.start for p in phones])
    assert (rows[0]["speaker"], rows[0]["word"], rows[-1]["word_number"]) == ("Zoë", "jane", "15")


def test_a_users_textgrid_is_copied_whole_with_tiers_added(hubbub, tiny, interview, takes, tmp_path):
    assert hubbub("align", tiny, interview, "-o", tmp_path / "out").status == 0
    original, copy = (
        read_grid(folder / "talk.TextGrid", "utf-8").tiers for folder in (interview, tmp_path / "out")
    )
    assert copy[:4] == original and original[2].items == [(1.23456789, 1.23456789, "H*")]
    assert original[3].items[1][2] == 'by "hand"\n\nžluť'
    added = {tier.name: [item for item in tier.items if item[2]] for tier in copy[4:]}
    assert list(added)[:4] == ["Ann - words", "Ann - phones 2", "Ann - events", "Ann - background"]
    assert " ".join(label for *_, label in added["Bob - words"]) == f"{takes[7].text} {takes[8].text}"
    assert original[1].items[1][0] <= added["Bob - words"][0][0] < original[1].items[1][0] + 1


def test_inputs_are_never_overwritten_and_results_only_on_request(hubbub, tiny, interview, corpus, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    audio = sorted(corpus.rglob("*.opus"))[0]
    (tmp_path / "mine.ctm").write_text("corrected by hand")
    before = files()
    assert "is an input" in hubbub("align", tiny, interview, "-o", interview, "--overwrite").err
    assert "is an input" in hubbub("align", tiny, audio, "-o", audio.with_suffix(".txt"), "--overwrite").err
    assert "exists" in hubbub("transcribe", tiny, corpus, "-o", corpus, "-f", "text").err
    assert "exists" in hubbub("align", tiny, audio, "-o", tmp_path / "mine.ctm").err
    assert files() == before
    assert hubbub("align", tiny, audio, "-o", tmp_path / "mine.ctm", "--overwrite").status == 0
    assert " jane\n" in (tmp_path / "mine.ctm").read_text()


def test_a_corpus_of_a_config_or_in_kaldis_layout_aligns_as_its_folder_does(hubbub, tiny, corpus, tmp_path):
    (data := tmp_path / "data").mkdir()
    audio = sorted(corpus.rglob("*.opus"))
    (data / "wav.scp").write_text("".join(f"{path.stem} {path}\n" for path in audio))
    (data / "text").write_text("".join(f"{p.stem} {p.with_suffix('.txt').read_text()}\n" for p in audio))
    (data / "utt2spk").write_text("".join(f"{path.stem} zoe\n" for path in audio))
    (config := tmp_path / "config.yaml").write_text(
        "corpora: {a: {format: kaldi, train: data}, b: {path: data}}"
    )
    expected = hubbub("align", tiny, corpus).out
    assert len(expected.splitlines()) > 90
    assert hubbub("align", tiny, data).out == hubbub("align", tiny, config, "--corpus", "a").out == expected
    assert "name one of its corpora: a, b" in hubbub("align", tiny, config).err


def test_spot_and_assess_print_a_line_for_each_word(hubbub, tiny, takes, tmp_path):
    (keywords := tmp_path / "keywords.txt").write_text("GOATS\r\n\r\nyellow bridge\r\n")
    [(path, start, end, word, score)] = hubbub("spot", tiny, takes[4].path, "--keywords", keywords).rows
    assert (path, word) == (str(takes[4].path), "goats") and float(score) >= -3
    rows = hubbub("assess", tiny, takes[4].path).rows
    assert [row[3] for row in rows] == takes[4].text.split()
    [goats] = [row for row in rows if row[3] == "goats"]
    assert goats[5] == "accepted" and list(map(float, goats[1:3])) == pytest.approx(
        [float(start), float(end)], abs=0.15
    )


@pytest.mark.parametrize(
    "command",
    [["transcribe"], ["spot", "-k", "goats"], ["align", "--text", "goats"], ["assess", "--prompt", "goats"]],
)
def test_every_command_names_unusable_audio_and_hears_inverted_stereo(hubbub, tiny, takes, tmp_path, command):
    speech = takes[4].samples
    noise = np.random.default_rng(0).uniform(-1, 1, len(speech))
    causes = {
        "samples far outside": np.append(np.full(4000, 0.5) + noise[:4000] / 10, speech * 32768),
        "digital silence": np.zeros(16000),
        "too short": speech[8000:8800],
        "full-scale noise": np.append(speech, noise),
    }
    for name, samples in {**causes, "inverted": np.column_stack([speech, -speech])}.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16000, "FLOAT")
    done = hubbub(command[0], tiny, tmp_path, *command[1:])
    assert done.status == 1 and all(f"{cause}.wav: {cause}" in done.err for cause in causes)
    assert {row[0] for row in done.rows} == {str(tmp_path / "inverted.wav")} and "goats" in done.out


def test_an_unknown_suffix_is_refused_unless_it_is_a_folders(hubbub, tiny, takes, tmp_path):
    done = hubbub("transcribe", tiny, takes[4].path, "-o", tmp_path / "x.docx")
    assert done.status == 1 and "writes no .docx files" in done.err and not list(tmp_path.iterdir())
    (tmp_path / "run.2").mkdir()
    for folder in (f"{tmp_path}/out.srt/", f"{tmp_path}/run.2"):
        assert hubbub("transcribe", tiny, takes[4].path, "-o", folder).status == 0
    assert [path.parent.name for path in sorted(tmp_path.glob("*/*.TextGrid"))] == ["out.srt", "run.2"]


def test_names_stay_distinct_in_a_ctm_and_words_stay_text_in_a_table(hubbub, tiny, takes, tmp_path):
    for name in ("a b", "a_b", ";;c"):
        shutil.copy(takes[4].path, tmp_path / f"{name}.opus")
    names = {line.split()[0] for line in hubbub("transcribe", tiny, tmp_path, "-f", "ctm").out.splitlines()}
    assert len(names) == 3 and {"a_b", "_;c"} < names
    assert hubbub("align", tiny, takes[4].path, "--text", f"=1+1 {takes[4].text}").rows[0][3] == "'=1+1"


def test_a_ctm_keeps_the_file_and_channel_of_an_stm(hubbub, tiny, takes, tmp_path):
    soundfile.write(tmp_path / "call.wav", np.column_stack([takes[4].samples[::-1], takes[4].samples]), 16000)
    (tmp_path / "call.stm").write_text(f"call B ann 0 -1 {takes[4].text}")
    lines = [line.split() for line in hubbub("align", tiny, tmp_path, "-f", "ctm").out.splitlines()]
    assert [(line[0], line[1], line[4]) for line in lines] == [
        ("call", "B", word) for word in takes[4].text.split()
    ]


@pytest.mark.parametrize("level", [0, 1e-3])
def test_an_interval_with_only_a_tag_may_be_quiet(hubbub, tiny, takes, tmp_path, level):
    quiet, seconds = np.random.default_rng(0).normal(0, level, 16000), len(takes[4].samples) / 16000
    soundfile.write(tmp_path / "talk.wav", np.append(quiet, takes[4].samples), 16000)
    grid = TextGrid(0, 1 + seconds).with_tier("Ann", [(0, 1, "{spn}"), (1, 1 + seconds, takes[4].text)])
    (tmp_path / "talk.TextGrid").write_text(grid.text)
    done = hubbub("align", tiny, tmp_path)
    assert (done.status, done.err) == (0, "") and [row[3] for row in done.rows] == takes[4].text.split()
