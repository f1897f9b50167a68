"""A measurement's result file: where it came from, in comments, and then its table."""

import io
import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).with_name("results")


@dataclass(frozen=True)
class Record:
    command: str
    commit: str
    machine: str
    table: pd.DataFrame

    def write(self, name: str) -> None:
        heading = "".join(f"# {key}: {getattr(self, key)}\n" for key in ("command", "commit", "machine"))
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / f"{name}.tsv").write_text(
            heading + self.table.to_csv(sep="\t", index=False), encoding="utf-8"
        )

    @classmethod
    def read(cls, path: Path) -> "Record":
        *heading, rows = path.read_text(encoding="utf-8").split("\n", 3)
        command, commit, machine = (line.partition(": ")[2] for line in heading)
        table = pd.read_csv(io.StringIO(rows), sep="\t", dtype=str, keep_default_na=False)
        return cls(command, commit, machine, table)


def this_commit() -> str:
    """With a mark if any code differs from it."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=FOLDER.parents[1], text=True).strip()

    changed = git("status", "--porcelain", "--", "src", "scripts", "workflow", "envs", "benchmarks/*.py")
    return git("rev-parse", "--short", "HEAD") + " with changes" * bool(changed)


def this_machine(cores: int) -> str:
    description = Path("/proc/cpuinfo").read_text()
    name = next(iter(re.findall(r"model name\s*: (.*)", description)), platform.machine())
    vectors = "AVX-512" if "avx512f" in description else "AVX2" if "avx2" in description else "no AVX2"
    return f"{name} with {vectors}, {cores} of {os.process_cpu_count()} cores"
