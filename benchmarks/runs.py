"""Running hubbub, and reading what a run leaves."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd


def hubbub(*arguments: str | Path) -> float:
    """Returns the seconds that the command took."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "hubbub.cli", *arguments], stdout=sys.stderr, check=True)
    return time.perf_counter() - started


def job_costs(run: Path) -> pd.DataFrame:
    """By rule: the seconds inside its jobs, and the most memory that one of them took."""
    jobs = pd.DataFrame(
        {"rule": log.parent.name, "MB": int(found[1]), "seconds": float(found[2])}
        for log in run.glob("logs/*/*.log")
        if (found := re.search(r" took (\d+) MB and ([\d.]+) s$", log.read_text()))
    )
    return jobs.groupby("rule").agg({"seconds": "sum", "MB": "max"})


def figures_of(run: Path, split: str = "test") -> pd.DataFrame:
    """A row for each corpus, system and condition, with the columns of `wer.tsv` and every metric."""
    keys = ["corpus", "system", "condition", "split"]
    rates, metrics = (
        pd.read_csv(run / f"results/tables/{name}.tsv", sep="\t") for name in ("wer", "metrics")
    )
    wide = metrics.pivot_table("value", keys, "metric")
    table = rates.join(wide.drop(columns=rates.columns, errors="ignore"), on=keys)
    return table[table["split"] == split]


def p_values(run: Path, baseline: str) -> pd.Series:
    """On test, against the `baseline`, by corpus, system and condition."""
    pairs = pd.read_csv(run / "results/tables/significance.tsv", sep="\t").query("split == 'test'")
    with_baseline = pairs[(pairs["system_a"] == baseline) | (pairs["system_b"] == baseline)]
    other = with_baseline["system_a"].where(with_baseline["system_b"] == baseline, with_baseline["system_b"])
    return with_baseline.assign(system=other).set_index(["corpus", "system", "condition"])["p"]
