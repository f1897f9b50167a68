"""Time hubbub and Montreal Forced Aligner on one folder: training and aligning it, then only aligning it.

    ./run python benchmarks/against_mfa.py CONFIG WORK --lexicon FILE --mfa PREFIX [--splits train]

CONFIG has one corpus. Both train with their default recipes. MFA also gets hubbub's guesses for the words
that the lexicon lacks. Its model stays in WORK, as mfa-model.zip.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import soundfile
from output import show

from hubbub.config.load import load
from hubbub.corpus.audio import read_samples
from hubbub.corpus.prepare import prepare
from hubbub.corpus.settings import SPLITS
from hubbub.formats.recording import file_name
from hubbub.lang.words import spoken

RATE = 16000


@dataclass(frozen=True)
class Timing:
    seconds: float
    textgrids: int


def lay_out(config: Path, splits: Sequence[str], work: Path) -> None:
    """A folder for each speaker, of WAV and .lab files."""
    [corpus] = load(config).corpora.values()
    prepared = prepare(corpus.reading, work / "manifests")
    for split in splits:
        for utterance in (each for each in prepared.splits[split] if each.audio):
            path = work / "corpus" / file_name(utterance.speaker) / f"{file_name(utterance.id)}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                soundfile.write(file, read_samples(utterance, RATE), RATE, "PCM_16", format="WAV")
            path.with_suffix(".lab").write_text(" ".join(spoken(utterance.words)), encoding="utf-8")


def write_dictionary(lexicons: Sequence[Path], dictionary: Path) -> None:
    """From files that have a word and its phones on each line."""
    lines = (line for lexicon in lexicons for line in lexicon.read_text(encoding="utf-8").splitlines())
    entries = (line.split(None, 1) for line in lines if line.strip() and not line.startswith("#"))
    dictionary.write_text("".join(f"{word}\t{phones}\n" for word, phones in entries), encoding="utf-8")


def timed(command: Sequence[str | Path], output: Path, variables: dict[str, str]) -> Timing:
    shutil.rmtree(output, ignore_errors=True)
    with output.with_suffix(".log").open("w") as log:
        started = time.perf_counter()
        subprocess.run(command, stdout=log, stderr=log, env=variables, check=True)
        seconds = time.perf_counter() - started
    return Timing(seconds, len(list(output.rglob("*.TextGrid"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder, with no space in its path")
    parser.add_argument("--lexicon", type=Path, required=True)
    parser.add_argument("--mfa", type=Path, required=True, help="a conda environment that has MFA")
    parser.add_argument("--splits", nargs="+", default=SPLITS, choices=SPLITS)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    work, tools = args.work.resolve(), args.mfa.resolve() / "bin"
    corpus, dictionary, mfa_model = work / "corpus", work / "lexicon.dict", work / "mfa-model.zip"
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {"PATH": f"{tools}{os.pathsep}{variables['PATH']}", "MFA_ROOT_DIR": str(work / "mfa-root")}
    lay_out(args.config, args.splits, work)

    def hubbub(output: Path, *arguments: str | Path) -> Timing:
        flags = [f"--lexicon={args.lexicon}", f"--cores={args.cores}", f"--output={output}"]
        command = [sys.executable, "-m", "hubbub.cli", "align", *arguments, *flags]
        timed(command, output, dict(os.environ))  # The first run may have to compile Numba's kernels.
        return timed(command, output, dict(os.environ))

    def mfa(output: Path, command: str, *arguments: str | Path) -> Timing:
        flags = ["--clean", f"--num_jobs={args.cores}"]
        return timed(
            [tools / "mfa", command, corpus, dictionary, mfa_model, *arguments, *flags], output, variables
        )

    trained, mfa_trained = work / "hubbub-train", work / "mfa-train"
    timings = {"hubbub_train": hubbub(trained, "--train", corpus)}
    write_dictionary([args.lexicon, trained / "guessed.txt"], dictionary)
    timings["mfa_train"] = mfa(mfa_trained, "train", "--output_directory", mfa_trained)
    timings["hubbub_align"] = hubbub(work / "hubbub", trained / "model", corpus)
    timings["mfa_align"] = mfa(work / "mfa", "align", work / "mfa")
    show(
        {
            "job": job,
            "utterances": timings[f"hubbub_{job}"].textgrids,
            "hubbub, s": timings[f"hubbub_{job}"].seconds,
            "MFA, s": timings[f"mfa_{job}"].seconds,
            "times faster": timings[f"mfa_{job}"].seconds / timings[f"hubbub_{job}"].seconds,
        }
        for job in ("train", "align")
    )


if __name__ == "__main__":
    main()
