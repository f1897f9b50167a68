"""From a config to its steps."""

from dataclasses import dataclass, replace
from functools import cached_property

from hubbub.config.model import Config
from hubbub.corpus.freshness import changed
from hubbub.plan.step import Step
from hubbub.plan.steps import Check, Decode, Extract, Graph, Language, Pronounce, Score, Train
from hubbub.system import System

CLEAN = "clean"
TESTED_SPLITS = ("dev", "test")


@dataclass(frozen=True)
class Trial:
    """One system on one corpus."""

    corpus: str
    name: str
    system: System
    scores: dict[str, Score]
    """By condition."""


@dataclass(frozen=True)
class Plan:
    config: Config

    @cached_property
    def checks(self) -> dict[str, Check]:
        rates = tuple(sorted({system.frontend.rate for system in self.config.systems.values()}))
        return {
            name: Check(label=name, settings=corpus.reading, name=name, corpus=corpus, rates=rates)
            for name, corpus in self.config.corpora.items()
        }

    @cached_property
    def trials(self) -> dict[tuple[str, str], Trial]:
        return {
            (corpus, name): Trial(corpus, name, system, {CLEAN: _score(check, f"{corpus}/{name}", system)})
            for corpus, check in self.checks.items()
            for name, system in self.config.systems.items()
        }

    @cached_property
    def steps(self) -> dict[tuple[str, str], Step]:
        """By rule and key. A shared step bears the label of the first system that needs it."""
        scores = [score for trial in self.trials.values() for score in trial.scores.values()]
        return {(step.rule, step.key): step for score in reversed(scores) for step in score.walk()}

    def forget_changed_corpora(self) -> None:
        """Mark a corpus as unchecked if any of its files has changed, so that all that follows is redone."""
        for check in self.checks.values():
            if check.done.exists() and changed(check.folder):
                check.done.unlink()


def _score(check: Check, label: str, system: System) -> Score:
    corpus = check.corpus
    language = Language(
        label=check.label, manifests=check, settings=corpus.pronouncing, lm=system.lm or corpus.lm
    )
    larger = system.rescore_lm or corpus.rescore_lm
    lattices = Decode(
        label=label,
        graph=Graph(label=label, model=_model(check, label, system), language=language),
        features=Extract(label=check.label, manifests=check, splits=TESTED_SPLITS, frontend=system.frontend),
        settings=system.decode.without_weights,
    )
    rescore = replace(language, lm=larger, words_from=language) if larger else None
    return Score(label=label, lattices=lattices, rescore=rescore, settings=system.decode)


def _model(check: Check, label: str, system: System) -> Train:
    features = Extract(label=check.label, manifests=check, splits=("train",), frontend=system.frontend)
    lexicon = Pronounce(label=check.label, manifests=check, settings=check.corpus.pronouncing)
    model = None
    for stage in system.train.stages:
        model = Train(
            label=f"{label} {stage.name}", features=features, lexicon=lexicon, stage=stage, before=model
        )
    assert model
    return model
