"""Time `hubbub align` and Montreal Forced Aligner's `mfa align` on the same folder, one after the other.

    ./run python benchmarks/against_mfa.py MODEL CONFIG WORK --mfa PREFIX

CONFIG has the one corpus that MODEL was trained on, and all its utterances are aligned. MFA gets MODEL's
lexicon, and a model that it trains on the same folder. That training is not timed and is kept in WORK. It has
far fewer iterations than MFA's default recipe, but the same stages, and MODEL's size as its target.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import soundfile

from hubbub.acoustic.model import AcousticModel
from hubbub.config.load import load
from hubbub.corpus.audio import read_samples
from hubbub.corpus.praat import read_interval_tiers
from hubbub.corpus.prepare import prepare
from hubbub.formats.recording import file_name
from hubbub.lang.lexicon import load_lexicon
from hubbub.lang.words import spoken

RATE = 16000


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    textgrids: int


def lay_out(config: Path, model: Path, work: Path) -> None:
    """A folder for each speaker, of WAV and .lab files, and the lexicon."""
    [corpus] = load(config).corpora.values()
    for split in prepare(corpus.reading, work / "manifests").splits.values():
        for utterance in (each for each in split if each.audio):
            path = work / "corpus" / file_name(utterance.speaker) / f"{file_name(utterance.id)}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                soundfile.write(file, read_samples(utterance, RATE), RATE, "PCM_16", format="WAV")
            path.with_suffix(".lab").write_text(" ".join(spoken(utterance.words)), encoding="utf-8")
    entries = load_lexicon(model / "lexicon.txt").entries
    lines = (
        f"{word}\t{' '.join(each.phones)}\n"
        for word, pronunciations in entries.items()
        for each in pronunciations
    )
    (work / "lexicon.dict").write_text("".join(lines), encoding="utf-8")


def short_recipe(model: AcousticModel) -> str:
    """JSON, which is YAML too."""
    size = {"num_leaves": model.hmms.pdf_count, "max_gaussians": len(model.gmm.weights)}
    stages = {
        "monophone": {"num_iterations": 12, "max_gaussians": 500},
        "triphone": {"num_iterations": 6, **size},
        "lda": {"num_iterations": 6, **size},
        "sat": {"num_iterations": 12, **size},
    }
    return json.dumps({"training": [{name: options} for name, options in stages.items()]})


def timed(command: Sequence[str | Path], output: Path, variables: dict[str, str]) -> Timing:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    shutil.rmtree(output, ignore_errors=True)
    with output.with_suffix(".log").open("w") as log:
        started, before = time.perf_counter(), cpu()
        subprocess.run(command, stdout=log, stderr=log, env=variables, check=True)
        seconds = time.perf_counter() - started
    return Timing(round(seconds, 2), round(cpu() - before, 2), len(list(output.rglob("*.TextGrid"))))


def boundary_gaps(ours: Path, theirs: Path) -> list[float]:
    """In seconds, between the two aligners' starts and ends of words."""
    gaps = []
    for path in theirs.rglob("*.TextGrid"):
        if (counterpart := ours / path.relative_to(theirs)).exists():
            words = [dict(read_interval_tiers(each, "utf-8"))["words"] for each in (counterpart, path)]
            if len(words[0]) == len(words[1]):
                gaps += [abs(a[edge] - b[edge]) for a, b in zip(*words, strict=True) for edge in (0, 1)]
    return gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("config", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder, with no space in its path")
    parser.add_argument("--mfa", type=Path, required=True, help="a conda environment that has MFA")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    work, tools = args.work.resolve(), args.mfa.resolve() / "bin"
    corpus, lexicon, trained = work / "corpus", work / "lexicon.dict", work / "mfa-model.zip"
    theirs = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    theirs |= {"PATH": f"{tools}{os.pathsep}{theirs['PATH']}", "MFA_ROOT_DIR": str(work / "mfa-root")}
    flags = ["--clean", f"--num_jobs={args.cores}"]
    if not lexicon.exists():
        lay_out(args.config, args.model, work)
    if not trained.exists():
        (work / "recipe.yaml").write_text(short_recipe(AcousticModel.load(args.model)))
        train = [tools / "mfa", "train", corpus, lexicon, trained, "--config_path", work / "recipe.yaml"]
        timed([*train, *flags], work / "mfa-train", theirs)

    align = [sys.executable, "-m", "hubbub.cli", "align", args.model, corpus, f"--cores={args.cores}"]
    # The first run may have to compile Numba's kernels.
    first, ours = (
        timed([*align, "-o", work / "hubbub"], work / "hubbub", dict(os.environ)) for _ in range(2)
    )
    peer = timed(
        [tools / "mfa", "align", corpus, lexicon, trained, work / "mfa", *flags], work / "mfa", theirs
    )
    gaps = np.array(boundary_gaps(work / "hubbub", work / "mfa"))
    report = {
        "utterances": len(list(corpus.rglob("*.lab"))),
        "hubbub_first": asdict(first),
        "hubbub": asdict(ours),
        "mfa": asdict(peer),
        "times_faster": round(peer.seconds / ours.seconds, 2),
        "percent_of_word_boundaries_within_ms": {
            ms: round(100 * np.mean(gaps <= ms / 1000), 1) for ms in (20, 50)
        },
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
