"""The demo's system with events as a Kaldi recipe, in the hands of Kaldi's programs."""

import re
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest

from hubbub.card import Card
from hubbub.cli.__main__ import main
from hubbub.formats.tsv import read_tsv

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def recipe(export, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "it's a récipe"
    assert export("kaldi", folder, "--system=robust", "--jobs=3") == 0
    return folder


@pytest.fixture
def kaldi(kaldi, recipe):
    for name in ("data", "exp", "conf"):
        (kaldi.folder / name).symlink_to(recipe / name)
    return kaldi


def table(path):
    return {key: rest for key, *rest in map(str.split, path.read_text().splitlines())}


def features(split, count):
    data = f"data/{split}"
    return (
        f"head -{count} {data}/feats.scp | apply-cmvn $(cat exp/model/cmvn_opts)"
        f" --utt2spk=ark:{data}/utt2spk scp:{data}/cmvn.scp scp:- ark:- |"
        " splice-feats $(cat exp/model/splice_opts) ark:- ark:- |"
        " transform-feats exp/model/final.mat ark:- ark:-"
    )


def test_every_table_has_the_same_utterances_and_the_ids_lead_back_to_the_corpus(recipe):
    rows = list(read_tsv(recipe / "ids.tsv"))
    for split in ("train", "dev", "test"):
        users = {row["kaldi_utterance"]: row["utterance"] for row in rows if row["split"] == split}
        for name in ("utt2spk", "text", "segments", "feats.scp", "utt2dur", "utt2num_frames"):
            assert list(table(recipe / "data" / split / name)) == sorted(users)
    written = {path.stem: path.read_text().split() for path in ROOT.glob("demo/corpus/test/*/*.txt")}
    text = table(recipe / "data/test/text")
    assert {Path(users[key]).stem: words for key, words in text.items()} == written


def test_kaldi_computes_the_same_features_from_the_audio(kaldi):
    ours = kaldi.matrices("head -2 data/test/feats.scp | copy-feats scp:- ark,t:-")
    theirs = kaldi.matrices(
        "head -2 data/test/segments | extract-segments scp:data/test/wav.scp - ark:- |"
        " compute-mfcc-feats --config=conf/mfcc.conf ark:- ark,t:-"
    )
    assert len(ours) == 2
    for one, other in zip(ours, theirs, strict=True):
        assert one.shape == other.shape
        assert np.corrcoef(one[:, 1:].ravel(), other[:, 1:].ravel())[0, 1] > 0.97


def test_kaldi_finds_the_exported_alignment_again_with_the_lexicon_and_the_transforms(kaldi, recipe):
    numbers = table(recipe / "data/lang/words.txt")
    texts = list(table(recipe / "data/train/text").items())[:10]
    lines = (" ".join([key, *(numbers[word][0] for word in words)]) for key, words in texts)
    (kaldi.folder / "text").write_text("\n".join(lines) + "\n")
    adapted = "transform-feats --utt2spk=ark:data/train/utt2spk ark:exp/ali/trans.1 ark:- ark:-"
    to_phones = "ali-to-phones --per-frame exp/ali/final.mdl ark:- ark,t:-"
    theirs = kaldi.integers(
        f"{features('train', 10)} | {adapted} | gmm-align --acoustic-scale=0.1 --self-loop-scale=0.1"
        f" exp/ali/tree exp/ali/final.mdl data/lang/L.fst ark:- ark:text ark:- | {to_phones}"
    )
    ours = kaldi.integers(f"gunzip -c exp/ali/ali.1.gz | {to_phones}")[:10]
    assert np.mean(np.concatenate(ours) == np.concatenate(theirs)) > 0.93


def test_the_transforms_leave_kaldi_less_to_gain_by_adapting(kaldi):
    kaldi("gunzip -c exp/ali/ali.1.gz | ali-to-post ark:- ark:post; head -2 data/train/spk2utt >speakers")

    def gain(transform):
        log = kaldi(
            f"{features('train', 14)} | {transform} ark:- ark:feats;"
            "gmm-est-fmllr --spk2utt=ark:speakers exp/ali/final.mdl ark:feats ark:post ark:/dev/null 2>&1"
        )
        return float(re.findall(r"Overall fMLLR auxf impr per frame is (\S+)", log)[0])

    assert (
        gain("transform-feats --utt2spk=ark:data/train/utt2spk ark:exp/ali/trans.1") < gain("copy-feats") / 2
    )


def test_a_graph_that_kaldi_builds_recognises_the_test_set(kaldi, recipe):
    kaldi.build_graph("data/lang", "exp/model")
    decoded = kaldi.integers(
        f". conf/decode.config; {features('test', 14)} | gmm-decode-faster --acoustic-scale=$acwt"
        " --beam=$beam exp/model/final.alimdl HCLG.fst ark:- ark,t:-"
    )
    words = list(table(recipe / "data/lang/words.txt"))
    said = [word for each in list(table(recipe / "data/test/text").values())[:14] for word in each]
    assert SequenceMatcher(None, said, [words[n] for each in decoded for n in each]).ratio() > 0.9


def test_a_network_gets_examples_of_every_training_frame(kaldi, recipe):
    assert (recipe / "exp/ali/num_jobs").read_text() == "3\n"
    frames = sum(int(count) for [count] in table(recipe / "data/train/utt2num_frames").values())
    assert kaldi.count_network_frames() == frames


def test_the_recipe_can_be_imported_again(recipe, tmp_path, demo_run):
    model = tmp_path / "model"
    assert main(["import", "kaldi", f"{recipe}/exp/model", f"--lang={recipe}/data/lang", f"-o{model}"]) == 0
    stored = demo_run / "results/models/synthetic/robust"
    assert Card.read(model).frontend == Card.read(stored).frontend
    assert (model / "phones.txt").read_text() == (stored / "phones.txt").read_text()


def test_kaldis_scripts_validate_it_and_split_it_as_the_alignment_is_split(kaldi, recipe, kaldi_scripts):
    (kaldi.folder / "utils").symlink_to(kaldi_scripts / "utils")
    (kaldi.folder / "path.sh").write_text("export LC_ALL=C PATH=$PWD/utils:$PATH\n")
    kaldi("for split in train dev test; do utils/validate_data_dir.sh data/$split; done")
    assert "SUCCESS" in kaldi("utils/validate_lang.pl data/lang")
    kaldi(". ./path.sh; utils/split_data.sh data/train 3")
    for job in (1, 2, 3):
        aligned = kaldi(f"gunzip -c exp/ali/ali.{job}.gz | copy-int-vector ark:- ark,t:- | cut -d' ' -f1")
        assert aligned.split() == list(table(recipe / f"data/train/split3/{job}/utt2spk"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Give --system one of these: default, robust."),
        (["--system=default", "--corpus=other"], "Give --corpus one of these: synthetic."),
        (["--system=default", "--directory", ROOT / "docs"], "There is no run in"),
        (["--system=new", "--config", "systems={new: {decode: {beam: 7}}}"], "Give `hubbub run` the same"),
    ],
)
def test_what_cannot_be_exported_is_named(export, tmp_path, capsys, flags, message):
    assert export("kaldi", tmp_path / "out", *flags) == 1
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_a_folder_with_files_is_left_alone(export, tmp_path, capsys):
    (tmp_path / "ids.tsv").write_text("mine")
    assert export("kaldi", tmp_path, "--system=default") == 1
    assert "not empty" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
