"""A corpus whose language model's text lacks many of the words that are said."""

import re
import shutil

import pytest
import soundfile

from hubbub.acoustic.hmm import Hmms
from hubbub.api import Model
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring.tuning import Weights
from hubbub.spotting.lattices import LatticeSpotter

UNSEEN = {"cats", "boats", "pins", "hats", "ships", "cold", "tin", "pans", "red", "ken", "sold", "ben", "kim"}
UNSEEN |= {"shop", "farm", "gate", "nine", "sent"}


@pytest.fixture(scope="module")
def run(new_run, demo, demo_run):
    run = new_run()
    for split, speakers in {"train": 8, "dev": 1, "test": 2}.items():
        for speaker in sorted((demo / "corpus" / split).iterdir())[:speakers]:
            shutil.copytree(speaker, run.folder / "corpus" / split / speaker.name)
    for path in run.folder.glob("corpus/train/*/*.txt"):
        path.write_text(" ".join(word for word in path.read_text().split() if word not in UNSEEN))
    stored = {"start": str(demo_run / "results/models/synthetic/default")}
    weights = {"lm_weight": 13, "word_penalty": 0}  # One speaker's seven sentences are too few to tune on.
    lm = {"pieces": 10, "whole_from": 12}
    systems = {"subwords": {"train": stored, "lm": lm, "rescore_lm": {"order": 4}, "decode": weights}}
    corpus = {"path": "corpus", "lexicon": str(demo / "lexicon.txt")}
    run.output = run({"corpora": {"c": corpus}, "systems": systems})
    return run


@pytest.fixture(scope="module")
def model(run):
    return Model.load(run.folder / "results/models/c/subwords", cores=1)


@pytest.fixture(scope="module")
def recordings(run):
    return sorted(run.folder.glob("corpus/test/voice33/*.opus"))


def test_subwords_recognise_words_that_the_text_lacks(run):
    lines = (run.folder / "results/details/c/subwords/clean/test/hypotheses.ctm").read_text().splitlines()
    words = [line.split()[4] for line in lines]
    assert all(map(str.isalpha, words))
    assert len(UNSEEN.intersection(words)) >= 3


def test_dev_chooses_the_units_that_err_less(run):
    words, subwords = re.search(r"chose subwords: .* (\S+)% with words and (\S+)%", run.output).groups()
    assert float(subwords) < float(words)
    assert "<B:" in (run.folder / "results/models/c/subwords/words.txt").read_text()


def test_an_unseen_keyword_is_found_in_the_lattices(run):
    [archive] = run.folder.glob("work/score/*/test.lat")
    folder = run.folder / "results/models/c/subwords"
    vocabulary = Vocabulary.read(folder / "words.txt")
    hits = LatticeSpotter(UNSEEN, Hmms.load(folder), vocabulary, Weights(13, 0)).in_archive(archive, 14, 0)
    rows = run.table("details/c/subwords/clean/test/utterances.tsv")
    sure = [
        (hit.keyword, row) for row, each in zip(rows, hits, strict=True) for hit in each if hit.score > 0.5
    ]
    assert sum(keyword in row["reference"].split() for keyword, row in sure) > max(2, len(sure) / 2)


def test_a_transcript_has_whole_words_whose_phones_leave_no_pause(model, recordings):
    transcripts = list(map(model.transcribe, recordings))
    assert UNSEEN.intersection(word.label for each in transcripts for word in each.words)
    for transcript in transcripts:
        for word in transcript.words:
            phones = [phone for phone in transcript.phones if word.start <= phone.start < word.end]
            assert [word.start, *(phone.end for phone in phones)] == [*(p.start for p in phones), word.end]
            assert word.label.isalpha()
            assert 0 < word.score <= 1


def test_a_stream_shows_whole_words(model, recordings):
    samples, rate = soundfile.read(recordings[0], dtype="float32")
    results = list(model.stream([samples], rate))
    assert any(result.partial for result in results)
    assert all(word.label.isalpha() for result in results for word in result.words)


def test_the_model_aligns_words_that_it_has_only_pieces_of(model, recordings):
    text = recordings[0].with_suffix(".txt").read_text().strip()
    aligned = model.align(recordings[0], text)
    assert aligned.text == text
    assert aligned.guessed.keys() == UNSEEN.intersection(text.split()) != set()
