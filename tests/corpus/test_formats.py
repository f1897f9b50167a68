import json
import shutil
import unicodedata

import pytest
from praatio import textgrid

from hubbub.corpus.recognise import recognise
from hubbub.corpus.settings import Tier
from hubbub.errors import InputError


def test_kaldi_lists_may_be_untidy(bench):
    bench.kaldi()
    clean = bench.prepare("kaldi")
    for name in ("text", "wav.scp", "utt2spk"):
        lines = (bench.root / name).read_text(encoding="utf-8").splitlines()
        lines = [line.replace(" ", gap) for line, gap in zip(lines, "\t\u00a0\u3000   ", strict=True)]
        bench.text(name, unicodedata.normalize("NFD", "\ufeff" + "\r\n\r\n".join([*lines[::-1], lines[0]])))
    assert bench.prepare("kaldi") == clean


def test_kaldi_segments_are_clipped_read_to_the_end_or_rejected(bench):
    segments = "u0 r 0 1.005e0 1\nu1 r 1 -1\nu2 r 2 4.005\nu3 r 3 9\nu4 r 2 1\nu5 r 0.5 1 2\n"
    bench.kaldi(wav_scp="r a long.wav", segments=segments, reco2file_and_channel="r r A", utt2spk="")
    bench.audio("a long.wav", 4, channels=2)
    heard = {name: u for name, u in bench.utterances("kaldi", max_rejected=1).items() if u.audio}
    assert {name: (u.start, u.duration, u.channel) for name, u in heard.items()} == {
        "u0": (0, 1.005, 1),
        "u1": (1, 3, 0),
        "u2": (2, 2, 0),
    }
    assert bench.prepared.rejected.keys() == {
        "segment outside its audio",
        "segment ends before it starts",
        "no such channel",
    }


def test_kaldi_metadata_and_empty_transcripts_are_kept(bench):
    bench.kaldi(spk2age="s0 7", spk2gender="s0 F", utt2style="u0 read aloud", utt2dur="u0 1")
    bench.text("text", "u0\nu1 a\nu2 a\nu3 a\nu4 a\n")
    first = bench.utterances("kaldi")["u0"]
    assert (first.words, first.metadata) == ((), {"age": "7", "gender": "f", "style": "read aloud"})
    assert bench.causes() == {"u5": "no transcript"}


def test_a_command_in_wav_scp_runs_only_when_allowed(bench):
    bench.kaldi(wav_scp="".join(f"u{n} touch ran; cat wav/u{n}.wav |\n" for n in range(6)))
    with pytest.raises(InputError, match=r"(?s)has a problem.*`allow_commands: true`"):
        bench.prepare("kaldi")
    assert not list(bench.root.parent.rglob("ran"))
    assert [u.duration for u in bench.utterances("kaldi", allow_commands=True).values()] == [1] * 6


def test_all_problems_come_at_once_with_file_and_line(bench):
    bench.kaldi(text="u0 a\nu0 b\nu9 c\n", segments="u0 r zero 1\n")
    bench.text("spk2town", "s0 Brno\ns1 Plzeň\n", "cp1250")
    with pytest.raises(InputError) as raised:
        bench.prepare("kaldi", test=bench.root / "absent")
    for part in ("text:2: u0", "text:3: u9", "segments:1: ", "spk2town:2: ", "`test`: "):
        assert part in str(raised.value)


def test_folders_may_repeat_names_and_hold_other_files(bench):
    for speaker in "abc":
        bench.audio(f"{speaker}/day 1/01.wav")
        bench.audio(f"{speaker}/day 1/01.mp3")
        bench.text(f"{speaker}/day 1/01.lab", "0 16000 Yes.")
        bench.text(f"{speaker}/day 1/._01.wav", "left by macOS")
    bench.text("a/README.txt", "About the corpus")
    bench.text("prompts.txt", "yes")
    bench.audio("a/extra.wav")
    (bench.root / "a/loop").symlink_to(bench.root)
    utterances = bench.utterances()
    assert {(name, u.speaker, u.words, u.audio.path.suffix) for name, u in utterances.items()} == {
        (f"{speaker}/day 1/01", speaker, ("yes",), ".wav") for speaker in "abc"
    }
    assert bench.causes() == {"a/extra": "no transcript"}


