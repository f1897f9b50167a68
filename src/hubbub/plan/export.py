"""Copying a system's files from work/ to results/. Files of other names that lie there are left alone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from hubbub.plan.build import TESTED_SPLITS, Trial
from hubbub.plan.card import Card

_ACOUSTIC_FILES = (
    *("final.mdl", "final.alimdl", "final.mat", "tree", "topo"),
    *("phones.txt", "phones.json", "word_boundary.int"),
)


def export_model(trial: Trial, folder: Path) -> None:
    """The card is written last, so a folder that has one is whole."""
    score = next(iter(trial.scores.values()))
    graph = score.lattices.graph
    sources: dict[str, Path | None] = {name: graph.model.folder / name for name in _ACOUSTIC_FILES}
    sources |= {name: graph.language.folder / name for name in ("words.txt", "lexicon.txt", "G.fst")}
    sources |= {
        "HCLG.fst": graph.folder / "HCLG.fst",
        "rescore.fst": score.rescore.folder / "G.fst" if score.rescore else None,
    }
    follow = score.lattices.backgrounds
    sources |= {
        name: follow.folder / name if follow else None for name in ("backgrounds.json", "backgrounds.mat")
    }
    _copy(sources, folder)
    decode = replace(trial.system.decode, **json.loads((score.folder / "weights.json").read_text()))
    following = trial.system.backgrounds
    if following:
        tracked = json.loads((score.folder / "dev" / "outcome.json").read_text())["metrics"]
        following = replace(following, labels=None, switch_cost=tracked["switch_cost"])
    text = graph.language.manifests.settings.text
    Card(trial.system.frontend, trial.system.train, decode, following, text).write(folder)


def export_details(trial: Trial, folder: Path) -> None:
    graph = next(iter(trial.scores.values())).lattices.graph
    sources: dict[str, Path | None] = {
        **{
            name: graph.model.folder / name for name in ("unaligned.txt", "repaired.txt", "label_changes.tsv")
        },
        "guessed-train.txt": graph.model.lexicons[0].folder / "guessed.txt",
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
