import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hubbub.corpus.audio import read_samples
from hubbub.corpus.formats.registry import FORMAT_NAMES
from hubbub.corpus.manifests import manifest_paths, write_utterances
from hubbub.corpus.prepare import prepare
from hubbub.corpus.recognise import recognise
from hubbub.corpus.settings import SPLITS, CorpusSettings
from hubbub.errors import InputError

rewrite = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "formats.py")["rewrite"]


def supervisions(folder, split):
    """Less the names that only an STM gives."""
    rows = list(map(json.loads, manifest_paths(folder, split)[1].read_text().splitlines()))
    for row in rows:
        row["custom"].pop("STM", None)
    return rows


def assert_same_when_rewritten(splits, manifests, format, root, out):
    rewrite(splits, format, root)
    before = sorted(root.rglob("*"))
    assert recognise(root) == {"format": format, "path": root}
    again = prepare(CorpusSettings(format=format, path=root), out).splits
    assert sorted(root.rglob("*")) == before
    for split in SPLITS:
        new = {u.id: u for u in again[split]}
        for old in splits[split][::10]:
            assert np.array_equal(read_samples(old, 16000), read_samples(new[old.id], 16000))
        assert supervisions(out, split) == supervisions(manifests, split)
        assert all(replace(new[u.id].audio, path=u.audio.path) == u.audio for u in splits[split])


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_a_small_corpus_gives_the_same_manifests_in_every_format(bench, tmp_path, format):
    bench.folders()
    bench.text("s1/s1u1.txt", "Žluťoučký kůň isn't [breath] 42")
    splits = bench.prepare()
    assert_same_when_rewritten(splits, bench.out, format, tmp_path / "é 'x'", tmp_path / "again")


@pytest.fixture(scope="module")
def an4(shared, tmp_path_factory):
    out = tmp_path_factory.mktemp("an4")
    return prepare(CorpusSettings(format="sphinx", path=shared / "an4"), out).splits


def test_an4_takes_splits_and_gender_from_its_speaker_table(an4):
    splits = an4
    assert [len({u.speaker for u in splits[split]}) for split in SPLITS] == [65, 9, 10]
    assert sum(len(u.words) for u in splits["test"]) == 773
    assert all(u.metadata["gender"] == u.speaker[0] for u in splits["test"])


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_an4_gives_the_same_manifests_in_every_format(an4, tmp_path, format):
    splits = {split: utterances[::5] for split, utterances in an4.items()}  # every fifth, for speed
    for split, utterances in splits.items():
        write_utterances(tmp_path / "own", split, utterances)
    assert_same_when_rewritten(splits, tmp_path / "own", format, tmp_path / "an4", tmp_path / "out")


def test_speechocean_is_read_as_it_lies(shared, tmp_path):
    keys = recognise(shared / "speechocean762")
    assert keys.pop("lexicon").name == "lexicon.txt"
    splits = prepare(CorpusSettings(**keys), tmp_path).splits
    assert len(splits["test"]) == len(splits["train"]) + len(splits["dev"]) == 2500
    assert all(u.audio and set(u.metadata) == {"age", "gender"} for u in splits["test"])


def test_librispeech_takes_gender_from_its_own_table(shared, tmp_path):
    splits = prepare(CorpusSettings(format="librispeech", path=shared / "librispeech"), tmp_path).splits
    assert sum(len(u.words) for u in splits["test"]) == 8273
    assert {u.metadata["gender"] for u in splits["dev"] if u.speaker == "19"} == {"f"}


def test_an_unknown_layout_is_refused_with_the_simplest_one(bench):
    bench.audio("a.wav")
    with pytest.raises(InputError, match="beside each audio file"):
        recognise(bench.root)
