import re
import subprocess
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.acoustic.phones import PhoneSet
from hubbub.corpus.utterance import Audio, Utterance
from hubbub.errors import InputError
from hubbub.export.kaldi.data import DataDirectory
from hubbub.export.kaldi.decoding import write_hypothesis_filter
from hubbub.export.kaldi.experiment import split_speakers
from hubbub.export.kaldi.ids import make_ids
from hubbub.export.kaldi.lang import write_lang
from hubbub.export.kaldi.wav import wav_entry
from hubbub.formats.ark import write_alignments, write_matrices
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.extract import Playback
from hubbub.frontend.features import Features
from hubbub.frontend.settings import Frontend
from hubbub.kaldi.fst import assemble, make_arcs
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.lang.pieces import as_word, by_word
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.subwords import of_whole_words

NAMES = st.text("a1_-. ;$'é語", max_size=3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(NAMES, NAMES, st.sampled_from([1.0, 0.9])), min_size=1, unique=True))
def test_any_ids_become_distinct_plain_ones_that_sort_as_their_speakers_do(rows):
    utterances = [
        Utterance(id=name, speaker=speaker, words=(), recording=name, duration=1, audio=None)
        for speaker, name, _ in rows
    ]
    voices = [(speaker, speed) for speaker, _, speed in rows]
    ids = sorted(make_ids(utterances, list(map(voices.index, voices)), [speed for *_, speed in rows]))
    assert all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for each in ids for name in each)
    assert len({each.utterance for each in ids}) == len(rows)
    assert len({each.speaker for each in ids}) == len(set(voices))
    assert all(one.speaker <= other.speaker for one, other in pairwise(ids))


def test_speakers_are_shared_among_jobs_as_kaldi_shares_them(kaldi, kaldi_scripts):
    random = np.random.default_rng(0)
    for _ in range(40):
        counts = (random.integers(1, 7, random.integers(1, 12)) ** 2).tolist()
        jobs = int(random.integers(1, len(counts) + 1))
        lines = (f"{speaker}-{n} {speaker}\n" for speaker, count in enumerate(counts) for n in range(count))
        (kaldi.folder / "all").write_text("".join(lines))
        kaldi(f"{kaldi_scripts}/utils/split_scp.pl --utt2spk=all all $(seq {jobs})")
        theirs = [(kaldi.folder / str(job + 1)).read_text().count("\n") for job in range(jobs)]
        assert [sum(counts[part]) for part in split_speakers(counts, jobs)] == theirs


def test_kaldi_reads_the_archives_and_their_offsets(kaldi):
    random = np.random.default_rng(0)
    matrices = {f"m{n}": random.normal(size=(n, 3)).astype("fd"[n % 2]) for n in range(1, 6)}
    offsets = write_matrices(kaldi.folder / "a |", matrices.items())
    (kaldi.folder / "scp").write_text("".join(f"{key} a |:{at}\n" for key, at in offsets.items()))
    for read, matrix in zip(kaldi.matrices("copy-matrix scp:scp ark,t:-"), matrices.values(), strict=True):
        np.testing.assert_allclose(read, matrix, rtol=1e-5)
    write_alignments(kaldi.folder / "ali.gz", [("a", np.array([70000, 1])), ("b", np.array([3]))])
    assert kaldi.integers("gunzip -c ali.gz | copy-int-vector ark:- ark,t:-") == [[70000, 1], [3]]


@pytest.mark.parametrize(
    ("name", "rate", "channels", "channel", "speed"),
    [
        ("plain.wav", 16000, 1, 0, 1.0),
        ("it's $(touch ran); a|.flac", 44100, 2, 1, 1.0),
        ("mixed.wav", 8000, 2, None, 1.0),
        ("slow.wav", 16000, 1, 0, 0.9),
    ],
)
def test_kaldi_gets_the_samples_that_hubbub_had(kaldi, name, rate, channels, channel, speed):
    tones = 0.3 * np.sin(2 * np.pi * np.outer(np.arange(rate) / rate, [300, 500][:channels]))
    soundfile.write(kaldi.folder / name, tones, rate)
    audio = Audio(kaldi.folder / name, rate, rate, channels)
    (kaldi.folder / "scp").write_text(f"key {wav_entry(audio, channel, speed, 16000)}\n")
    kaldi("echo key out.wav >out; wav-copy scp:scp scp:out")
    theirs, their_rate = soundfile.read(kaldi.folder / "out.wav")
    utterance = Utterance(id="", speaker="", words=(), recording="", duration=1, channel=channel, audio=audio)
    ours = Playback(speed).samples(utterance, 16000)
    assert (their_rate, len(theirs)) == (16000, len(ours))
    np.testing.assert_allclose(theirs[200:-200], ours[200:-200], atol=2e-3)
    assert not (kaldi.folder / "ran").exists()


