import logging
import re
import shutil
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from hubbub.acoustic.hmm import Hmms
from hubbub.api import Model, Recordings
from hubbub.backgrounds.seeds import SeedTimeline
from hubbub.backgrounds.settings import Backgrounds
from hubbub.card import Card
from hubbub.cli.__main__ import main
from hubbub.errors import InputError
from hubbub.formats.kaldi_table import write_table
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.importing.features import read_frontend
from hubbub.importing.reading import read_symbols
from hubbub.importing.weights import tuned_weights
from hubbub.inference.stored import StoredModel
from hubbub.kaldi.transitions import Transitions
from hubbub.lang.lexicon import load_lexicon
from hubbub.scoring.tuning import Weights
from hubbub.training.backgrounds import learn_backgrounds
from hubbub.training.trained import TrainedStage
from hubbub.workers import Workers

SPEAKER = Path(__file__).resolve().parents[2] / "demo/corpus/test/voice33"
TAKE = SPEAKER / "voice33-5.opus"
only_sat = pytest.mark.parametrize("imported", ["sat"], indirect=True)


@pytest.fixture
def copy(recipe, tmp_path):
    for name in ("sat", "lang", "conf"):
        shutil.copytree(recipe / name, tmp_path / name, ignore=shutil.ignore_patterns("feats"))
    return tmp_path


def import_from(home, *flags):
    return main(["import", "kaldi", f"{home}/sat", f"--lang={home}/lang", f"--output={home}/model", *flags])


def test_each_frame_of_speech_is_as_likely_as_under_kaldis_model(imported, recipe, kaldi):
    theirs, ours = imported.experiment, imported.folder
    hmms = Hmms.load(ours)
    symbols = read_symbols(recipe / "lang/phones.txt")
    [alignment, *_] = kaldi.integers(f"copy-int-vector ark:{theirs}/ali ark,t:-")
    [their_pdfs, *_] = kaldi.integers(f"ali-to-pdf {theirs}/final.mdl ark:{theirs}/ali ark,t:-")
    listing = kaldi(f"ali-to-phones --write-lengths {theirs}/final.mdl ark:{theirs}/ali ark,t:-")
    visits, lengths = np.array(re.findall(r" (\d+) (\d+)", listing.splitlines()[0]), int).T
    phones = [0, *(hmms.phones.symbols.index(symbols[n]) if n > 1 else 1 for n in visits), 0]
    states = Transitions.decode((theirs / "final.mdl").read_bytes()).hmm_states()[alignment]
    contexts = np.column_stack([states, np.repeat(sliding_window_view(phones, 3), lengths, axis=0)])
    speech = np.flatnonzero(contexts[:, 2] > 1)
    [expected] = kaldi.matrices(
        f"subset-feats --n=1 ark:{theirs}/feats ark:- | gmm-compute-likes {theirs}/final.mdl ark:- ark,t:-"
    )
    [scores] = kaldi.matrices(
        f"subset-feats --n=1 ark:{recipe}/centred ark:- | splice-feats ark:- ark:- |"
        f" transform-feats {ours}/final.mat ark:- ark:- | gmm-compute-likes {ours}/final.mdl ark:- ark,t:-"
    )
    found = scores[speech, hmms.tree.pdfs(contexts[speech])]
    assert len(speech) > 200
    np.testing.assert_allclose(found, expected[speech, np.array(their_pdfs)[speech]], atol=0.01)


def test_silence_and_speech_last_as_long_as_in_kaldis_alignment(imported, kaldi):
    theirs = imported.experiment
    listing = kaldi(f"ali-to-phones --ctm-output {theirs}/final.mdl ark:{theirs}/ali -")
    durations, phones = np.array([line.split()[3:] for line in listing.splitlines()], float).T
    hmms = Hmms.load(imported.folder)
    seconds = 0.01 / hmms.probabilities[2::2]
    assert seconds[hmms.phone[2::2] == 1].sum() == pytest.approx(durations[phones == 1].mean(), rel=0.03)
    assert 3 * seconds[hmms.is_speech[2::2]].mean() == pytest.approx(durations[phones > 1].mean(), rel=0.2)


