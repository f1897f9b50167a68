"""Compare word and phone boundaries with TIMIT's hand-made ones, for stored models and for MFA.

    ./run python benchmarks/boundaries.py TIMIT WORK MODEL... --lexicon FILE [--mfa PREFIX --mfa-model ZIP]

TIMIT holds a folder for each speaker, with .flac, .wrd and .phn files. The lexicon is in ARPAbet. Words that
it lacks get hubbub's guess, in MFA too. `against_mfa.py` trains an MFA model on the speech of a hubbub model.
"""

import argparse
import difflib
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
from output import show

from hubbub.api import Model, Recordings
from hubbub.corpus.praat import read_interval_tiers
from hubbub.transcript import Span

RATE = 16000
_CLOSURES = {"bcl": "b", "dcl": "d jh", "gcl": "g", "pcl": "p", "tcl": "t ch", "kcl": "k"}
"""With the releases that each belongs to."""
_ARPABET = {"ax": "ah", "ax-h": "ah", "ix": "ih", "axr": "er", "ux": "uw", "hv": "hh", "nx": "n", "eng": "ng"}
_NO_PHONES = ("h#", "pau", "epi", "q")

type Tiers = dict[str, Sequence[Span]]


def read_reference(audio: Path) -> Tiers:
    """A plosive's closure and release make one phone, as in the lexicon."""

    def spans(suffix: str) -> list[Span]:
        rows = map(str.split, audio.with_suffix(suffix).read_text().splitlines())
        return [Span(label, int(start) / RATE, int(end) / RATE) for start, end, label in rows]

    phones: list[Span] = []
    for span in spans(".phn"):
        if phones and span.label in _CLOSURES.get(phones[-1].label, "").split():
            span = span._replace(start=phones.pop().start)
        phones.append(span)
    names = (_ARPABET.get(span.label, span.label.removesuffix("cl")) for span in phones)
    phones = [
        span._replace(label=name) for span, name in zip(phones, names, strict=True) if name not in _NO_PHONES
    ]
    return {"words": spans(".wrd"), "phones": phones}


def lay_out(timit: Path, corpus: Path) -> dict[Path, Tiers]:
    """WAV and .lab files. Returns the references, by the files' paths within `corpus`."""
    references = {}
    for audio in sorted(timit.glob("*/*.flac")):
        name = audio.relative_to(timit).with_suffix(".wav")
        references[name] = read_reference(audio)
        (corpus / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(corpus / name, *soundfile.read(audio, dtype="int16"))
        (corpus / name).with_suffix(".lab").write_text(
            " ".join(word.label for word in references[name]["words"])
        )
    return references


def labels(spans: Sequence[Span]) -> list[str]:
    return [span.label.lower().rstrip("012") for span in spans]


def errors(reference: Sequence[Span], found: Sequence[Span]) -> Iterator[tuple[float, float]]:
    """In milliseconds, at the start and the end of each word or phone that both have."""
    matcher = difflib.SequenceMatcher(None, labels(reference), labels(found), autojunk=False)
    for first, other, count in matcher.get_matching_blocks():
        for true, placed in zip(reference[first : first + count], found[other:], strict=False):
            yield 1000 * (placed.start - true.start), 1000 * (placed.end - true.end)


def figures(references: dict[Path, Tiers], aligned: dict[Path, Tiers], tier: str) -> dict[str, float]:
    """A bias is positive if the boundaries come late."""
    signed = np.array(
        [pair for name in aligned for pair in errors(references[name][tier], aligned[name][tier])]
    )
    return {
        "compared": len(signed),
        "mean error": np.abs(signed).mean(),
        "bias of starts": signed[:, 0].mean(),
        "bias of ends": signed[:, 1].mean(),
        **{f"within {ms} ms": 100 * np.mean(np.abs(signed) <= ms) for ms in (10, 20, 50)},
    }


def align_with_mfa(prefix: Path, model: Path, corpus: Path, lexicon: Path) -> dict[Path, Tiers]:
    output = corpus.with_name("mfa")
    shutil.rmtree(output, ignore_errors=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{prefix / 'bin'}{os.pathsep}{variables['PATH']}"
    variables["MFA_ROOT_DIR"] = str(corpus.with_name("mfa-root"))
    command = [prefix / "bin" / "mfa", "align", corpus, lexicon, model, output, "--clean", "--num_jobs=2"]
    subprocess.run(list(map(str, command)), env=variables, check=True, capture_output=True)
    return {
        grid.relative_to(output).with_suffix(".wav"): {
            tier: [Span(label, start, end) for start, end, label in intervals if label]
            for tier, intervals in read_interval_tiers(grid, "utf-8")
        }
        for grid in output.rglob("*.TextGrid")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("timit", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder, with no space in its path")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--lexicon", type=Path, required=True)
    parser.add_argument("--mfa", type=Path, help="a conda environment that has MFA")
    parser.add_argument("--mfa-model", type=Path)
    args = parser.parse_args()
    corpus = args.work.resolve() / "corpus"
    references = lay_out(args.timit, corpus)
    aligners: dict[str, dict[Path, Tiers]] = {}
    for folder in args.models:
        found = list(Model.load(folder, lexicon=args.lexicon).align_all(Recordings.with_transcripts(corpus)))
        aligners[folder.name] = {
            each.path.relative_to(corpus): {"words": each.words, "phones": each.phones} for each in found
        }
    if args.mfa:
        guessed = {word: phones for each in found for word, phones in each.guessed.items()}
        lines = [
            *args.lexicon.read_text().splitlines(),
            *(" ".join((word, *p)) for word, p in guessed.items()),
        ]
        lexicon = corpus.with_name("lexicon.dict")
        lexicon.write_text("".join("\t".join(line.split(None, 1)) + "\n" for line in lines))
        aligners["MFA"] = align_with_mfa(args.mfa.resolve(), args.mfa_model.resolve(), corpus, lexicon)
    show(
        {"unit": tier, "system": name, **figures(references, aligned, tier)}
        for tier in ("words", "phones")
        for name, aligned in aligners.items()
    )


if __name__ == "__main__":
    main()
