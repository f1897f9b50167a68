"""From a config to its steps."""

from dataclasses import dataclass, replace
from typing import cast

from hubbub.conditions.settings import CLEAN
from hubbub.config.model import Config
from hubbub.config.roster import Roster
from hubbub.corpus.freshness import changed
from hubbub.frontend.settings import Frontend
from hubbub.plan.step import Step
from hubbub.plan.steps import (
    Align,
    Check,
    Decode,
    Disturb,
    Extract,
    Follow,
    Graph,
    Language,
    Pronounce,
    Score,
    Train,
)
from hubbub.system import System

TRAINED_SPLITS = ("train",)
TESTED_SPLITS = ("dev", "test")


@dataclass(frozen=True)
class Trial:
    """One system on one corpus."""

    corpus: str
    name: str
    system: System
    scores: dict[str, Score]
    """By condition, clean first."""


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.roster = config, Roster.of(config)
        self.steps: dict[tuple[str, str], Step] = {}
        """By rule and key. A shared step bears the label of the first system that needs it."""
        self.trained_on: dict[str, dict[str, Check | Disturb]] = {name: {} for name in config.corpora}
        """For each corpus, its training manifests in each condition that is trained on."""
        self.checks = {
            name: self._add(
                Check(label=name, settings=corpus.reading, name=name, corpus=corpus, rates=self.roster.rates)
            )
            for name, corpus in config.corpora.items()
        }
        self.trials = {
            (corpus, name): self._trial(corpus, name)
            for corpus in config.corpora
            for name in self.roster.systems
        }

    def forget_changed_corpora(self) -> None:
        """Mark a corpus as unchecked if any of its files has changed, so that all that follows is redone."""
        for check in self.checks.values():
            if check.done.exists() and changed(check.folder):
                check.done.unlink()

    def _add[T: Step](self, step: T) -> T:
        return cast(T, self.steps.setdefault((step.rule, step.key), step))

    def _trial(self, corpus: str, name: str) -> Trial:
        system, scores = self.roster.systems[name], dict[str, Score]()
        for condition in self.roster.tested_in[name]:
            label = _label(f"{corpus}/{name}", condition)
            on_clean = (
                scores[CLEAN] if condition != CLEAN and self.roster.conditions[condition].events else None
            )
            scores[condition] = self._score(label, corpus, system.for_test_in(condition), condition, on_clean)
        return Trial(corpus, name, system, scores)

    def _score(self, label: str, name: str, system: System, condition: str, on_clean: Score | None) -> Score:
        corpus = self.config.corpora[name]
        lm, larger = system.lm or corpus.lm, system.rescore_lm or corpus.rescore_lm
        language = self._add(
            Language(label=name, manifests=self.checks[name], settings=corpus.pronouncing, lm=lm)
        )
        model = self._stages(label, name, system)[-1]
        graph = Graph(label=label, model=model, language=language, event_cost=system.decode.event_cost)
        lattices = Decode(
            label=label,
            graph=self._add(graph),
            features=self._features(name, condition, TESTED_SPLITS, system.frontend),
            settings=system.decode.without_weights,
            backgrounds=model.backgrounds or self._follow(label, name, system, model),
            following=system.backgrounds and replace(system.backgrounds, condition=None),
        )
        rescore = self._add(replace(language, lm=larger, words_from=language)) if larger else None
        return self._add(
            Score(
                label=label,
                lattices=self._add(lattices),
                rescore=rescore,
                settings=system.decode,
                on_clean=on_clean,
            )
        )

    def _stages(self, label: str, corpus: str, system: System) -> list[Train]:
        features, lexicons = self._training_data(corpus, system, system.train.condition)
        stages: list[Train] = []
        for stage in system.train.stages:
            before = stages[-1] if stages else None
            step = Train(
                label=f"{label} {stage.name}",
                features=features,
                lexicons=lexicons,
                stage=stage,
                events=system.train.events,
                before=before,
            )
            if before and stage.last and system.backgrounds and system.backgrounds.adaptive:
                follow = self._follow(label, corpus, system, before)
                step = replace(step, backgrounds=follow, per_speaker=system.backgrounds.per_speaker)
            stages.append(self._add(step))
        return stages

    def _follow(self, label: str, corpus: str, system: System, model: Train) -> Follow | None:
        if not system.backgrounds:
            return None
        features, lexicons = self._training_data(
            corpus, system, system.backgrounds.condition or system.train.condition
        )
        settings = system.backgrounds.for_learning
        return self._add(
            Follow(label=label, features=features, lexicons=lexicons, model=model, settings=settings)
        )

    def _training_data(
        self, corpus: str, system: System, condition: str
    ) -> tuple[tuple[Extract, ...], tuple[Pronounce, ...]]:
        corpora = system.train.corpora or (corpus,)
        features = tuple(self._features(name, condition, TRAINED_SPLITS, system.frontend) for name in corpora)
        for name, extract in zip(corpora, features, strict=True):
            self.trained_on[name][condition] = extract.manifests
        return features, tuple(self._lexicon(name, TRAINED_SPLITS) for name in corpora)

    def _lexicon(self, corpus: str, splits: tuple[str, ...]) -> Pronounce:
        settings = self.config.corpora[corpus].pronouncing
        return self._add(
            Pronounce(label=corpus, manifests=self.checks[corpus], splits=splits, settings=settings)
        )

    def _features(self, corpus: str, condition: str, splits: tuple[str, ...], frontend: Frontend) -> Extract:
        label = _label(f"{corpus} {' and '.join(splits)}", condition)
        manifests: Check | Disturb = self.checks[corpus]
        if condition != CLEAN:
            settings = replace(self.roster.conditions[condition], tested=True)
            source = self._aligned(corpus, splits) if settings.events else self.checks[corpus]
            sounds = settings.sounds_from(self.config.sounds)
            manifests = self._add(
                Disturb(label=label, source=source, splits=splits, condition=settings, sounds=sounds)
            )
        return self._add(Extract(label=label, manifests=manifests, splits=splits, frontend=frontend))

    def _aligned(self, corpus: str, splits: tuple[str, ...]) -> Align:
        """By the default recipe's triphones, so that every system is tested on the same audio."""
        usual = System()
        features = self._features(corpus, CLEAN, splits, usual.frontend)
        model = self._stages(corpus, corpus, usual)[1]
        return self._add(
            Align(
                label=features.label,
                features=(features,),
                lexicons=(self._lexicon(corpus, splits),),
                model=model,
            )
        )


def _label(name: str, condition: str) -> str:
    return name if condition == CLEAN else f"{name} ({condition})"
