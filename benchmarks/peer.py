"""The peer: Kaldi's shell recipe up to speaker-adaptive training, on files that hubbub reads too."""

import gzip
import re
import shutil
import subprocess
import time
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import soundfile

from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import prepare
from hubbub.corpus.settings import SPLITS, CorpusSettings
from hubbub.text.settings import TextSettings


@dataclass(frozen=True)
class Benchmark:
    """A corpus's files, and the sizes that Kaldi's own recipe for it uses."""

    reading: CorpusSettings
    lexicon: Path
    lm: Path
    leaves: int
    gaussians: int
    monophone_utterances: int | None = None

    @classmethod
    def named(cls, name: str, root: Path) -> "Benchmark":
        if name == "an4":
            reading = CorpusSettings(format="sphinx", path=root)
            return cls(reading, root / "etc/an4.dic", root / "etc/an4.lm", 1800, 9000)
        reading = CorpusSettings(format="librispeech", path=root)
        return cls(reading, root / "lexicon.txt", root / "trigram.arpa.gz", 2500, 15000, 500)


@dataclass(frozen=True)
class PeerResult:
    seconds: dict[str, float]
    wer: dict[str, float]
    """As the recipe scores them."""
    mbr_wer: dict[str, float]


@dataclass(frozen=True)
class Tuned:
    """The weights that are best on dev, and the WER of dev and test with them."""

    lm_weight: str
    word_penalty: str
    wer: dict[str, float]


def lay_out(name: str, benchmark: Benchmark, work: Path) -> Path:
    """Write WAV files, Kaldi data directories, the lexicon and the LM. Returns hubbub's config for them."""
    verbatim = TextSettings(case="keep", letters="'")
    prepare(replace(benchmark.reading, text=verbatim), work / "manifests", 2)
    (work / "wav").mkdir(exist_ok=True)
    for split in SPLITS:
        tables: dict[str, list[str]] = {"wav.scp": [], "utt2spk": [], "text": []}
        for utterance in read_utterances(work / "manifests", split):
            assert utterance.audio
            speaker = utterance.speaker.zfill(5)  # Kaldi needs speakers and utterances to sort alike.
            key = f"{speaker}-{utterance.audio.path.stem}"
            wav = work / "wav" / f"{key}.wav"
            soundfile.write(wav, *soundfile.read(utterance.audio.path, dtype="int16"))
            for lines, value in zip(tables.values(), (wav, speaker, " ".join(utterance.words)), strict=True):
                lines.append(f"{key} {value}")
        for table, lines in tables.items():
            _write(work / "corpus" / split / table, sorted(lines))
    entries = benchmark.lexicon.read_text().splitlines()
    _write(work / "lexicon.txt", [" ".join(re.sub(r"\(\d+\)", "", line).split()) for line in entries])
    arpa = benchmark.lm.read_bytes()
    (work / "lm.arpa").write_bytes(gzip.decompress(arpa) if benchmark.lm.suffix == ".gz" else arpa)
    keys = ["format: kaldi", *(f"{s}: corpus/{s}" for s in SPLITS), "lexicon: lexicon.txt", "lm: lm.arpa"]
    # The peer scores DOGS' and DOGS as different words, so hubbub must too.
    keys.append('text: {letters: "\'"}')
    _write(work / "config.yaml", ["corpora:", f"  {name}:", *(f"    {key}" for key in keys)])
    return work / "config.yaml"


def run_peer(benchmark: Benchmark, kaldi: Path, work: Path, jobs: int) -> PeerResult:
    """Time each step of the recipe, and score test with the weights that are best on dev."""
    home = work / "peer"
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(work / "corpus", home / "data")
    _write_dictionary((work / "lexicon.txt").read_text().splitlines(), home / "dict")
    _write(home / "conf/mfcc.conf", ["--use-energy=false"])
    link_scripts(home, kaldi)
    seconds = {}
    for step, commands in _recipe(benchmark, f"--nj {jobs}").items():
        started = time.perf_counter()
        run_in_recipe(home, commands)
        seconds[step] = time.perf_counter() - started
    return PeerResult(seconds, tuned_wer(home / "exp/sat").wer, score_as_hubbub_does(home, "exp/sat"))


