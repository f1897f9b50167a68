import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]


class Run:
    """`hubbub run` in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, config, *flags, succeeds=True):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        command = [sys.executable, "-m", "hubbub.cli", "run", "--cores=2", *flags]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stderr + done.stdout

    def table(self, name):
        with (self.folder / "results" / name).open() as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def wer(self):
        return {
            (r["system"], r["condition"]): float(r["wer"])
            for r in self.table("tables/wer.tsv")
            if r["split"] == "test"
        }

    def metric(self, name):
        rows = (r for r in self.table("tables/metrics.tsv") if (r["split"], r["metric"]) == ("test", name))
        return {(row["system"], row["condition"]): float(row["value"]) for row in rows}

    def stamps(self):
        """The name of each finished step's record, which is new each time that it runs."""
        return {
            f"{path.parts[-3]}/{path.parts[-2]}": path.name for path in self.folder.glob("work/*/*/done-*")
        }


@pytest.fixture(scope="session")
def new_run(tmp_path_factory):
    return lambda name="run": Run(tmp_path_factory.mktemp("workflow") / name)


@pytest.fixture(scope="session")
def demo():
    return ROOT / "demo"


@pytest.fixture(scope="session")
def config(tmp_path_factory, demo):
    """Triphones on a cut-down corpus."""
    corpus = tmp_path_factory.mktemp("corpus")
    for split, speakers in {"train": 5, "dev": 1, "test": 1}.items():
        for speaker in sorted((demo / "corpus" / split).iterdir())[:speakers]:
            shutil.copytree(speaker, corpus / split / speaker.name)
    return {
        "corpora": {"c": {"path": str(corpus), "lexicon": str(demo / "lexicon.txt")}},
        "systems": {"default": {"train": {"stage": "tri"}}},
    }


@pytest.fixture(scope="session")
def undisturbed(new_run, config):
    run = new_run()
    run(config)
    return run


@pytest.fixture
def finished(new_run, undisturbed, config):
    """A copy, which has noticed that it lies elsewhere."""
    run = new_run()
    shutil.copytree(undisturbed.folder, run.folder, dirs_exist_ok=True)
    run(config)
    return run
