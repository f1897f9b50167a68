import os
import time

import pytest

from hubbub.corpus.freshness import changed
from hubbub.corpus.selection import select
from hubbub.corpus.settings import CorpusSettings, Range, Splitting, Subsets
from hubbub.corpus.utterance import Utterance
from hubbub.digests import Digests
from hubbub.errors import InputError


def speakers(splits):
    return {split: {u.speaker for u in utterances} for split, utterances in splits.items()}


def test_a_seed_fixes_which_whole_speakers_are_held_out(bench):
    bench.folders(20, 2)
    first = speakers(bench.prepare())
    assert [len(names) for names in first.values()] == [16, 2, 2]
    assert len(set.union(*first.values())) == 20
    assert speakers(bench.prepare()) == first != speakers(bench.prepare(split=Splitting(seed=1)))


def test_one_speaker_is_split_by_utterance(bench):
    bench.folders(1, 10)
    assert [len(utterances) for utterances in bench.prepare().values()] == [8, 1, 1]


def unequal(bench, counts):
    for speaker, count in enumerate(counts):
        for n in range(count):
            bench.audio(f"s{speaker}/s{speaker}u{n}.wav", 0.2, rate=4000)
            bench.text(f"s{speaker}/s{speaker}u{n}.txt", f"{speaker} {n}")


def test_two_voices_with_most_of_the_speech_are_split_by_utterance(bench):
    unequal(bench, [48, 48] + [1] * 24)
    splits = bench.prepare()
    assert [len(utterances) for utterances in splits.values()] == [96, 12, 12]
    assert len(speakers(splits)["train"]) > 17 and {"s0", "s1"} <= speakers(splits)["test"]
    assert "as 80% of the speech is by 2 of 26 speakers" in bench.prepared.notes[0]
    names = speakers(bench.prepare(split=Splitting(by="speaker")))
    assert [len(each) for each in names.values()] == [16, 5, 5] and len(set.union(*names.values())) == 26


@pytest.mark.parametrize("seed", range(3))
def test_many_small_speakers_mostly_stay_in_training(bench, seed):
    unequal(bench, [15] * 6 + [1] * 30)
    names = speakers(bench.prepare(split=Splitting(seed=seed)))
    assert len(names["train"]) >= 22 and sum(map(len, names.values())) == 36


def test_by_says_what_is_held_out(bench):
    bench.folders(10, 2)
    assert (
        speakers(splits := bench.prepare(split=Splitting(by="utterance")))["test"] & speakers(splits)["train"]
    )


def test_too_few_speakers_cannot_be_split_by_speaker(bench):
    bench.folders(2, 5)
    with pytest.raises(InputError, match=r"`split\.by`: too few speakers \(2\)"):
        bench.prepare(split=Splitting(by="speaker"))


def test_speakers_may_be_named_for_a_split(bench):
    bench.folders()
    names = speakers(bench.prepare(split=Splitting(dev=("s0",), test=("s1", "s4"))))
    assert names == {"train": {"s2", "s3"}, "dev": {"s0"}, "test": {"s1", "s4"}}
    with pytest.raises(InputError, match=r"`split\.test`: the training part has no speaker s9\. It has s0, "):
        bench.prepare(split=Splitting(test=("s9",)))


def test_too_little_speech_for_three_splits_is_refused(bench):
    bench.folders(1, 2)
    with pytest.raises(InputError, match="dev split has no transcribed speech"):
        bench.prepare()


def test_a_speaker_table_assigns_splits_even_after_a_spreadsheet_dropped_zeros(bench):
    bench.kaldi(utt2spk="".join(f"u{n} 00{n // 2 + 1}\n" for n in range(6)))
    bench.text("speakers.csv", "Speaker ID;Sex;Split\n1;Female;Test\n2;male;validation\n3;M;train\n")
    splits = bench.prepare("kaldi")
    assert speakers(splits) == {"train": {"003"}, "dev": {"002"}, "test": {"001"}}
    assert splits["test"][0].metadata == {"gender": "f"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("speaker,split\ns0,tset\n", "'tset'"),
        ("speaker,age\nnobody,3\n", "no row for 5 of 5"),
        ("speaker,age\ns0,3\ns0,4\n", r"who\.csv:3: s0 is listed twice"),
    ],
)
def test_a_faulty_speaker_table_is_refused(bench, table, message):
    bench.folders(5, 1)
    with pytest.raises(InputError, match=message):
        bench.prepare(speakers=bench.text("who.csv", table))


def test_test_audio_is_never_trained_on(bench):
    bench.folders()
    splits = bench.prepare(train=bench.root, test=bench.root / "s0")
    assert "s0" not in speakers(splits)["train"] | speakers(splits)["dev"]
    assert bench.prepared.left_out == {"also in test": 4}


def test_selection_changes_only_its_own_split(bench):
    bench.folders()
    everything = bench.prepare()
    table = bench.text("styles.tsv", "id\tstyle\n" + "".join(f"s{n}u0\tread\n" for n in range(5)))
    splits = bench.prepare(utterances=table, select=Subsets(train={"style": "read"}))
    assert [u.id[-2:] for u in splits["train"]] == ["u0"] * 3
    assert [u.id for u in splits["test"]] == [u.id for u in everything["test"]]