TABLE = "audio,speaker,start,end,text,age\n" + "".join(
    f'r.wav,s{n},{n}.5,{n + 1}.25,"Well, ""yes""",2{n}\n' for n in range(3)
)
SPREADSHEET = "My corpus;;;;;\r\n;;;;;\r\nFile Name;SPEAKER;Start;End;Transcript;Age;\r\n" + "".join(
    f'r;s{n} ;{n},5;0:00:0{n + 1},25;"Well,\r\n""yes""";2{n};\r\n;;;;;\r\n' for n in range(3)
)


def test_a_table_from_a_spreadsheet_reads_as_the_clean_one(bench):
    bench.audio("sound/r.wav", 4)
    bench.text("list.csv", TABLE)
    clean = bench.utterances("table")
    second = clean["r-s1-00001500"]
    assert (second.words, second.duration, second.metadata) == (("well", "yes"), 0.75, {"age": "21"})
    bench.text("list.csv", "\ufeff" + SPREADSHEET)
    assert bench.utterances("table") == clean


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("audio,words said\nr.wav,a\n", "no row of headings"),
        ("audio,text\nr.wav,well, yes\n", "list.csv:2: .* more cells"),
        ('audio,text\nr.wav,"well\nr.wav,yes\n', "list.csv:2: a quoted cell"),
        ("audio,text,start\nr.wav,a,soon\n", "list.csv:2: 'soon' is not a time"),
        ("audio,text,start,end\nr.wav,a,,1\n", "list.csv:2: give both"),
        ("id,audio,text,speaker\n1,r.wav,a,Jan\n2,r.wav,b,jan\n", "list.csv:3: speaker jan is Jan"),
        ("audio,text,text\nr.wav,a,b\n", "two columns"),
        ("audio,text,channel\nr.wav,a,0\n", "count from 1"),
        ("audio,text,speaker\nr.wav,a,x\nr.wav\n", "list.csv:3: .* fewer cells"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(bench, table, message):
    bench.audio("r.wav")
    bench.text("list.csv", table)
    with pytest.raises(InputError, match=message):
        bench.prepare("table")


def test_common_voice_uses_its_three_splits_and_bare_quotation_marks(bench):
    heading = "client_id\tpath\tsentence\tup_votes\tgender\taccents\n"
    rows = {
        name: f'{name}\t{name}.mp3\t"Go, he said.\t2\tmale_masculine\t\n' for name in ("train", "dev", "test")
    }
    for name, row in rows.items():
        bench.audio(f"clips/{name}.mp3", rate=32000)
        bench.text(f"{name}.tsv", heading + row)
    bench.text("validated.tsv", heading + "".join(rows.values()))
    bench.text("clip_durations.tsv", "clip\tduration[ms]\n")
    for split, (utterance,) in bench.prepare("table").items():
        assert (utterance.id, utterance.words) == (split, ("go", "he", "said"))
        assert utterance.metadata == {"gender": "m", "up_votes": "2"}


def test_a_table_may_name_its_own_columns(bench):
    bench.audio("r.wav", 4)
    bench.text("list.csv", TABLE.replace("text,age", "Orthographic form,text"))
    first = bench.utterances("table", columns={"text": "orthographic form"})["r-s0-00000500"]
    assert first.words == ("well", "yes")


def write_dialogue(bench, form="long_textgrid", encoding="utf-8"):
    tiers = {
        "Žofie": [(0, 1, 'Řekl "ano"'), (2, 3, "both"), (4, 5, "so <UNIN/>"), (8, 9, "<UNSURE>b</UNSURE>")],
        "Jan": [(0.95, 2, "one"), (2.5, 3.5, "at once"), (6, 7, "two")],
        "notes": [(0, 9, "a door is open")],
    }
    grid = textgrid.Textgrid()
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, 9))
    grid.addTier(textgrid.PointTier("beeps", [(1, "beep")], 0, 9))
    path = bench.file("talk.TextGrid")
    grid.save(str(path), form, includeBlankSpaces=True)
    bench.text(path.name, path.read_text(encoding="utf-8").replace("\n", "\r\n"), encoding)
    bench.audio("talk.wav", 9, channels=2)