@pytest.mark.parametrize("unit_variance", [False, True])
def test_kaldis_cmvn_gives_the_features_that_the_model_had(kaldi, unit_variance):
    random = np.random.default_rng(0)
    frames = random.normal(3, 2, (90, 4)).astype(np.float32)
    raw = Features(frames, np.array([0, 20, 50, 90]), np.array([0, 0, 1]), random.uniform(0, 60, 90))
    audio = Audio(kaldi.folder / "a.flac", 16000, 16000)
    utterances = [
        Utterance(id=name, speaker=speaker, words=(), recording="a", duration=1, audio=audio)
        for name, speaker in zip("abc", "zzy", strict=True)
    ]
    frontend = Frontend(unit_variance=unit_variance)
    DataDirectory(utterances, [1.0] * 3, raw, frontend, np.array([1, 2])).write(kaldi.folder, kaldi.folder)
    theirs = kaldi.matrices(
        f"apply-cmvn --norm-vars={unit_variance} --utt2spk=ark:utt2spk scp:cmvn.scp scp:feats.scp ark,t:-"
    )
    ours = normalise_speakers(raw, frontend)
    np.testing.assert_allclose(np.vstack(theirs), np.vstack([ours[2], ours[1]]), atol=1e-4)


def test_a_path_with_a_line_break_is_refused(tmp_path):
    with pytest.raises(InputError, match="line break"):
        wav_entry(Audio(tmp_path / "a\nb touch ran |", 16000, 1), 0, 1.0, 16000)


def test_pieces_and_homophones_give_a_graph_that_kaldi_can_determinise(kaldi):
    spellings = {"ab": "ab", "abb": "ab", "aba": "aba", "<B:a>": "a", "<B:ab>": "ab", "<B2:ab>": "ab"}
    spellings |= {"<I:b>": "b", "<E:a>": "a", "<E:ba>": "ba"}
    lexicon = Lexicon({word: (Pronunciation(tuple(phones)),) for word, phones in spellings.items()})
    words = Vocabulary.of(lexicon)
    labels = np.arange(2, len(words.words))
    loop = assemble(0 * labels, make_arcs(labels, labels, 1.0, 0 * labels), np.zeros(1), 0)
    phones = PhoneSet.of("ab")
    write_lang(kaldi.folder, phones, lexicon, of_whole_words(loop, words), words, 3.0)
    kaldi("fsttablecompose L_disambig.fst G.fst | timeout 10 fstdeterminizestar >LG.fst")

    def readings(symbols):
        chain = [f"{n} {n + 1} {phones.symbols.index(symbol)}" for n, symbol in enumerate(symbols)]
        (kaldi.folder / "chain").write_text("\n".join([*chain, str(len(chain))]))
        paths = kaldi(
            "fstcompile --acceptor chain | fstcompose - <(fstrmsymbols phones/disambig.int LG.fst |"
            " fstarcsort) | fstshortestpath --nshortest=99 | fstprint --osymbols=words.txt"
        )
        return {line.split()[3] for line in paths.splitlines() if line.count("\t") > 2} - {"<eps>"}

    assert readings(["a_B", "b_E", "<sil>"]) == {"ab", "abb"}
    assert readings(["a_B", "b_I", "a_E"]) == spellings.keys() - {"ab", "abb"}
    assert readings(["a_B", "<sil>", "a_E"]) == set()


def test_the_filter_joins_pieces_as_hubbub_does(tmp_path):
    tokens = ["<B:wa>", "<I2:ší>", "<E:pi>", "ab", "<unk>", "<B12:a>", "<E:b>", "<B:cut>", "<I:off>"]
    write_hypothesis_filter(tmp_path / "filter")
    done = subprocess.run([tmp_path / "filter"], input=" ".join(tokens), text=True, capture_output=True)
    assert done.stdout.split() == list(map(as_word, by_word(tokens)))