PEOPLE = [
    Utterance(id=name, speaker=name, words=(), recording=name, duration=n, metadata=metadata, audio=None)
    for n, (name, metadata) in enumerate(
        {
            "a": {"gender": "f", "age": "9", "native": "Yes"},
            "b": {"gender": "m", "age": "12,5", "native": "no"},
            "c": {"gender": "f", "age": "thirties"},
        }.items()
    )
]


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ({}, "abc"),
        ({"Sex": "Female"}, "ac"),
        ({"native": (True, False), "age": Range(min=10)}, "b"),
        ({"age": (9, "thirties"), "duration": Range(max=1)}, "a"),
        ({"native": False}, "b"),
    ],
)
def test_selection_takes_values_lists_and_ranges(where, names):
    assert "".join(u.id for u in select(PEOPLE, where)) == names


def test_a_range_over_a_value_that_is_no_number_names_its_row(bench):
    bench.folders(5, 1)
    bench.text("speakers.csv", "speaker,age,split\ns0,30,test\ns1,30,dev\ns2,NA,\ns3,21 years,\ns4,19,\n")
    with pytest.raises(InputError, match=r"speakers\.csv:5: the `age` of s3u0 \(speaker s3\) is '21 years'"):
        bench.prepare(select=Subsets(train={"age": Range(min=20)}))


def test_an_utterance_too_long_to_score_is_refused_in_the_check(bench):
    bench.folders(3, 1)
    bench.audio("long/x.wav", 601, rate=4000)
    bench.text("long/x.txt", "a " * 12_000 + "[cough]")
    keys = {
        "train": (bench.root / "s0", bench.root / "s1"),
        "dev": bench.root / "s2",
        "test": bench.root / "long",
    }
    assert len(bench.prepare(**keys)["test"][0].words) == 12_001
    bench.text("long/x.txt", "a " * 12_001)
    with pytest.raises(InputError, match=r"x\.txt: x has 12,001 words"):
        bench.prepare(**keys)


def test_too_many_rows_are_refused_before_any_is_read(bench, monkeypatch):
    monkeypatch.setattr("hubbub.corpus.gather.MAX_UTTERANCES", 4)
    for split in ("train", "test"):
        bench.text(f"{split}.csv", "audio,text,start\n" + "r.wav,a,no time\n" * 2)
    with pytest.raises(InputError, match="is not a time"):
        bench.prepare("table")
    bench.text("dev.csv", "audio,text,start\nr.wav,a,no time\n")
    with pytest.raises(InputError, match="more than 4 utterances"):
        bench.prepare("table")


def test_a_selection_that_cannot_match_says_what_there_is():
    with pytest.raises(InputError, match="columns are age, duration, gender"):
        select(PEOPLE, {"town": "Brno"})
    with pytest.raises(InputError, match="include f, m"):
        select(PEOPLE, {"gender": "w"})


@pytest.mark.parametrize(
    "edit",
    [
        lambda bench: bench.audio("s0/s0u0.wav", 2),
        lambda bench: bench.text("s0/s0u0.txt", "Changed."),
        lambda bench: bench.audio("s1/new.wav"),
        lambda bench: bench.text("speakers.tsv", "speaker\tage\n"),
        lambda bench: (bench.root / "s2/s2u0.wav").unlink(),
    ],
)
def test_any_edit_to_the_corpus_makes_it_stale(bench, edit):
    bench.folders(3, 2)
    assert changed(bench.out, Digests())
    bench.prepare()
    assert not changed(bench.out, Digests())
    edit(bench)
    assert changed(bench.out, Digests())


def test_a_run_inside_the_corpus_neither_reads_its_own_output_nor_touches_the_users(bench):
    bench.folders()
    (bench.root / ".snakemake").mkdir()
    bench.out = bench.root / "work" / "corpus"
    user_file = bench.text("work/corpus/converted/mine.wav", "the user's")
    first = bench.prepare()
    bench.audio("results/sample.wav")
    bench.text("results/sample.txt", "not speech")
    assert not changed(bench.out, Digests())
    assert bench.prepare() == first
    assert user_file.read_text() == "the user's"


@pytest.mark.parametrize("keys", [{}, {"path": "a", "train": "b"}, {"path": "a", "encoding": "utf-9"}])
def test_contradictory_keys_are_refused(keys):
    with pytest.raises(ValueError, match=r"`path`|`encoding"):
        CorpusSettings(**keys)


def test_only_a_change_of_content_makes_the_corpus_stale(bench):
    bench.folders(3, 2)
    transcript, digests = bench.text("s0/s0u0.txt", "left"), Digests()
    bench.prepare()
    transcript.touch()
    time.sleep(0.05)
    assert not changed(bench.out, digests) and str(transcript) in digests.cache
    before = transcript.stat()
    transcript.write_text("rite")
    os.utime(transcript, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed(bench.out, digests)


@pytest.mark.parametrize("name", ["work", "logs", "results"])
def test_a_speaker_named_like_the_output_is_read_and_watched(bench, name):
    bench.folders(3, 2)
    bench.prepare()
    bench.audio(f"{name}/new.wav")
    bench.text(f"{name}/new.txt", "new")
    assert changed(bench.out, Digests())
    assert name in set.union(*speakers(bench.prepare()).values())
