"""The corpora that the figures are measured on, and the runs that several measurements share."""

import io
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from peer import Benchmark, lay_out
from runs import hubbub

SYSTEMS: dict[str, Any] = {"default": {}, "best": {"preset": "best"}}
EVENTS = ("breath", "smack", "cough", "laugh")


@dataclass(frozen=True)
class Bench:
    data: Path
    """Laid out as docs/figures.md says."""
    work: Path
    cores: int

    def corpus(self, name: str) -> dict[str, Any]:
        """Its keys in a config."""
        folder = self.data / name
        match name:
            case "librispeech":
                race = self.race_files(name)
                [keys] = yaml.safe_load((race / "config.yaml").read_text())["corpora"].values()
                paths = {key: race / keys[key] for key in ("train", "dev", "test", "lexicon", "lm")}
                return dict(keys | paths)
            case "an4":
                return {
                    "format": "sphinx",
                    "path": folder,
                    "lexicon": folder / "etc/an4.dic",
                    "lm": folder / "etc/an4.lm",
                }
            case "speechocean762":
                resources = {
                    "lexicon": folder / "resource/lexicon.txt",
                    "phone_scores": folder / "resource/phone-scores.csv",
                }
                return {
                    "format": "kaldi",
                    "train": folder / "train",
                    "test": folder / "test",
                    "native": False,
                    **resources,
                }
            case "killkan":
                split = {"dev": ["Chapter17", "Chapter18"], "test": ["Chapter19", "Chapter20"]}
                return {
                    "format": "elan",
                    "path": folder / "data",
                    "tiers": ["default"],
                    "split": split,
                    "lexicon": "graphemes",
                }
        return {
            "format": "folder",
            "train": folder / "train",
            "test": folder / "test2",
            "lexicon": "graphemes",
        }

    def race_files(self, name: str) -> Path:
        """The WAV files and the config that the race against Kaldi's recipe uses."""
        folder = self.work / "race" / name
        if not (folder / "config.yaml").exists():
            lay_out(name, Benchmark.named(name, self.data / name), folder)
        return folder

    def config(self, corpora: str, name: str = "corpus", **keys: object) -> Path:
        """`corpora` are names with `+` between them."""
        sounds = {
            "backgrounds": {kind: self.data / "backgrounds" / kind for kind in ("music", "applause")},
            "events": {kind: self.data / "events" / kind for kind in EVENTS},
            "rooms": self.data / "rooms",
        }
        content = {
            "corpora": {each: self.corpus(each) for each in corpora.split("+")},
            "sounds": sounds,
        } | keys
        path = self.scratch("configs", corpora) / f"{name}.yaml"
        path.write_text(json.dumps(content, default=str))
        return path

    def run(self, corpora: str, **keys: object) -> Path:
        """All runs on the same corpora share a folder, and so their steps."""
        folder = self.work / "runs" / corpora
        config = self.config(corpora, "run", **keys)
        hubbub("run", f"--configfile={config}", f"--directory={folder}", f"--cores={self.cores}")
        return folder

    def model(self, corpus: str, system: str, **keys: object) -> Path:
        """It lasts until the next run on that corpus."""
        return self.run(corpus, systems={system: SYSTEMS[system] | keys}) / "results/models" / corpus / system

    def script(self, name: str, *arguments: str | Path) -> pd.DataFrame:
        """The table that a benchmark prints, as text."""
        command = [sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        return pd.read_csv(io.StringIO(printed), sep="\t", dtype=str)

    def scratch(self, *names: str) -> Path:
        folder = self.work.joinpath(*names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder
