"""Check `hubbub export kaldi` and `hubbub import kaldi` with the scripts of a Kaldi checkout.

    ./run python benchmarks/with_kaldi.py export CONFIG RUN WORK --kaldi CHECKOUT [--system NAME] [--tuned]
    ./run python benchmarks/with_kaldi.py import RECIPE WORK --kaldi CHECKOUT

RUN is the folder of a finished run. RECIPE is a finished recipe with data/{dev,test,lang}, and an exp/sat
that has decoded them, such as the folder `peer` that against_kaldi.py leaves. WORK is a new folder with no
space in its path; its `log` has the scripts' output. All times are CPU seconds.
"""

import argparse
import resource
import shlex
import sys
from pathlib import Path

from output import show
from peer import link_scripts, read_wer, run_in_recipe, tuned_wer

from hubbub.formats.tsv import read_tsv

TESTED = ("dev", "test")

type Row = dict[str, object]


def hubbub(*words: str | Path) -> str:
    return shlex.join([sys.executable, "-m", "hubbub.cli", *map(str, words)])


def cpu_seconds(work: Path, *commands: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_in_recipe(work, list(commands))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 1)


def check_export(config: Path, run: Path, system: str, work: Path, *, tuned: bool) -> list[Row]:
    """Any script that fails ends the check. If `tuned`, Kaldi decodes with conf/decode.config."""
    flags = ("--configfile", config, "--directory", run, "--system", system, "--jobs=2", "--cores=1")
    decode = "steps/decode_fmllr.sh --nj 1" + " --config conf/decode.config" * tuned
    steps = {
        "export": [
            hubbub("export", "kaldi", *flags, "--output", "out"),
            "ln -s out/{conf,data,exp} .",
            "[ ! -d out/local ] || cp out/local/* local",
        ],
        "validate": [
            *(f"utils/validate_data_dir.sh data/{split}" for split in ("train", *TESTED)),
            "utils/validate_lang.pl data/lang",
            "utils/split_data.sh data/train 2",
            "for n in 1 2; do copy-int-vector \"ark:gunzip -c exp/ali/ali.$n.gz|\" ark,t:- | cut -d' ' -f1 |"
            " cmp - <(cut -d' ' -f1 data/train/split2/$n/utt2spk); done",
        ],
        "nnet3-get-egs": [
            "pdfs=$(tree-info exp/ali/tree | awk '/num-pdfs/ {print $2}')",
            "gunzip -c exp/ali/ali.*.gz | ali-to-pdf exp/ali/final.mdl ark:- ark:- |"
            " ali-to-post ark:- ark:post",
            "nnet3-get-egs --num-pdfs=$pdfs scp:data/train/feats.scp ark:post ark:/dev/null",
        ],
        "mkgraph": ["utils/mkgraph.sh data/lang exp/model exp/model/graph"],
        "decode_fmllr": [f"{decode} exp/model/graph data/{split} exp/model/{split}" for split in TESTED],
        "align_fmllr_lats": ["steps/align_fmllr_lats.sh --nj 1 data/train data/lang exp/model exp/lats"],
        "train_sat": [
            "steps/train_sat.sh --num-iters 6 --max-iter-inc 4 --realign-iters 3 --fmllr-iters 2"
            " 1000 5000 data/train data/lang exp/ali exp/sat"
        ],
    }
    for commands in steps.values():
        run_in_recipe(work, commands)
    rows = read_tsv(run / "results/tables/wer.tsv")
    ours = {r["split"]: float(r["wer"]) for r in rows if r["system"] == system and r["condition"] == "clean"}
    return [_row("hubbub", ours), _row("Kaldi", tuned_wer(work / "exp/model").wer)]