@pytest.mark.parametrize(("form", "encoding"), [("long_textgrid", "utf-16"), ("short_textgrid", "utf-8-sig")])
def test_overlapping_and_unintelligible_intervals_are_left_out_and_counted(bench, form, encoding):
    write_dialogue(bench, form, encoding)
    utterances = bench.utterances("textgrid", tiers=tuple(recognise(bench.root)["tiers"]))
    assert {name: u.words for name, u in utterances.items()} == {
        "talk-Žofie-00000000": ("řekl", "ano"),
        "talk-Jan-00000950": ("one",),
        "talk-Jan-00006000": ("two",),
        "talk-Žofie-00008000": ("b",),
    }
    assert bench.prepared.left_out == {"overlapping speech": 2, "unintelligible": 1}


def test_tiers_name_their_speaker_and_channel(bench):
    write_dialogue(bench)
    with pytest.raises(InputError, match=r"`tiers` .* Žofie, Jan, notes"):
        bench.prepare("textgrid")
    tiers = {"Žofie": Tier(channel=1), "J*": Tier(speaker="{file}_guest", channel=2)}
    utterances = bench.utterances("textgrid", tiers=tiers)
    assert {(u.speaker, u.channel) for u in utterances.values()} == {("Žofie", 0), ("talk_guest", 1)}
    assert bench.prepared.left_out == {"unintelligible": 1}


@pytest.mark.parametrize("share", [0.1, 0.45])
def test_a_truncated_textgrid_is_refused(bench, share):
    write_dialogue(bench)
    path = bench.root / "talk.TextGrid"
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[: int(share * len(lines))]))
    with pytest.raises(InputError, match="not a readable TextGrid"):
        bench.prepare("textgrid", tiers=("Žofie", "Jan"))


def test_real_textgrids_keep_filled_pauses_and_lose_markup(bench, shared):
    for grid in (shared / "formats/textgrid").glob("*.TextGrid"):
        shutil.copy(grid, bench.file(grid.name))
        bench.audio(f"{grid.stem}.wav", 800, rate=4000)
    utterances = bench.utterances("textgrid").values()
    words = {word for u in utterances for word in u.words}
    assert {u.speaker for u in utterances} == {"day2_consultation08_doctor", "day2_consultation09_patient"}
    assert "uh" in words
    assert not any("<" in word for word in words)


def test_stm_gives_sides_labels_and_the_first_alternative(bench):
    bench.audio("audio/call.sph", 5, channels=2, format="NIST")
    lines = [
        ';; LABEL "O" "Overall" ""',
        "call A ann 0 1 <o,f0,female> i've;tag { um / uh } { @ / a } (well) [laugh]",
        "call B bob 0.5 2 yes",
        "call A inter_segment_gap 1 2 <o> ignore_time_segment_in_scoring",
        "call A ann 2 3 <o> IGNORE_TIME_SEGMENT_IN_SCORING",
        "call B bob 3 4 <o> no",
    ]
    bench.text("all.stm", "\n".join(lines))
    utterances = bench.utterances("stm")
    assert {(u.speaker, u.channel, u.start, " ".join(u.words)) for u in utterances.values()} == {
        ("ann", 0, 0, "i've um well [laugh]"),
        ("bob", 1, 0.5, "yes"),
        ("bob", 1, 3, "no"),
    }
    assert utterances["call-ann-00000000"].metadata["gender"] == "f"


