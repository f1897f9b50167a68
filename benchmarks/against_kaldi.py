"""Time hubbub and Kaldi's shell recipe on the same files, one after the other.

    ./run python benchmarks/against_kaldi.py an4 CORPUS WORK --kaldi CHECKOUT [--best] [--jobs 2 3 4]

hubbub runs from an empty folder: first with an empty Numba cache, then with that cache warm. The recipe runs
once for each number of --jobs. That changes only the order of its sums, and so shows its noise.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from output import show
from peer import Benchmark, lay_out, run_peer
from runs import figures_of, hubbub, job_costs

type Row = dict[str, object]


def run_hubbub(config: Path, system: str, folder: Path, cores: int) -> Row:
    shutil.rmtree(folder, ignore_errors=True)
    overlay = config.with_name("system.yaml")
    overlay.write_text(f"systems: {{timed: {system}}}\n")
    seconds = hubbub("run", "--configfile", config, overlay, f"--directory={folder}", f"--cores={cores}")
    wer = {f"{split} WER": figures_of(folder, split)["wer"].item() for split in ("dev", "test")}
    return {"seconds": seconds, **wer, "largest job, MB": job_costs(folder)["MB"].max()}


def race(args: argparse.Namespace) -> Iterator[Row]:
    work = args.work.resolve()
    benchmark = Benchmark.named(args.name, args.corpus.resolve())
    config = lay_out(args.name, benchmark, work)
    shutil.rmtree(work / "numba", ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(work / "numba")
    systems = {"`default`, compiling its kernels": "{}", "`default`": "{}"}
    for name, system in (systems | ({"`best`": "{preset: best}"} if args.best else {})).items():
        yield {"system": name, **run_hubbub(config, system, work / "hubbub", args.cores)}
    for jobs in args.jobs if args.kaldi else ():
        peer = run_peer(benchmark, args.kaldi.resolve(), work, jobs)
        timed = {"seconds": sum(peer.seconds.values())} if jobs == args.cores else {}
        for name, wer in (("as it scores", peer.wer), ("scored as hubbub is", peer.mbr_wer)):
            rates = {f"{split} WER": rate for split, rate in wer.items()}
            yield {"system": f"Kaldi's recipe in {jobs} jobs, {name}", **timed, **rates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=["an4", "librispeech"])
    parser.add_argument("corpus", type=Path, help="the corpus's folder, laid out as docs/figures.md says")
    parser.add_argument("work", type=Path, help="a scratch folder, with no space in its path")
    parser.add_argument(
        "--kaldi", type=Path, help="a checkout of kaldi-asr/kaldi; without it, only hubbub runs"
    )
    parser.add_argument("--best", action="store_true", help="also time that preset")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--jobs", type=int, nargs="+", default=[2])
    show(race(parser.parse_args()))


if __name__ == "__main__":
    main()