@only_sat
def test_graphs_keep_apart_the_neighbours_that_the_tree_does(imported):
    hmms = Hmms.load(imported.folder)
    random = np.random.default_rng(0)
    contexts = np.column_stack(
        [random.integers(3, size=9999), random.integers(1, len(hmms.phones), (9999, 3))]
    )

    def pdfs(alike):
        merged = contexts.copy()
        merged[:, [1, 3]] = alike[contexts[:, [1, 3]]]
        return hmms.tree.pdfs(merged)

    assert (pdfs(hmms.as_neighbour) == hmms.tree.pdfs(contexts)).all()
    assert (pdfs(hmms.phones.as_neighbour) != hmms.tree.pdfs(contexts)).any()


def test_it_transcribes(imported):
    found = Model.load(imported.folder, cores=1).transcribe_all(Recordings.find(SPEAKER, speakers="one"))
    said = [word for path in sorted(SPEAKER.glob("*.txt")) for word in path.read_text().split()]
    heard = [word.label for each in found for word in each.words]
    least = 0.85 if (imported.experiment / "final.alimdl").exists() else 0.7
    assert SequenceMatcher(None, said, heard).ratio() > least


@only_sat
def test_it_aligns_spots_and_assesses(imported):
    model = Model.load(imported.folder, cores=1)
    text = TAKE.with_suffix(".txt").read_text().strip()
    [said] = [word for word in model.align(TAKE, text).words if word.label == "rings"]
    hit = max(model.spot(TAKE, ["rings"], threshold=-5).words, key=lambda hit: hit.score)
    assert (hit.start, hit.end) == pytest.approx((said.start, said.end), abs=0.1)
    scored = model.assess(TAKE, text.replace("rings", "ships")).words
    assert min(scored, key=lambda word: word.score).label == "ships"


@only_sat
def test_noises_become_events_and_pronunciations_keep_their_probabilities(imported, trained):
    assert list(Hmms.load(imported.folder).phones.events) == ["laugh"]
    entries = load_lexicon(imported.folder / "lexicon.txt").entries
    assert entries.keys() == trained.data.lexicon.entries.keys()
    assert [each.probability for each in entries["goats"]] == pytest.approx([1, 0.25])


