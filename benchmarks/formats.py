"""Rewrite AN4 in every corpus format, with a config for each. All should give the same results.

Run one with: hubbub run --configfile WORK/FORMAT.yaml --directory WORK/runs/FORMAT
"""

import argparse
import csv
import math
import tempfile
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
import yaml
from praatio import textgrid

from hubbub.corpus.audio import read_samples
from hubbub.corpus.prepare import prepare
from hubbub.corpus.settings import CorpusSettings
from hubbub.corpus.utterance import Utterance

RATE = 16000  # Hz
Splits = dict[str, list[Utterance]]
Writer = Callable[[Path, str, Sequence[Utterance]], None]  # the corpus's folder, a split, its utterances


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_audio(path: Path, utterance: Utterance, container: str | None = None) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = np.round(read_samples(utterance, RATE) * 32768).clip(-32768, 32767).astype(np.int16)
    with path.open("wb") as file:
        soundfile.write(file, samples, RATE, "PCM_16", format=container)
    return path


def said(utterance: Utterance) -> str:
    return " ".join(utterance.words)


def kaldi(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        write_audio(root / "wav" / f"{u.id}.wav", u)
    write_lines(root / split / "wav.scp", (f"{u.id} wav/{u.id}.wav" for u in utterances))
    write_lines(root / split / "text", (f"{u.id} {said(u)}" for u in utterances))
    write_lines(root / split / "utt2spk", (f"{u.id} {u.speaker}" for u in utterances))


def lhotse(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    from lhotse import Recording, RecordingSet, SupervisionSegment, SupervisionSet

    recordings = [Recording.from_file(write_audio(root / "wav" / f"{u.id}.wav", u)) for u in utterances]
    supervisions = [
        SupervisionSegment(u.id, u.id, 0, u.duration, text=said(u), speaker=u.speaker) for u in utterances
    ]
    RecordingSet.from_recordings(recordings).to_file(root / f"an4_recordings_{split}.jsonl.gz")
    SupervisionSet.from_segments(supervisions).to_file(root / f"an4_supervisions_{split}.jsonl.gz")


def sphinx(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        write_audio(root / "wav" / u.speaker / f"{u.id}.sph", u, "NIST")
    write_lines(root / "etc" / f"an4_{split}.fileids", (f"{u.speaker}/{u.id}" for u in utterances))
    lines = (f"<s> {said(u).upper()} </s> ({u.id})" for u in utterances)
    write_lines(root / "etc" / f"an4_{split}.transcription", lines)


def librispeech(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for speaker, group in groupby(sorted(utterances, key=lambda u: u.speaker), lambda u: u.speaker):
        chapter = root / f"{split}-clean" / speaker / "1"
        spoken = list(group)
        write_lines(chapter / f"{speaker}-1.trans.txt", (f"{u.id} {said(u).upper()}" for u in spoken))
        for u in spoken:
            write_audio(chapter / f"{u.id}.flac", u)


def folder(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        path = write_audio(root / u.speaker / f"{u.id}.WAV", u)
        write_lines(path.with_suffix(".txt"), [f"{said(u).capitalize()}."])


def table(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    """As Common Voice, but lossless."""
    for u in utterances:
        write_audio(root / "clips" / f"{u.id}.flac", u)
    rows = (f"{u.speaker}\t{u.id}.flac\t{said(u)}" for u in utterances)
    write_lines(root / f"{split}.tsv", ["client_id\tpath\tsentence", *rows])


def stm(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        write_audio(root / "sph" / f"{u.id}.sph", u, "NIST")
    write_lines(root / f"{split}.stm", (f"{u.id} A {u.speaker} 0 {u.duration} {said(u)}" for u in utterances))


def mlf(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        write_audio(root / "wav" / u.speaker / f"{u.id}.wav", u)
    lines = (line for u in utterances for line in (f'"*/{u.id}.lab"', *u.words, "."))
    write_lines(root / f"{split}.mlf", ["#!MLF!#", *lines])


def speechdat(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        path = write_audio(root / "BLOCK00" / f"SES{u.speaker}" / f"{u.id}.EN0", u, "RAW")
        fields = {"LHD": "SAM, 6.1", "SRC": path.name, "SAM": RATE, "SNB": 2, "SBF": "lohi", "QNT": "PCM"}
        fields |= {"SCD": u.speaker, "LBD": "", "LBO": f"0,,{round(u.duration * RATE)},{said(u)}", "ELF": ""}
        write_lines(path.with_suffix(".ENO"), (f"{key}: {value}" for key, value in fields.items()))


def praat(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    for u in utterances:
        path = write_audio(root / split / f"{u.id}.wav", u)
        grid = textgrid.Textgrid()
        grid.addTier(textgrid.IntervalTier(u.speaker, [(0, u.duration, said(u))], 0, u.duration))
        grid.save(str(path.with_suffix(".TextGrid")), "long_textgrid", includeBlankSpaces=True)


def elan(root: Path, split: str, utterances: Sequence[Utterance]) -> None:
    from pympi import Eaf

    for u in utterances:
        path = write_audio(root / split / f"{u.id}.wav", u)
        document = Eaf()
        document.add_linked_file(f"file:///elsewhere/{path.name}", mimetype="audio/x-wav")
        document.get_parameters_for_tier("default")["PARTICIPANT"] = u.speaker
        document.add_annotation("default", 0, math.ceil(u.duration * 1000), said(u))
        document.to_file(str(path.with_suffix(".eaf")))


WRITERS: dict[str, Writer] = {
    writer.__name__: writer
    for writer in (kaldi, lhotse, sphinx, librispeech, folder, table, stm, mlf, speechdat, elan)
} | {"textgrid": praat}


def rewrite(splits: Splits, format_: str, root: Path) -> None:
    """Write a corpus in one format, with a speaker table that gives each speaker's gender and split."""
    root.mkdir(parents=True, exist_ok=True)
    for split, utterances in splits.items():
        WRITERS[format_](root, split, utterances)
    rows = {(u.speaker, u.metadata.get("gender", ""), split) for split, us in splits.items() for u in us}
    with (root / "speakers.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("speaker", "gender", "split"), *sorted(rows)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("an4", type=Path, help="AN4, in its own Sphinx layout")
    parser.add_argument("work", type=Path, help="where to write the corpora and configs")
    arguments = parser.parse_args()
    an4 = arguments.an4.absolute()
    work = arguments.work.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        splits = dict(prepare(CorpusSettings(format="sphinx", path=an4), Path(scratch)).splits)
        for format_ in WRITERS:
            rewrite(splits, format_, work / format_)
            corpus = {"format": format_, "path": format_}
            corpus |= {"lexicon": str(an4 / "etc" / "an4.dic"), "lm": str(an4 / "etc" / "an4.lm")}
            config = work / f"{format_}.yaml"
            config.write_text(yaml.safe_dump({"corpora": {"an4": corpus}}, sort_keys=False), encoding="utf-8")
            print(config)


if __name__ == "__main__":
    main()
