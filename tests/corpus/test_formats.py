import json
import shutil
import unicodedata

import pytest
from praatio import textgrid

from hubbub.corpus.audio import read_samples
from hubbub.corpus.recognise import recognise
from hubbub.corpus.settings import Tier
from hubbub.corpus.utterance import Mark
from hubbub.errors import InputError
from hubbub.formats.ctm import write_ctm
from hubbub.scoring.sclite import run_sctk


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
    usable = {name: u for name, u in bench.utterances("kaldi", max_rejected=1).items() if u.audio}
    assert {name: (u.start, u.duration, u.channel) for name, u in usable.items()} == {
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


def mlf_words(bench, *blocks):
    blocks += ("yes",) * (3 - len(blocks))
    for n in range(len(blocks)):
        bench.audio(f"wav/{n}.wav")
    bench.text("words.mlf", "#!MLF!#\n" + "".join(f'"*/{n}.lab"\n{b}\n.\n' for n, b in enumerate(blocks)))
    return " ".join(bench.utterances("mlf")["0"].words)


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ("one -10.5\ntwo -3", "one two"),
        ("0 900000 \"new york\"\n900000 1000000 'los angeles' -2.5", "new york los angeles"),
        ("0 1 t -3.5 2 -9.1\n1 2 uw -1.0\n2 3 g -1.0 go", "2 go"),
        ("0 1 t 2\n1 2 uw\n2 3 g go", "2 go"),
        ("0 1 one 5\n1 2 two 7", "one two"),
        ("0 1 s2 -1.0 g -3.0 go\n1 2 s3 -1.0\n2 3 s2 -1.0 ow -2.0", "go"),
        ("0 100 7 -2.5\n100 8", "7 8"),
        ("route 66 is long", "route 66 is long"),
    ],
)
def test_mlf_lines_follow_htks_grammar(bench, labels, words):
    assert mlf_words(bench, labels) == words


def stm(bench, *lines, **keys):
    """The lines are of a stereo recording, and follow three more."""
    bench.audio("call.wav", 5, channels=2)
    bench.audio("more.wav", 5)
    bench.text("all.stm", "\n".join([*(f"more A s{n} {n} {n + 1} so" for n in range(3)), *lines]))
    return {u.speaker: u for u in bench.utterances("stm", **keys).values() if u.recording == "call"}


@pytest.mark.parametrize(("first", "second"), ["01", "12", "AB", "lr"])
def test_stm_channels_are_each_speakers_own(bench, first, second):
    utterances = stm(bench, f"call {first} ann 0 1 a", f"call {second} bob 0 1 b")
    assert (utterances["ann"].channel, utterances["bob"].channel) == (0, 1)
    assert utterances["bob"].file_and_channel == ("call", second)


def test_stm_channels_that_cannot_be_known_are_refused(bench):
    with pytest.raises(InputError, match="'agent' could be any"):
        stm(bench, "call agent ann 0 1 a", "call client bob 0 1 b")


def test_stm_gives_one_reading_and_marks_optional_words(bench):
    text = "{ { ok / okay } / alright } (uh) (%HESITATION) we { really do / @ } go"
    utterance = stm(bench, f"call A ann 0 2 {text}")["ann"]
    assert utterance.words == ("ok", "uh", "[hesitation]", "we", "really", "do", "go")
    assert utterance.optional == (1, 3, 4)


@pytest.mark.parametrize("format", ["stm", "kaldi"])
def test_sclite_scores_our_ctm_against_the_users_stm(bench, format):
    turns = [("A", "ann", 0), ("A", "cy", 2), ("B", "bob", 1)]
    reference = bench.text("all.stm", "".join(f"call {c} {s} {t} {t + 1} hi {s}\n" for c, s, t in turns))
    bench.audio("call.wav", 4, channels=2)
    bench.text("wav.scp", "r-A call.wav\nr-B call.wav\n")
    bench.text("reco2file_and_channel", "r-A call A\nr-B call B\n")
    bench.text("segments", "".join(f"{s} r-{c} {t} {t + 1}\n" for c, s, t in turns))
    bench.text("text", "".join(f"{s} hi {s}\n" for _, s, _ in turns))
    utterances = list(bench.utterances(format).values())
    marks = [[Mark(word, n / 2, n / 2 + 0.4) for n, word in enumerate(u.words)] for u in utterances]
    write_ctm(utterances, marks, bench.root / "our.ctm")
    report = run_sctk(f"sclite -r {reference.name} stm -h our.ctm ctm -o pralign stdout", folder=bench.root)
    assert report.count("Scores: (#C #S #D #I) 2 0 0 0") == 3


@pytest.mark.parametrize(
    ("headings", "last"), [("offset,duration", lambda n: 0.5), ("onset,offset", lambda n: n + 0.5)]
)
def test_a_tables_offset_is_the_start_unless_it_has_an_onset(bench, headings, last):
    bench.audio("r.wav", 4)
    zero = "" if "duration" in headings else 0
    rows = "".join(f"r.wav,{n or zero},{last(n)},a\n" for n in range(3))
    bench.text("list.csv", f"audio_filepath,{headings},text\n{rows}")
    assert sorted((u.start, u.duration) for u in bench.utterances("table").values()) == [
        (n, 0.5) for n in range(3)
    ]


