"""Copying a system's files from work/ to results/. Files of other names that lie there are left alone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from hubbub.plan.build import TESTED_SPLITS, Trial
from hubbub.recognition.card import Card

_ACOUSTIC_FILES = ("final.mdl", "final.alimdl", "final.mat", "tree", "topo", "phones.txt", "phones.json", "word_boundary.int")  # fmt: skip


def export_model(trial: Trial, folder: Path) -> None:
    """The card is written last, so a folder that has one is whole."""
    score = next(iter(trial.scores.values()))
    graph = score.lattices.graph
    sources: dict[str, Path | None] = {name: graph.model.folder / name for name in _ACOUSTIC_FILES}
    sources |= {name: graph.language.folder / name for name in ("words.txt", "lexicon.txt", "G.fst")}
    sources |= {
        "HCLG.fst": graph.folder / "HCLG.fst",
        "rescore.fst": score.rescore and score.rescore.folder / "G.fst",
    }
    _copy(sources, folder)
    decode = replace(trial.system.decode, **json.loads((score.folder / "weights.json").read_text()))
    Card(trial.system.frontend, trial.system.train, decode, graph.language.manifests.settings.text).write(
        folder
    )


def export_details(trial: Trial, folder: Path) -> None:
    graph = next(iter(trial.scores.values())).lattices.graph
    sources: dict[str, Path | None] = {
        "unaligned.txt": graph.model.folder / "unaligned.txt",
        "guessed-train.txt": graph.model.lexicon.folder / "guessed.txt",
        "guessed-lm.txt": graph.language.folder / "guessed.txt",
    }
    for condition, score in trial.scores.items():
        files = (
            file for split in TESTED_SPLITS for file in (score.folder / split).rglob("*") if file.is_file()
        )
        sources |= {
            f"{condition}/{file.relative_to(score.folder)}": file for file in files if file.suffix != ".json"
        }
    _copy(sources, folder)


def _copy(sources: dict[str, Path | None], folder: Path) -> None:
    """A file that this system lacks is removed, lest one from an earlier config be taken for its own."""
    for name, source in sources.items():
        target = folder / name
        target.unlink(missing_ok=True)
        if source and source.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
