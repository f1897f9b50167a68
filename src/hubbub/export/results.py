"""A system's stored model, and the details of what it recognised."""

import json
import shutil
from dataclasses import asdict, fields, replace
from pathlib import Path

from hubbub.assessment import rater_model
from hubbub.card import Card
from hubbub.conditions.settings import CLEAN
from hubbub.corpus.manifests import read_utterances
from hubbub.frontend.bottleneck import ENCODER_FILES
from hubbub.inference.stored import FILLER, VARIANTS
from hubbub.lang.lexicon import Lexicon, load_lexicon, write_lexicon
from hubbub.lang.pronunciation_counts import load_counts, with_probabilities
from hubbub.plan.results import Export
from hubbub.plan.steps import TESTED_SPLITS
from hubbub.scoring import confidence
from hubbub.text.unspaced import settled

_TUNED = ("lm_weight", "word_penalty", "search_weight")
_ACOUSTIC_FILES = ("final.*", "group*", "tree", "topo", "phones.*", "word_boundary.int")


def export_model(step: Export, folder: Path) -> None:
    score = step.score
    graph = score.lattices.graph
    extras = {extra.rule: extra.folder for extra in step.extras}
    sources = {path.name: path for pattern in _ACOUSTIC_FILES for path in graph.model.folder.glob(pattern)}
    sources |= {name: graph.language.folder / name for name in ("words.txt", "lexicon.txt", "G.fst")}
    sources["HCLG.fst"] = graph.folder / "HCLG.fst"
    sources[confidence.FILE] = score.folder / "dev" / confidence.FILE
    if graph.filler:
        sources[FILLER] = graph.filler.folder / FILLER
    if bottleneck := score.lattices.features.bottleneck:
        sources |= {name: bottleneck / name for name in ENCODER_FILES}
    if "assess" in extras:
        sources |= {name: path for name in rater_model.FILES if (path := extras["assess"] / name).exists()}
    if score.rescore:
        sources["rescore.fst"] = score.rescore.folder / "G.fst"
    tuned = json.loads((score.folder / "dev" / "outcome.json").read_text())["metrics"]
    if "spot" in extras:
        tuned |= json.loads((extras["spot"] / "dev" / "metrics.json").read_text())
    system = step.system
    tracking = system.backgrounds
    if tracking and (learnt := score.lattices.backgrounds):
        sources |= {name: learnt.folder / name for name in ("backgrounds.json", "backgrounds.mat")}
        tracking = replace(tracking, labels=None, switch_cost=tuned["switch_cost"])
    _copy(sources, folder)
    if graph.pronunciation_probabilities:
        variants = {
            word: entry for word, entry in load_lexicon(folder / "lexicon.txt").entries.items() if entry[1:]
        }
        write_lexicon(
            with_probabilities(Lexicon(variants), load_counts(graph.model.folder)), folder / VARIANTS
        )
    lexicon = graph.language.settings
    corpus = graph.language.manifests
    on_card = {key.name for key in fields(Card)}
    others = {key: value for key, value in asdict(system).items() if key not in on_card}
    card = Card(
        frontend=system.frontend,
        decode=replace(system.decode, **{name: tuned[name] for name in _TUNED}),
        backgrounds=tracking,
        text=settled(
            corpus.settings.text, (" ".join(u.words) for u in read_utterances(corpus.folder, "train"))
        ),
        train=asdict(system.train),
        config={"corpus": step.corpus, "system": step.name, **others},
        spelling=lexicon.without_files,
        vowels=lexicon.vowels,
        stress=system.stress,
        spot_filler=system.spot.filler if system.spot else "phones",
        spot_threshold=tuned.get("spot_threshold"),
        unadapted_spot_threshold=tuned.get("unadapted_spot_threshold"),
        combined_spot_threshold=tuned.get("combined_spot_threshold"),
    )
    card.write(folder)


def export_details(step: Export, folder: Path) -> None:
    graph = step.score.lattices.graph
    sources = {
        name: graph.model.folder / name for name in ("unaligned.txt", "repaired.txt", "label_changes.tsv")
    }
    if graph.model.lexicons:
        sources["guessed-train.txt"] = graph.model.lexicons[0].folder / "guessed.txt"
    sources["guessed-lm.txt"] = graph.language.folder / "guessed.txt"
    for condition, scored in [*step.scores.items(), *((CLEAN, extra) for extra in step.extras)]:
        files = (file for split in TESTED_SPLITS for file in (scored.folder / split).rglob("*"))
        sources |= {f"{condition}/{f.relative_to(scored.folder)}": f for f in files if f.suffix != ".json"}
    _copy({name: source for name, source in sources.items() if source.is_file()}, folder)


def _copy(sources: dict[str, Path], folder: Path) -> None:
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
