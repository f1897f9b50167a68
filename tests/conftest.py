import fcntl
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hubbub.config.load import load
from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import prepare
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.extract import extract, store_features, write_shard
from hubbub.frontend.settings import Frontend
from hubbub.frontend.source import Source
from hubbub.frontend.spectral import SpectralExtractor
from hubbub.inference.settings import Decoding
from hubbub.inference.system import TrainedSystem
from hubbub.lang.build import build_lexicon, build_lm
from hubbub.lang.lexicon import write_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.graphs import arpa_graph, compile_graph, make_lexicon_fst
from hubbub.training.data import TrainingSet
from hubbub.training.settings import Material, Training
from hubbub.training.stages import train_stage
from hubbub.workers import Workers

ROOT = Path(__file__).resolve().parents[1]
# Where SLURM is installed but not set up, the plugin's `scontrol` would look for a controller on the network.
os.environ["SLURM_CONF"] = os.devnull


@pytest.fixture(scope="session")
def shared():
    """Real speech and format samples, kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the test data in ../shared, which is absent")
    return folder


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The folder of one finished `hubbub demo`, which all of pytest's workers share. Read only."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo-run"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.with_suffix(".done").exists():
            command = [sys.executable, "-m", "hubbub.cli", "demo", "--directory", folder, "--cores=2"]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            folder.with_suffix(".done").touch()
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """Every stage trained on the demo corpus, each in a folder of its name, with the last one's graph."""
    folder, workers = tmp_path_factory.mktemp("trained"), Workers(2)
    corpus = load(ROOT / "config.yaml").corpora["synthetic"]
    prepare(corpus.reading, folder / "manifests", 2)
    splits = {split: read_utterances(folder / "manifests", split) for split in ("train", "test")}
    extractor, features = SpectralExtractor(Frontend()), {}
    for split, utterances in splits.items():
        shard = write_shard(
            (extract(extractor, each) for each in utterances), len(utterances), folder / "part"
        )
        features[split] = store_features(utterances, [shard], extractor.dim, folder / split)
    sentences, reading = [u.words for u in splits["train"]], (corpus.text, corpus.encoding)
    lexicon = build_lexicon(
        corpus.pronouncing, {w for s in sentences for w in s}, *reading, folder / "guessed"
    )
    write_lexicon(lexicon, folder / "lexicon")
    build_lm(corpus.lm, sentences, [], *reading, folder / "arpa")
    data = TrainingSet.load([Source(folder / "manifests", folder, folder / "lexicon")], Material())
    stages, last = {}, None
    for stage in Training().stages():
        stages[stage.name] = last = train_stage(stage, data, last, workers)
        last.save(folder / stage.name)
    vocabulary, hmms = Vocabulary.of(lexicon), last.model.hmms
    graph = compile_graph(
        arpa_graph(folder / "arpa", vocabulary, sentences), make_lexicon_fst(lexicon, hmms.phones), hmms
    )
    test = SimpleNamespace(
        utterances=splits["test"],
        raw=features["test"],
        features=normalise_speakers(features["test"], Frontend()),
    )

    def system(model=last.model, **decoding):
        return TrainedSystem(extractor, model, Decoding(**decoding))

    return SimpleNamespace(
        system=system, folder=folder, data=data, stages=stages, graph=graph, vocabulary=vocabulary, test=test
    )


@pytest.fixture(scope="session")
def aligned(trained):
    """The LDA+MLLT model, with the features and alignment of its first 60 training utterances."""
    stage = trained.stages["lda_mllt"]
    features = trained.data.features.project(stage.model.projection, Workers(), np.arange(60))
    alignment = stage.alignment[: len(features.frames)]
    return SimpleNamespace(
        model=stage.model,
        mdl=trained.folder / "lda_mllt/final.mdl",
        features=features,
        alignment=alignment,
        pdfs=stage.model.hmms.pdf[alignment],
    )


@pytest.fixture(scope="session")
def random_encoder(tmp_path_factory):
    """Makes the folder of a tiny encoder of some family, with seeded weights."""

    def build(family="whisper", seed=0):
        import torch
        import transformers

        folder = tmp_path_factory.mktemp("encoder") / f"tiny-{family}"
        torch.manual_seed(seed)
        if family == "whisper":
            sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
            keys = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
            keys |= {"d_model": 64, "init_std": 0.1}
            transformers.WhisperFeatureExtractor().save_pretrained(folder)
        else:
            keys = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
            keys |= {"intermediate_size": 64, "conv_dim": [16] * 7, "num_conv_pos_embedding_groups": 2}
            transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
        config = transformers.AutoConfig.for_model(family, **keys)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return build


class Kaldi:
    """Kaldi's own programs, fed and read as text."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, command):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", command], cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, name, arrays):
        """An archive of matrices, or of vectors of integers."""
        with (self.folder / name).open("w") as file:
            for number, array in enumerate(arrays):
                rows = "\n".join(" ".join(map(str, row)) for row in np.atleast_2d(array).tolist())
                print(f"u{number:04}", rows if array.ndim == 1 else f"[\n{rows} ]", file=file)

    def matrices(self, command):
        """Everything between brackets in the output."""
        found = re.findall(r"\[(.*?)\]", self(command), re.DOTALL)
        return [np.array([row.split() for row in text.strip().splitlines()], float) for text in found]

    def integers(self, command):
        return [list(map(int, line.split()[1:])) for line in self(command).splitlines()]

    def build_graph(self, lang, model):
        """HCLG.fst, not minimised."""
        self(
            f"fsttablecompose {lang}/L_disambig.fst {lang}/G.fst | fstdeterminizestar --use-log |"
            f" fstcomposecontext --read-disambig-syms={lang}/phones/disambig.int triphones | fstarcsort >CLG;"
            f"make-h-transducer --disambig-syms-out=marks triphones {model}/tree {model}/final.mdl >H;"
            "fsttablecompose H CLG | fstrmsymbols marks |"
            f" add-self-loops --self-loop-scale=0.1 {model}/final.mdl >HCLG.fst"
        )

    def count_network_frames(self):
        """Those of an exported recipe that `nnet3-get-egs` makes examples of."""
        log = self(
            "pdfs=$(tree-info exp/ali/tree | awk '/num-pdfs/ {print $2}');"
            "gunzip -c exp/ali/ali.*.gz | ali-to-pdf exp/ali/final.mdl ark:- ark:- |"
            " ali-to-post ark:- ark:- |"
            " nnet3-get-egs --num-pdfs=$pdfs --num-frames=8 scp:data/train/feats.scp ark:- ark:/dev/null 2>&1"
        )
        assert "WARNING" not in log
        return int(re.findall(r"total length (\d+) frames", log)[0])


@pytest.fixture
def kaldi(tmp_path):
    return Kaldi(tmp_path)


@pytest.fixture
def kaldi_on_aligned(kaldi, aligned):
    """With the files `mdl`, `feats`, `ali` and `post` of the `aligned` utterances."""
    kaldi.write("feats", np.split(aligned.features.frames, aligned.features.bounds[1:-1]))
    kaldi.write("ali", np.split(aligned.alignment, aligned.features.bounds[1:-1]))
    (kaldi.folder / "mdl").symlink_to(aligned.mdl)
    kaldi("ali-to-post ark:ali ark:post")
    return kaldi
