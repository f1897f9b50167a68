"""Score an untuned Whisper beside a system of a finished run, on every so-manyth test utterance.

    ./run python benchmarks/against_whisper.py CONFIG HYPOTHESES WORK --language en

CONFIG has one corpus, and HYPOTHESES is the system's hypotheses.txt of its test set. Whisper decodes
greedily, and both outputs are scored as `systems: {NAME: {hypotheses: FILE}}` scores them.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
import transformers
from output import show

from hubbub.conditions.settings import CLEAN
from hubbub.config.load import load
from hubbub.corpus.audio import read_samples
from hubbub.corpus.prepare import prepare
from hubbub.corpus.utterance import Utterance
from hubbub.encoder import RATE
from hubbub.evaluation.hypotheses import read_hypotheses, score_hypotheses
from hubbub.formats.tsv import read_tsv
from hubbub.report.tables import Experiment, write_tables


def transcribe(name: str, language: str | None, utterances: Sequence[Utterance]) -> Iterator[str]:
    processor = transformers.AutoProcessor.from_pretrained(name)
    model = transformers.AutoModelForSpeechSeq2Seq.from_pretrained(name, use_safetensors=True)
    for utterance in utterances:
        inputs = processor(read_samples(utterance, RATE), sampling_rate=RATE, return_tensors="pt")
        with torch.no_grad():
            tokens = model.generate(**inputs, language=language, task="transcribe", max_new_tokens=128)
        yield f"{utterance.id}\t{processor.decode(tokens[0], skip_special_tokens=True).strip()}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path)
    parser.add_argument("hypotheses", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder, which keeps Whisper's output")
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--language", help="by default Whisper guesses it")
    parser.add_argument("--utterances", type=int, default=50)
    args = parser.parse_args()
    [(name, corpus)] = load(args.config).corpora.items()
    test = [each for each in prepare(corpus.reading, args.work / "manifests").splits["test"] if each.audio]
    sample = test[:: max(len(test) // args.utterances, 1)][: args.utterances]
    output = args.work / "whisper.txt"
    if not output.exists():
        output.write_text("".join(transcribe(args.model, args.language, sample)), encoding="utf-8")
    experiments = []
    for system, path in {"hubbub": args.hypotheses, "whisper": output}.items():
        hypotheses = read_hypotheses(path, sample, corpus.reading.text, "utf-8")
        score_hypotheses(path, hypotheses, {"test": sample}, {"test": args.work / system})
        experiments.append(Experiment(name, system, CLEAN, "test", args.work / system))
    write_tables(experiments, {}, args.work / "tables")
    ours, theirs = read_tsv(args.work / "tables/wer.tsv")
    [test_of_pair] = read_tsv(args.work / "tables/significance.tsv")
    rates = {"hubbub": float(ours["wer"]), "Whisper": float(theirs["wer"])}
    show([{"utterances": len(sample), "words": ours["words"], **rates, "p": test_of_pair["p"]}])


if __name__ == "__main__":
    main()
