"""Time hubbub's default system and Kaldi's shell recipe on the same files, one after the other.

    ./run python benchmarks/against_kaldi.py an4 CORPUS WORK --kaldi CHECKOUT

hubbub runs twice from an empty folder: first with an empty Numba cache, then with that cache warm.
"""

import argparse
import csv
import json
import os
import resource
import shutil
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from peer import Benchmark, lay_out, run_peer

from hubbub.environment import workflow_folder


@dataclass(frozen=True)
class Result:
    seconds: float
    wer: dict[str, float]
    peak_mb: int
    """The resident memory of the largest job so far, its memory maps included."""
    by_rule: dict[str, float]
    """Seconds inside the jobs, which leaves out starting Python and Snakemake."""


def run_hubbub(config: Path, folder: Path, cores: int, cache: Path) -> Result:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    flags = {
        "snakefile": workflow_folder() / "Snakefile",
        "configfile": config,
        "directory": folder,
        "cores": cores,
    }
    command = ["snakemake", *(f"--{flag}={value}" for flag, value in flags.items())]
    with (folder / "output.txt").open("w") as output:
        started = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        subprocess.run(command, stdout=output, stderr=output, env=environment, check=True)
        seconds = time.perf_counter() - started
    with (folder / "results/tables/wer.tsv").open() as table:
        wer = {row["split"]: float(row["wer"]) for row in csv.DictReader(table, delimiter="\t")}
    by_rule = {
        rule.name: round(sum(float(log.read_text().split()[-2]) for log in rule.glob("*.log")), 1)
        for rule in sorted((folder / "work").iterdir())
        for rule in [folder / "logs" / rule.name]
    }
    return Result(seconds, wer, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, by_rule)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=["an4", "librispeech"])
    parser.add_argument("corpus", type=Path, help="the corpus's folder, laid out as docs/figures.md says")
    parser.add_argument("work", type=Path, help="a scratch folder, with no space in its path")
    parser.add_argument(
        "--kaldi", type=Path, help="a checkout of kaldi-asr/kaldi; without it, only hubbub runs"
    )
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    work, benchmark = args.work.resolve(), Benchmark.named(args.name, args.corpus.resolve())
    config = lay_out(args.name, benchmark, work)
    shutil.rmtree(work / "numba", ignore_errors=True)
    cold, warm = (run_hubbub(config, work / "hubbub", args.cores, work / "numba") for _ in range(2))
    report: dict[str, object] = {"cold": asdict(cold), "warm": asdict(warm)}
    if args.kaldi:
        peer = run_peer(benchmark, args.kaldi.resolve(), work, args.cores)
        total = sum(peer.seconds.values())
        report |= {"peer": {"total": total, **asdict(peer)}, "times_faster": total / warm.seconds}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
