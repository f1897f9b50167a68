"""From a config to its steps."""

from dataclasses import replace

from hubbub.conditions.settings import CLEAN
from hubbub.config.model import Config
from hubbub.inference.settings import Decoding
from hubbub.lang.settings import Keywords, dev_chooses_units
from hubbub.plan.models import ModelPlan, label_in
from hubbub.plan.results import Describe, Export, ScoreHypotheses, Tables
from hubbub.plan.step import KINDS, named_paths
from hubbub.plan.steps import (
    TESTED_SPLITS,
    TRAINED_SPLITS,
    Assess,
    Decode,
    Extract,
    Graph,
    Language,
    Score,
    Spot,
    SpotLattices,
    Train,
    TrainBackgrounds,
    TuneFiller,
    TuneUnits,
)
from hubbub.system import System
from hubbub.training.settings import Stored

__all__ = ["KINDS", "Plan"]  # Only with this module are all kinds of step declared.


class Plan(ModelPlan):
    def __init__(self, config: Config, *, cluster: bool = False) -> None:
        super().__init__(config, cluster=cluster)
        self.exports = {
            (corpus, name): self._export(corpus, name)
            for corpus in config.corpora
            for name, system in self.grid.systems.items()
            if not system.hypotheses
        }
        rivals = tuple(
            self.add(ScoreHypotheses(label=f"{corpus}/{name}", corpus=check, name=name, file=file))
            for corpus, check in self.checks.items()
            for name, system in self.grid.systems.items()
            if (file := system.hypotheses_for(corpus))
        )
        self.descriptions = {
            name: self.add(
                Describe(label=name, corpus=check, training={CLEAN: check, **self.trained_on[name]})
            )
            for name, check in self.checks.items()
        }
        tables = Tables(
            label="and report",
            exports=tuple(self.exports.values()),
            rivals=rivals,
            corpora=tuple(self.checks.values()),
            views=self.grid.views,
            rates=self.grid.rates,
            samples=config.report_samples,
            descriptions=tuple(self.descriptions.values()),
            inputs=tuple(named_paths(config)),
        )
        self.tables = self.add(tables)

    def _export(self, corpus: str, name: str) -> Export:
        system = self.grid.systems[name]
        scores = {each: self._score(corpus, name, each) for each in self.grid.tested_in[name]}
        label = f"{corpus}/{name}"
        extras: list[Spot | Assess] = []
        if system.spot:
            decoded = scores[CLEAN].lattices
            keywords = self.keywords(corpus, system.spot.keywords, system)
            spot = Spot(
                label=label,
                model=decoded.model,
                settings=Decoding(adapt=system.decode.adapt, event_cost=system.decode.event_cost),
                backgrounds=decoded.backgrounds,
                tracking=decoded.tracking,
                baseline=self.add(SpotLattices(label=label, score=scores[CLEAN], keywords=keywords)),
                filler=system.spot.filler,
                reference=self.aligned(corpus, TESTED_SPLITS),
            )
            extras.append(self.add(spot))
        if system.assess:
            parts = (TRAINED_SPLITS, TESTED_SPLITS)
            network = self.bottleneck(corpus, system.for_test_in(next(iter(scores))))
            assess = Assess(
                label=label,
                model=next(iter(scores.values())).lattices.model,
                settings=Decoding(),
                features=tuple(
                    self.features(corpus, CLEAN, splits, system.frontend, network) for splits in parts
                ),
                lexicons=tuple(self.lexicon(corpus, splits, system) for splits in parts),
                phone_scores=self.config.corpora[corpus].phone_scores,
            )
            extras.append(self.add(assess))
        export = Export(
            label=label, corpus=corpus, name=name, system=system, scores=scores, extras=tuple(extras)
        )
        return self.add(export)

    def _score(self, corpus: str, name: str, condition: str) -> Score:
        system = self.grid.systems[name].for_test_in(condition)
        label = label_in(f"{corpus}/{name}", condition)
        words = {each: self._isolated(each) for each in self.grid.tested_in[name]}
        keywords = (*filter(None, words.values()), *([system.spot.keywords] if system.spot else []))
        model = self.stages(label, corpus, system, tuple(dict.fromkeys(keywords)))[-1]
        language, rescore = self._languages(corpus, system, model, words[condition])
        backgrounds = self._backgrounds(label, corpus, system, model)
        tracking = system.backgrounds and replace(system.backgrounds, condition=None)

        network = self.bottleneck(corpus, system)

        def features(condition: str) -> Extract:
            return self.features(
                corpus, condition, TESTED_SPLITS, system.frontend, network, through_rate=system.test_rate
            )

        filler = None
        if system.fillers and (words[condition] or system.fillers.continuous):
            # One choice for all the conditions with this grammar, as a user would have to make.
            alike = [
                c for c in words if words[c] == words[condition] and (c == condition or not system.matched)
            ]
            fill = TuneFiller(
                label=f"{corpus}/{name}",
                model=model,
                settings=Decoding(adapt=system.decode.adapt, event_cost=system.decode.event_cost),
                backgrounds=backgrounds,
                tracking=tracking,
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
            tracking=tracking,
            graph=self.add(graph),
            features=features(condition),
            lexicon=self.lexicon(corpus, TESTED_SPLITS, system) if system.decode.supervised else None,
            shards=self.shards,
        )
        return self.add(
            Score(label=label, lattices=self.add(lattices), rescore=rescore, settings=system.decode)
        )

    def _isolated(self, condition: str) -> Keywords | None:
        words = None if condition == CLEAN else self.grid.conditions[condition].words
        return words.keywords if words else None

    def _languages(
        self, name: str, system: System, model: Train, isolated: Keywords | None
    ) -> tuple[Language, Language | None]:
        """To decode with, and to rescore with."""
        corpus = self.config.corpora[name]
        lm, larger = ("isolated", None) if isolated else corpus.lms_for(system)
        language = Language(
            label=name,
            manifests=self.checks[name],
            settings=corpus.pronouncing_for(system),
            stress=system.stress,
            lm=lm,
            isolated=self.keywords(name, isolated) if isolated else None,
        )
        chosen = language = self.add(language)
        if dev_chooses_units(lm):
            network = self.bottleneck(name, system)
            tuning = TuneUnits(
                label=name,
                manifests=language.manifests,
                settings=language.settings,
                lm=lm,
                candidates=language,
                model=model,
                features=self.features(name, CLEAN, TESTED_SPLITS, system.frontend, network),
            )
            chosen = self.add(tuning)
        return chosen, self.add(replace(language, lm=larger, words_from=chosen)) if larger else None

    def _backgrounds(
        self, label: str, corpus: str, system: System, model: Train
    ) -> TrainBackgrounds | Train | None:
        first = model.lineage[0]
        if isinstance(first.stage, Stored) and (first.stage.folder / "backgrounds.json").exists():
            return first
        return model.backgrounds or self.train_backgrounds(label, corpus, system, model)