def score_as_hubbub_does(home: Path, experiment: str) -> dict[str, float]:
    """Weights from a wide grid on dev's best paths, and then the words of least expected error. Untimed."""
    (home / "fair").mkdir()
    for split in SPLITS[1:]:
        (home / "fair" / split).mkdir()
        for archive in (home / experiment / split).glob("lat.*.gz"):
            (home / "fair" / split / archive.name).symlink_to(archive)

    def score(split: str, flags: str) -> str:
        return f"local/score.sh --stats false {flags} data/{split} {experiment}/graph fair/{split}"

    run_in_recipe(
        home, [score("dev", "--min-lmwt 6 --max-lmwt 30 --word-ins-penalty -1,-0.5,0,0.5,1,1.5,2,3")]
    )
    best = min((home / "fair/dev").glob("wer_*"), key=lambda path: (read_wer(path), path.name))
    _, weight, penalty = best.name.split("_")
    chosen = f"--decode-mbr true --min-lmwt {weight} --max-lmwt {weight} --word-ins-penalty {penalty}"
    run_in_recipe(home, [score(split, chosen) for split in SPLITS[1:]])
    return {split: read_wer(home / "fair" / split / best.name) for split in SPLITS[1:]}


def link_scripts(home: Path, kaldi: Path) -> None:
    """Make a folder into a recipe that uses the scripts of a Kaldi checkout."""
    _write(home / "path.sh", ["export LC_ALL=C PATH=$PWD/utils:$PATH OMP_NUM_THREADS=1"])
    (home / "local").mkdir()
    for link, target in {
        "steps": "steps",
        "utils": "utils",
        "local/score.sh": "steps/score_kaldi.sh",
    }.items():
        (home / link).symlink_to(kaldi / "egs/wsj/s5" / target)


def run_in_recipe(home: Path, commands: list[str]) -> None:
    """Their output goes to the recipe's `log`."""
    script = "\n".join([". ./path.sh", *commands])
    with (home / "log").open("a") as log:
        subprocess.run(["bash", "-ec", script], cwd=home, stdout=log, stderr=log, check=True)


def tuned_wer(experiment: Path) -> Tuned:
    """Of the scored lattices in its folders `dev` and `test`."""
    chosen = Path((experiment / "dev/scoring_kaldi/best_wer").read_text().split()[-1]).name
    _, lm_weight, word_penalty = chosen.split("_")
    return Tuned(
        lm_weight, word_penalty, {split: read_wer(experiment / split / chosen) for split in SPLITS[1:]}
    )


def read_wer(path: Path) -> float:
    """From the output of `compute-wer`."""
    return float(re.findall(r"%WER (\S+)", path.read_text())[0])


def _recipe(benchmark: Benchmark, jobs: str) -> dict[str, list[str]]:
    steps = {
        "features": [
            command
            for data in (f"data/{split}" for split in SPLITS)
            for command in (
                f"utils/utt2spk_to_spk2utt.pl {data}/utt2spk >{data}/spk2utt",
                f"steps/make_mfcc.sh {jobs} {data}",
                f"steps/compute_cmvn_stats.sh {data}",
            )
        ],
        "lang": [
            "utils/prepare_lang.sh dict '<UNK>' data/tmp data/lang",
            "arpa2fst --disambig-symbol=#0 --read-symbol-table=data/lang/words.txt "
            "../lm.arpa data/lang/G.fst",
        ],
        "mono": [f"steps/train_mono.sh {jobs} data/train data/lang exp/mono"],
    }
    if benchmark.monophone_utterances:
        steps["mono"] = [
            f"utils/subset_data_dir.sh --shortest data/train {benchmark.monophone_utterances} data/short",
            f"steps/train_mono.sh {jobs} data/short data/lang exp/mono",
        ]
    sizes = f"{benchmark.leaves} {benchmark.gaussians}"
    for before, stage in pairwise(("mono", "tri", "lda_mllt", "sat")):
        script = "deltas" if stage == "tri" else stage
        steps[stage] = [
            f"steps/align_si.sh {jobs} data/train data/lang exp/{before} exp/{before}_ali",
            f"steps/train_{script}.sh {sizes} data/train data/lang exp/{before}_ali exp/{stage}",
        ]
    steps["graph"] = ["utils/mkgraph.sh data/lang exp/sat exp/sat/graph"]
    steps["decode"] = [f"steps/decode_fmllr.sh {jobs} exp/sat/graph data/{s} exp/sat/{s}" for s in SPLITS[1:]]
    return steps


def _write_dictionary(lexicon: list[str], folder: Path) -> None:
    """Stress variants share a tree root, and the tree may ask about stress."""
    phones = sorted({phone for entry in lexicon for phone in entry.split()[1:]})

    def grouped(pattern: str) -> list[str]:
        keys = [re.sub(pattern, "", phone) for phone in phones]
        return [
            " ".join(p for p, phone_key in zip(phones, keys, strict=True) if phone_key == key)
            for key in dict.fromkeys(keys)
        ]

    files = {
        "lexicon": [*lexicon, "<UNK> SPN"],
        "nonsilence_phones": grouped(r"\d"),
        "silence_phones": ["SIL", "SPN"],
        "optional_silence": ["SIL"],
        "extra_questions": ["SIL SPN", *grouped(r"\D")],
    }
    for name, lines in files.items():
        _write(folder / f"{name}.txt", lines)


def _write(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, ""]))