def test_mlf_gives_words_from_plain_timed_and_two_level_labels(bench):
    blocks = {
        "a": "!ENTER\n\\304\\215aj\n\\'em\n42\nsil",
        "b": "0 100 sil -3.5\n100 900 YES -1.2e+02\n///\nyeah",
        "c": "0 1 sil\n1 2 n -2.0 NO\n2 3 ow -1.0",
    }
    for name in blocks:
        bench.audio(f"wav/{name}.wav")
    text = "#!MLF!#\n" + "".join(f'"*/{name}.lab"\n{labels}\n.\n' for name, labels in blocks.items())
    bench.text("words.mlf", text)
    words = {name: " ".join(u.words) for name, u in bench.utterances("mlf").items()}
    assert words == {"a": "čaj em 42 sil", "b": "yes", "c": "no"}
    bench.text("words.mlf", text.replace("sil\n.\n", "sil\n"))
    with pytest.raises(InputError, match=r"words\.mlf:2: these labels do not end"):
        bench.prepare("mlf")


def test_speechdat_keeps_noise_marks_and_reads_a_law(bench):
    texts = ["[spk] dobrý\r\nEXT: den, [fil] pane", "ano", "ne", "** ne", "*ano", "an~"]
    for n, text in enumerate(texts):
        bench.audio(f"BLOCK00/SES000{n}/a1000{n}s1.csa", rate=8000, format="RAW", subtype="ALAW")
        fields = f"SRC: A1000{n}S1.CSA\nSAM: 8000\nSNB: 1\nQNT: A-LAW\nSCD: 00{n}\nSEX: F\nAGE: 31\nENV: CAR"
        label = f"LHD: SAM, 5.10\n{fields}\nLBD:\nLBR: 0,8000,,,,prompt\nLBO: 0,4000,8000,{text}\nELF:\n"
        bench.text(f"BLOCK00/SES000{n}/A1000{n}S1.CSO", label, "iso-8859-2")
    first = bench.utterances("speechdat", encoding="iso-8859-2")["A10000S1"]
    assert (first.words, first.speaker, first.duration) == (
        ("[spk]", "dobrý", "den", "[fil]", "pane"),
        "000",
        1,
    )
    assert first.metadata == {"gender": "f", "age": "31", "environment": "CAR"}
    assert bench.prepared.left_out.total() == 3


def test_lhotse_cuts_place_supervisions_in_their_recording(bench):
    from lhotse import CutSet, MonoCut, Recording, SupervisionSegment

    recording = Recording.from_file(bench.audio("r.wav", 4, channels=2))
    said = [
        SupervisionSegment(f"u{n}", "r", 0.25, 0.5, 1, text="a", custom={"age": 9, "x": [1]})
        for n in range(3)
    ]
    cuts = CutSet([MonoCut(f"c{n}", n, 1, 1, [said[n]], recording=recording) for n in range(3)])
    cuts.to_file(bench.root / "cuts.jsonl.gz")
    last = bench.utterances("lhotse")["u2"]
    assert (last.start, last.duration, last.channel, last.metadata) == (2.25, 0.5, 1, {"age": "9"})


@pytest.mark.parametrize(
    ("kind", "message"), [("url", "type `url` is not read"), ("command", "`allow_commands: true`")]
)
def test_a_lhotse_manifest_fetches_and_runs_nothing(bench, kind, message):
    source = {"type": kind, "channels": [0], "source": "nothing"}
    recording = {"id": "r", "sources": [source], "sampling_rate": 8000, "num_samples": 8000, "duration": 1}
    supervision = {"id": "u", "recording_id": "r", "start": 0, "duration": 1, "text": "a"}
    bench.text("recordings.jsonl", json.dumps(recording))
    bench.text("supervisions.jsonl", json.dumps(supervision))
    with pytest.raises(InputError, match=message):
        bench.prepare("lhotse")


def test_a_lhotse_recipe_is_run_by_name(bench):
    for number in range(60):
        bench.audio("_".join(f"{number:08b}") + ".wav", 0.5, rate=8000)
    with pytest.raises(InputError, match="nearest are: yesno"):
        bench.prepare("lhotse", recipe="yes_no")
    splits = bench.prepare("lhotse", recipe="yesno")
    assert len(splits["test"]) == len(splits["train"]) + len(splits["dev"]) == 30
    assert (splits["test"][0].words[-2:], splits["test"][0].audio.path.parent) == (("no", "yes"), bench.root)
