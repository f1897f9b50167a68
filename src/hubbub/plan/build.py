"""From a config to its steps."""

from dataclasses import dataclass, replace

from hubbub.conditions.settings import CLEAN
from hubbub.config.model import Config
from hubbub.corpus.freshness import changed
from hubbub.digests import Digests
from hubbub.lang.settings import Keywords
from hubbub.plan.models import TESTED_SPLITS, TRAINED_SPLITS, ModelPlan, label_in
from hubbub.plan.steps import Assess, Decode, Extract, Fill, Follow, Graph, Language, Score, Spot, Train
from hubbub.recognition.settings import Decoding
from hubbub.system import System
from hubbub.training.settings import Stored

__all__ = ["TESTED_SPLITS", "Plan", "Trial"]


@dataclass(frozen=True)
class Trial:
    """One system on one corpus."""

    corpus: str
    name: str
    system: System
    scores: dict[str, Score]
    """By condition. The first is that of the model that is stored."""
    extras: tuple[Spot | Assess, ...] = ()
    """Each has a `metrics.json` for each split of the untouched audio."""

    @property
    def stages(self) -> list[Train]:
        return next(iter(self.scores.values())).lattices.model.lineage


class Plan(ModelPlan):
    def __init__(self, config: Config, *, cluster: bool = False) -> None:
        super().__init__(config, cluster=cluster)
        self.trials = {
            (corpus, name): self._trial(corpus, name)
            for corpus in config.corpora
            for name in self.roster.systems
        }

    def forget_changed_corpora(self) -> None:
        """Mark a corpus as unchecked if any of its files has changed, so that all that follows is redone."""
        for check in self.checks.values():
            if check.done.exists() and changed(check.folder, Digests()):
                check.done.unlink()

    def _trial(self, corpus: str, name: str) -> Trial:
        system, scores = self.roster.systems[name], dict[str, Score]()
        for condition in self.roster.tested_in[name]:
            on_clean = (
                scores.get(CLEAN) if condition != CLEAN and self.roster.conditions[condition].events else None
            )
            scores[condition] = self._score(corpus, name, condition, on_clean)
        label, extras = f"{corpus}/{name}", list[Spot | Assess]()
        if system.spot:
            decoded = scores[CLEAN].lattices
            spot = Spot(
                label=label,
                model=decoded.model,
                settings=Decoding(adapt=system.decode.adapt),
                backgrounds=decoded.backgrounds,
                following=decoded.following,
                score=scores[CLEAN],
                keywords=self.keywords(corpus, system.spot.keywords, system.stress),
                filler=system.spot.filler,
                reference=self.aligned(corpus, TESTED_SPLITS),
            )
            extras.append(self.add(spot))
        if system.assess:
            parts = (TRAINED_SPLITS, TESTED_SPLITS)
            assess = Assess(
                label=label,
                model=next(iter(scores.values())).lattices.model,
                features=tuple(self.features(corpus, CLEAN, splits, system.frontend) for splits in parts),
                lexicons=tuple(self.lexicon(corpus, splits, system.stress) for splits in parts),
                phone_scores=self.config.corpora[corpus].phone_scores,
            )
            extras.append(self.add(assess))
        return Trial(corpus, name, system, scores, tuple(extras))

    def _score(self, corpus: str, name: str, condition: str, on_clean: Score | None) -> Score:
        system, label = (
            self.roster.systems[name].for_test_in(condition),
            label_in(f"{corpus}/{name}", condition),
        )
        words = {own: self._isolated(own) for own in self.roster.tested_in[name]}
        keywords = (*filter(None, words.values()), *([system.spot.keywords] if system.spot else []))
        model = self.stages(label, corpus, system, tuple(dict.fromkeys(keywords)))[-1]
        language, rescore = self._languages(corpus, system, words[condition])
        backgrounds = self._backgrounds(label, corpus, system, model)
        following = system.backgrounds and replace(system.backgrounds, condition=None)

        def features(condition: str) -> Extract:
            return self.features(
                corpus, condition, TESTED_SPLITS, system.frontend, through_rate=system.test_rate
            )

        filler = None
        if system.fillers and (words[condition] or system.fillers.continuous):
            # One choice for all the conditions with this grammar, as a user would have to make.
            alike = [
                c for c in words if words[c] == words[condition] and (c == condition or not system.matched)
            ]
            fill = Fill(
                label=f"{corpus}/{name}",
                model=model,
                settings=Decoding(adapt=system.decode.adapt, event_cost=system.decode.event_cost),
                backgrounds=backgrounds,
                following=following,
                language=language,
                features=tuple(map(features, alike)),
                fillers=system.fillers,
            )
            filler = self.add(fill)
        graph = Graph(
            label=label,
            model=model,
            language=language,
            event_cost=system.decode.event_cost,
            filler=filler,
            pronunciation_probabilities=system.decode.pronunciation_probabilities,
        )
        lattices = Decode(
            label=label,
            model=model,
            settings=system.decode.without_weights,
            backgrounds=backgrounds,
            following=following,
            graph=self.add(graph),
            features=features(condition),
            lexicon=self.lexicon(corpus, TESTED_SPLITS, system.stress) if system.decode.supervised else None,
            shards=self.shards,
        )
        return self.add(
            Score(
                label=label,
                lattices=self.add(lattices),
                rescore=rescore,
                settings=system.decode,
                on_clean=on_clean,
            )
        )

    def _isolated(self, condition: str) -> Keywords | None:
        words = None if condition == CLEAN else self.roster.conditions[condition].words
        return words.keywords if words else None

    def _languages(
        self, name: str, system: System, isolated: Keywords | None
    ) -> tuple[Language, Language | None]:
        """To decode with, and to rescore with."""
        corpus = self.config.corpora[name]
        language = Language(
            label=name,
            manifests=self.checks[name],
            settings=corpus.pronouncing,
            stress=system.stress,
            lm="isolated" if isolated else system.lm or corpus.lm,
            isolated=self.keywords(name, isolated) if isolated else None,
        )
        larger = None if isolated else system.rescore_lm or corpus.rescore_lm
        language = self.add(language)
        return language, self.add(replace(language, lm=larger, words_from=language)) if larger else None

    def _backgrounds(self, label: str, corpus: str, system: System, model: Train) -> Follow | Train | None:
        first = model.lineage[0]
        if isinstance(first.stage, Stored) and (first.stage.folder / "backgrounds.json").exists():
            return first
        return model.backgrounds or self.follow(label, corpus, system, model)
