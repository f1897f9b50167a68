"""Copying a system's files from work/ to results/."""

import json
import shutil
from dataclasses import asdict, fields, replace
from pathlib import Path

from hubbub.card import Card
from hubbub.conditions.settings import CLEAN
from hubbub.files import replacing, write_text
from hubbub.plan.build import TESTED_SPLITS, Trial

_ACOUSTIC_FILES = ("final.mdl", "final.alimdl", "final.mat", "final.net", "tree", "topo")
_PHONE_FILES = ("phones.txt", "phones.json", "word_boundary.int")
_RECORD = ".exported"


def export_model(trial: Trial, folder: Path) -> None:
    """The card is written last, so a folder that has one is whole."""
    score = next(iter(trial.scores.values()))
    graph, following = score.lattices.graph, trial.system.backgrounds
    sources = {name: graph.model.folder / name for name in (*_ACOUSTIC_FILES, *_PHONE_FILES)}
    sources |= {name: graph.language.folder / name for name in ("words.txt", "lexicon.txt", "G.fst")}
    sources |= {path.name: path for path in graph.model.folder.glob("group*")}
    extras = {extra.rule: extra.folder for extra in trial.extras}
    if "assess" in extras:
        sources["assessor.json"] = extras["assess"] / "assessor.json"
    sources["HCLG.fst"] = graph.folder / "HCLG.fst"
    if score.rescore:
        sources["rescore.fst"] = score.rescore.folder / "G.fst"
    tuned = json.loads((score.folder / "dev" / "outcome.json").read_text())["metrics"]
    if following and (learnt := score.lattices.backgrounds):
        sources |= {name: learnt.folder / name for name in ("backgrounds.json", "backgrounds.mat")}
        following = replace(following, labels=None, switch_cost=tuned["switch_cost"])
    spotted = json.loads((extras["spot"] / "dev" / "metrics.json").read_text()) if "spot" in extras else {}
    files = _copy(sources, folder)
    decode = replace(trial.system.decode, lm_weight=tuned["lm_weight"], word_penalty=tuned["word_penalty"])
    text = graph.language.manifests.settings.text
    system, lexicon = trial.system, graph.language.settings
    spelling = None if isinstance(lexicon.lexicon, Path) else replace(lexicon, pronunciations=None)
    rest = {
        key: value for key, value in asdict(system).items() if key not in {own.name for own in fields(Card)}
    }
    Card(
        frontend=system.frontend,
        decode=decode,
        backgrounds=following,
        text=text,
        train=asdict(system.train),
        config={"corpus": trial.corpus, "system": trial.name, **rest},
        spelling=spelling,
        vowels=lexicon.vowels,
        stress=system.stress,
        spot_filler=system.spot.filler if system.spot else "phones",
        spot_threshold=spotted.get("spot_threshold"),
        files=tuple(sorted(files)),
    ).write(folder)


def export_details(trial: Trial, folder: Path) -> None:
    graph = next(iter(trial.scores.values())).lattices.graph
    sources = {
        name: graph.model.folder / name for name in ("unaligned.txt", "repaired.txt", "label_changes.tsv")
    }
    if graph.model.lexicons:
        sources["guessed-train.txt"] = graph.model.lexicons[0].folder / "guessed.txt"
    sources["guessed-lm.txt"] = graph.language.folder / "guessed.txt"
    for condition, score in [*trial.scores.items(), *((CLEAN, extra) for extra in trial.extras)]:
        files = (file for split in TESTED_SPLITS for file in (score.folder / split).rglob("*"))
        sources |= {
            f"{condition}/{file.relative_to(score.folder)}": file for file in files if file.suffix != ".json"
        }
    _copy(sources, folder)


def _copy(sources: dict[str, Path], folder: Path) -> list[str]:
    """Copy and name those that exist.

    Only what an earlier export left is removed, lest it pass for a result.
    """
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / _RECORD
    for name in json.loads(record.read_text()) if record.exists() else ():
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    present = {name: source for name, source in sources.items() if source.is_file()}
    write_text(record, json.dumps(list(present)))
    for name, source in present.items():
        with replacing(folder / name) as draft:
            shutil.copyfile(source, draft)
    return list(present)