def check_import(recipe: Path, work: Path) -> list[Row]:
    """Both go from WAV files to words with the weights of Kaldi's tuning, and `compute-wer` scores both."""
    tuned = tuned_wer(recipe / "exp/sat")
    folders = (recipe / "exp/sat", "--lang", recipe / "data/lang", "--output", "model")
    seconds = {"import": cpu_seconds(work, hubbub("import", "kaldi", *folders))}
    wer = {}
    for split in TESTED:
        _link_by_speaker(recipe / "data" / split, work / "audio" / split)
        transcribe = hubbub("transcribe", "model", f"audio/{split}", "--speakers=folder", "--cores=1")
        seconds[f"hubbub {split}"] = cpu_seconds(work, f"{transcribe} >{split}.txt")
        scoring = [
            rf"sed -E 's|^[^\t]*/([^/\t]*)\.wav\t|\1 |' {split}.txt | tr a-z A-Z >{split}.hyp",
            f"tr a-z A-Z <{shlex.quote(str(recipe))}/data/{split}/text >{split}.ref",
            f"compute-wer --text ark:{split}.ref ark:{split}.hyp >{split}.wer",
        ]
        run_in_recipe(work, scoring)
        wer[split] = read_wer(work / f"{split}.wer")
    seconds |= _time_kaldi(recipe, work)
    total = {tool: sum(seconds[f"{tool} {split}"] for split in TESTED) for tool in ("kaldi", "hubbub")}
    return [
        _row("Kaldi", tuned.wer) | {"processor seconds": total["kaldi"]},
        _row("hubbub", wer) | {"processor seconds": total["hubbub"], "and to import": seconds["import"]},
    ]


def _row(tool: str, wer: dict[str, float]) -> Row:
    return {"decoded by": tool, **{f"{split} WER": wer[split] for split in TESTED}}


def _link_by_speaker(data: Path, folder: Path) -> None:
    speakers = dict(map(str.split, (data / "utt2spk").read_text().splitlines()))
    for name, path in map(str.split, (data / "wav.scp").read_text().splitlines()):
        (folder / speakers[name]).mkdir(parents=True, exist_ok=True)
        (folder / speakers[name] / f"{name}.wav").symlink_to(path)


def _time_kaldi(recipe: Path, work: Path) -> dict[str, float]:
    """Features and decoding, without scoring, and less the diagnostics that the script adds."""
    (work / "exp").mkdir()
    for name in ("final.mdl", "final.alimdl", "final.mat", "tree", "splice_opts", "cmvn_opts", "graph"):
        (work / "exp" / name).symlink_to(recipe / "exp/sat" / name)
    (work / "conf").symlink_to(recipe / "conf")
    seconds = {}
    for split in TESTED:
        run_in_recipe(work, [f"utils/copy_data_dir.sh {shlex.quote(str(recipe))}/data/{split} data/{split}"])
        decoding = cpu_seconds(
            work,
            f"steps/make_mfcc.sh --nj 1 data/{split}",
            f"steps/compute_cmvn_stats.sh data/{split}",
            f"steps/decode_fmllr.sh --nj 1 --skip-scoring true exp/graph data/{split} exp/{split}",
        )
        analyses = (f"steps/diagnostic/analyze_lats.sh exp/graph exp/{split}{end}" for end in ("", ".si"))
        seconds[f"kaldi {split}"] = round(decoding - cpu_seconds(work, *analyses), 1)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    directions = parser.add_subparsers(dest="direction", required=True)
    for direction, paths in {"export": ("config", "run", "work"), "import": ("recipe", "work")}.items():
        command = directions.add_parser(direction)
        for name in paths:
            command.add_argument(name, type=lambda text: Path(text).resolve())
        command.add_argument("--kaldi", type=Path, required=True, help="a checkout of kaldi-asr/kaldi")
    directions.choices["export"].add_argument("--system", default="default")
    directions.choices["export"].add_argument("--tuned", action="store_true", help="use conf/decode.config")
    args = parser.parse_args()
    args.work.mkdir(parents=True)
    link_scripts(args.work, args.kaldi.resolve())
    if args.direction == "export":
        report = check_export(args.config, args.run, args.system, args.work, tuned=args.tuned)
    else:
        report = check_import(args.recipe, args.work)
    show(report)


if __name__ == "__main__":
    main()
