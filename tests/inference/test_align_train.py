"""`hubbub align --train`."""

import shutil
from pathlib import Path

import pytest
import yaml
from praatio import textgrid

DEMO = Path(__file__).resolve().parents[2] / "demo"


@pytest.fixture
def corpus(tmp_path):
    """Five minutes of nine speakers."""
    for speaker in sorted((DEMO / "corpus/train").iterdir())[:9]:
        shutil.copytree(speaker, tmp_path / "corpus" / speaker.name)
    return tmp_path / "corpus"


def words_of(path):
    return textgrid.openTextgrid(str(path), includeEmptyIntervals=False).getTier("words").entries


def test_a_folder_is_aligned_by_a_model_trained_on_it(hubbub, corpus, demo_run, tmp_path):
    done = hubbub("align", "--train", corpus, "--lexicon", DEMO / "lexicon.txt", "-o", tmp_path / "new")
    assert done.status == 0, done.err
    assert (
        hubbub("align", demo_run / "results/models/synthetic/default", corpus, "-o", tmp_path / "old").status
        == 0
    )
    errors = []
    for path in (tmp_path / "old").rglob("*.TextGrid"):
        new = words_of(tmp_path / "new" / path.relative_to(tmp_path / "old"))
        errors += (abs(one.start - other.start) for one, other in zip(words_of(path), new, strict=True))
    assert len(errors) > 800
    assert sum(errors) / len(errors) < 0.025
    audio = next(corpus.rglob("*.opus"))
    assert hubbub("align", tmp_path / "new/model", audio).status == 0
    assert "trained to align" in hubbub("transcribe", tmp_path / "new/model", audio).err


def test_a_given_model_is_adapted_and_stays_as_it_is(hubbub, tiny, corpus, tmp_path):
    before = (tiny / "final.mdl").read_bytes()
    assert hubbub("align", tiny, "--train", corpus, "-o", tmp_path / "out").status == 0
    assert (tiny / "final.mdl").read_bytes() == before != (tmp_path / "out/model/final.mdl").read_bytes()
    assert len(list((tmp_path / "out").rglob("*.TextGrid"))) == len(list(corpus.rglob("*.opus")))


def test_too_little_speech_to_train_on_is_refused(hubbub, corpus, tmp_path):
    done = hubbub("align", "--train", next(corpus.iterdir()), "-o", tmp_path / "out")
    assert done.status and "at least 60 s of speech" in done.err


def test_a_configs_lexicon_pronounces_the_words_that_the_model_lacks(hubbub, tiny, corpus, tmp_path):
    for transcript in corpus.rglob("*.txt"):
        transcript.write_text(transcript.read_text().replace("goats", "xqz"))
    (tmp_path / "lexicon.txt").write_text((DEMO / "lexicon.txt").read_text() + "xqz G OW T S\n")
    config = {"corpora": {"c": {"path": "corpus", "lexicon": "lexicon.txt"}}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    assert hubbub("align", tiny, tmp_path / "config.yaml", "-o", tmp_path / "out").status == 0
    assert "xqz" not in (tmp_path / "out/guessed.txt").read_text()
    rows = [row.split("\t") for row in (tmp_path / "out/phones.tsv").read_text().splitlines()]
    assert {row[rows[0].index("phone")] for row in rows if "xqz" in row} == {"G", "OW", "T", "S"}