def test_common_voices_spontaneous_speech_is_found_in_its_archive_and_read(bench):
    rows = [("train", "a"), ("dev", "b"), ("test", "c"), ("unassigned", "d"), ("train", ""), ("", "")]
    folder = "archive/sps-corpus-1.0-xx"
    for n in range(len(rows)):
        bench.audio(f"{folder}/audios/{n}.mp3")
    lines = (f"s{n}\t{n}.mp3\t7\t{text}\t{split}\n" for n, (split, text) in enumerate(rows))
    bench.text(
        f"{folder}/ss-corpus-xx.tsv",
        "client_id\taudio_file\tprompt_id\ttranscription\tsplit\n" + "".join(lines),
    )
    keys = recognise(bench.root)
    assert keys == {"format": "table", "path": bench.root / folder}
    assert [[u.id for u in split] for split in bench.prepare(**keys).values()] == [["0"], ["1"], ["2"]]
    assert bench.prepared.left_out == {"in no split": 1, "no transcript": 2}


def test_a_lhotse_supervision_over_several_files_has_the_samples_that_lhotse_loads(bench):
    from lhotse import AudioSource, Recording, RecordingSet, SupervisionSegment, SupervisionSet

    files = [([0], bench.audio("a.wav", 3)), ([1, 2], bench.audio("b.wav", 3, channels=2))]
    sources = [AudioSource("file", channels, str(path)) for channels, path in files]
    recording = Recording("r", sources, 16000, 48000, 3)
    turns = [
        SupervisionSegment(f"u{n}", "r", n, 1, c, text="a") for n, c in enumerate([[0, 2], [0, 1, 2], 2])
    ]
    RecordingSet([recording]).to_file(bench.root / "recordings.jsonl")
    SupervisionSet(turns).to_file(bench.root / "supervisions.jsonl")
    utterances = bench.utterances("lhotse")
    for turn in turns:
        expected = recording.load_audio(turn.channel, turn.start, turn.duration).mean(axis=0)
        assert read_samples(utterances[turn.id], 16000) == pytest.approx(expected, abs=1e-6)


def test_lhotse_cuts_of_overlapping_turns_are_read_beside_supervisions(bench):
    from lhotse import CutSet, Recording, RecordingSet, SupervisionSegment, SupervisionSet

    def manifests(name):
        turns = [
            SupervisionSegment(f"{name}{n}", name, n, 1.3, text="a", speaker=f"{name}{n}") for n in range(3)
        ]
        return RecordingSet([Recording.from_file(bench.audio(f"{name}.wav", 4))]), SupervisionSet(turns)

    recordings, supervisions = manifests("r")
    recordings.to_file(bench.root / "recordings_train.jsonl")
    supervisions.to_file(bench.root / "supervisions_train.jsonl")
    CutSet.from_manifests(recordings, supervisions).to_file(bench.root / "cuts_train.jsonl")
    CutSet.from_manifests(*manifests("t")).trim_to_supervisions().to_file(bench.root / "cuts_test.jsonl")
    test = bench.prepare("lhotse")["test"]
    assert [(u.id, u.start, u.duration) for u in test] == [(f"t{n}", n, 1.3) for n in range(3)]
    assert not bench.prepared.left_out and "cuts_train.jsonl" in bench.prepared.notes[0]


def test_kaldi_audio_may_lie_in_an_archive(bench, kaldi):
    bench.kaldi()
    plain = bench.utterances("kaldi")
    kaldi.folder = bench.root
    kaldi("wav-copy scp:wav.scp ark,scp:wav.ark,copy.scp && mv copy.scp wav.scp && rm -r wav")
    assert "u0 wav.ark:3\n" in (bench.root / "wav.scp").read_text()
    for name, utterance in bench.utterances("kaldi").items():
        assert utterance.duration == plain[name].duration
        assert utterance.audio.path.read_bytes() == bench.audio(f"wav/{name}.wav").read_bytes()


def test_a_pipe_may_cut_its_first_program_short_but_must_give_audio(bench):
    lines = [f"u{n} (cat wav/u{n}.wav; yes) | head -c 32044 |\n" for n in range(5)]
    bench.kaldi(wav_scp="".join([*lines, "u5 cat gone.wav | cat |"]))
    assert bench.utterances("kaldi", allow_commands=True, max_rejected=1)["u0"].duration == 1
    assert bench.causes().keys() == {"u5"} and "gone.wav: No such file" in bench.causes()["u5"]


def test_praats_trigraphs_are_read_or_named(bench):
    write_dialogue(bench)
    path, tiers = bench.root / "talk.TextGrid", ("Žofie", "Jan")
    text = path.read_text(encoding="utf-8")
    bench.text(path.name, text.replace('"one"', r'''"caf\e' \c<aj stra\sse"'''))
    assert bench.utterances("textgrid", tiers=tiers)["talk-Jan-00000950"].words == ("café", "čaj", "straße")
    bench.text(path.name, text.replace('"one"', r'"sof\sw"'))
    with pytest.raises(InputError, match=r"tier Jan, at 0.95 s: \\sw .* trigraphs"):
        bench.prepare("textgrid", tiers=tiers)
    path.write_bytes(b"ooBinaryFile\x08TextGrid\0\0")
    with pytest.raises(InputError, match="binary TextGrid"):
        bench.prepare("textgrid", tiers=tiers)
