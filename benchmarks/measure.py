"""Make measurements again, and write them into their result files and into docs/figures.md.

    ./run python benchmarks/measure.py DATA WORK NAME...

docs/figures.md says what DATA holds, and gives the names below each table. WORK has no space in its path,
and keeps what measurements share. Those of time need an idle machine.
"""

import argparse
from pathlib import Path

from bench import Bench
from figures import PAGE, rendered
from measurements import MEASUREMENTS
from records import Record, this_commit, this_machine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("names", nargs="+", choices=MEASUREMENTS, metavar="NAME")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    bench = Bench(args.data.resolve(), args.work.resolve(), args.cores)
    commit = this_commit()
    for name in args.names:
        table = MEASUREMENTS[name](bench)
        command = f"./run python benchmarks/measure.py DATA WORK {name} --cores {args.cores}"
        Record(command, commit, this_machine(args.cores), table).write(name)
        print(f"{name}\n{table.to_string(index=False, na_rep='')}", flush=True)
    PAGE.write_text(rendered(PAGE.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