@only_sat
def test_as_the_start_of_a_run_it_learns_to_follow_a_background(imported, trained, tmp_path):
    TrainedStage(StoredModel(imported.folder).system.acoustic).save(tmp_path)
    features = trained.data.features.part(range(14))
    hums = (np.arange(len(features.frames)) // 150 % 2).astype(np.int8)
    features = replace(features, frames=features.frames + 8 * hums[:, None])
    data = replace(trained.data, features=features, chosen=np.arange(14))
    seeds = SeedTimeline(("clean", "hum"), hums, labelled=True)
    model = TrainedStage.load(tmp_path).model
    _, timeline = learn_backgrounds(model, data, seeds, Backgrounds(), Workers())
    assert np.mean(timeline == hums) > 0.9


def test_without_a_grammar_it_says_what_the_model_lacks(copy, caplog):
    (copy / "lang/G.fst").unlink()
    with caplog.at_level(logging.INFO):
        assert import_from(copy, "--lm-weight=9") == 0
    assert "has no G.fst" in caplog.text
    assert "no spoken words: !SIL <UNK> [LAUGHTER]." in caplog.text
    assert Card.read(copy / "model").decode.lm_weight == 9
    with pytest.raises(InputError, match="has no language model"):
        Model.load(copy / "model").transcribe(TAKE)


def test_the_weights_are_those_that_were_best_on_dev_after_adaptation(tmp_path):
    assert tuned_weights(tmp_path) is None
    rates = {"decode_dev/wer_9_0.0": 30, "decode_dev/wer_15_0.5": 20, "decode_dev/wer_16_1.0": 21}
    rates |= {"decode_dev.si/wer_16_1.0": 1, "decode_test/wer_9_0.0": 1}
    for name, rate in rates.items():
        write_table(tmp_path / name, [["compute-wer --text"], [f"%WER {rate:.2f} [ 1 / 2 ]"]])
    assert tuned_weights(tmp_path) == Weights(15, 0.5)


@pytest.mark.parametrize("seed", range(8))
def test_any_mfcc_options_give_kaldis_features(kaldi, seed):
    random = np.random.default_rng(seed)
    rate = int(random.choice([8000, 16000]))
    choices = {
        "use-energy": ["true", "F"],
        "low_freq": [0, 64.5],
        "high-freq": [-200, 3500],
        "num-mel-bins": [15, 30],
        "num-ceps": [9, 15],
        "window-type": ["hamming", "hanning"],
        "frame-length": [20, 32.0],
        "preemphasis-coefficient": [0, 0.9],
    }
    lines = [
        [f"--{name}={random.choice(values)}"] for name, values in choices.items() if random.random() < 0.6
    ]
    write_table(
        kaldi.folder / "conf", [["# comment"], [f"--sample-frequency={rate}"], ["--dither=0"], *lines]
    )
    soundfile.write(kaldi.folder / "noise.wav", random.normal(0, 0.1, rate // 4), rate)
    [theirs] = kaldi.matrices("echo a noise.wav | compute-mfcc-feats --config=conf scp:- ark,t:-")
    extractor = SpectralExtractor(read_frontend(kaldi.folder, kaldi.folder / "conf"))
    ours = extractor(soundfile.read(kaldi.folder / "noise.wav", dtype="float32")[0]).values
    # Our pre-emphasis differs in a frame's first sample, which Hamming's window does not silence.
    assert np.abs(ours - theirs).mean() < (0.3 if extractor.settings.window == "hamming" else 0.001)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("rm -r sat", "sat: there is no such folder"),
        ("rm sat/tree", "sat/tree: No such file"),
        ("rm conf/mfcc.conf", "--mfcc-config"),
        ("touch conf/plp.conf", "no PLP features"),
        ("touch sat/frame_subsampling_factor", "chain model"),
        ("touch sat/final.fmpe", "no fMPE"),
        ("truncate -s 9000 sat/final.mdl", "final.mdl: Kaldi cannot read this as a GMM"),
        ("gmm-init-mono lang/topo 24 /dev/null sat/tree", "tree: it does not fit final.mdl"),
        ("gmm-init-mono lang/topo 24 sat/final.alimdl /dev/null", "does not have the Gaussians"),
        ("copy-tree --binary=false sat/tree - | sed '1s/3 1/5 2/' >t; mv t sat/tree", "has triphones"),
        (
            "sed -i 's/<Transition> 1 0.5 <Transition> 2/<Transition> 3 0.5 <Transition> 2/' lang/topo;"
            "gmm-init-mono lang/topo 24 sat/final.mdl sat/tree; rm sat/final.alimdl",
            "three states from left to right",
        ),
        ("echo 'AA 16' >sat/phones.txt", "other phones"),
        ("echo --left-context=5 >sat/splice_opts", "splice_opts:1: --left-context=5"),
        ("echo '--left-context=$(touch ran)' >sat/splice_opts", "splice_opts:1:"),
        ("echo --frame-shift=8 >>conf/mfcc.conf", "mfcc.conf:2: hubbub needs --frame-shift=10"),
        ("echo --vtln-warp=0.9 >>conf/mfcc.conf", "mfcc.conf:2: hubbub has nothing like"),
        ("echo --num-ceps=99 >>conf/mfcc.conf", "cannot give 99"),
        ("echo --num-ceps=10 >>conf/mfcc.conf", "Pitch and other added features"),
        ("rm sat/final.mat", "there is no final.mat"),
        ("echo 9 9 9999 >lang/phones/align_lexicon.int", "align_lexicon.int:1:"),
        ("echo one two >lang/words.txt", "words.txt:1:"),
        ("echo text >lang/G.fst", "G.fst: OpenFst cannot read"),
        ("echo 0 | fstcompile --arc_type=log >lang/G.fst", "tropical"),
        ("fstcompile </dev/null >lang/G.fst", "no sentence"),
        (r"printf '0 1 9999 9999\n1' | fstcompile >lang/G.fst", "words that words.txt lacks"),
        (r"printf '0 1 1 1\n1 2 9 9\n2' | fstcompile >lang/G.fst", "cannot require them"),
    ],
)
def test_what_cannot_be_imported_is_named_with_the_reason(copy, kaldi, capsys, damage, message):
    kaldi(damage)
    assert import_from(copy) == 1
    assert message in capsys.readouterr().err
    assert not [*copy.glob("*model"), *copy.glob("ran")]
