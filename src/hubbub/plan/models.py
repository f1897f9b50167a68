"""The steps that lead up to a model: manifests, conditions, features, lexicons and stages."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from hubbub.conditions.settings import CLEAN
from hubbub.config.grid import ExperimentGrid
from hubbub.config.model import Config
from hubbub.encoder import RATE as ENCODER_RATE
from hubbub.frontend.settings import Frontend
from hubbub.lang.settings import Keywords
from hubbub.plan.step import Step
from hubbub.plan.steps import (
    TRAINED_SPLITS,
    Align,
    Augment,
    Check,
    CopyModel,
    Download,
    Encode,
    Extract,
    ExtractBottleneck,
    Pronounce,
    SelectKeywords,
    Train,
    TrainBackgrounds,
    TrainBottleneck,
)
from hubbub.system import System
from hubbub.training.settings import FillerModels, Rescorer, Stage, Stored

CLUSTER_SHARDS = 4


class ModelPlan:
    def __init__(self, config: Config, *, cluster: bool) -> None:
        self.config = config
        self.grid = ExperimentGrid.of(config)
        self.shards = config.shards or (CLUSTER_SHARDS if cluster else 1)
        """Of features, alignment and decoding, whose results do not depend on it."""
        self.steps: dict[tuple[str, str], Step] = {}
        """By rule and key. A shared step bears the label of the first system that needs it."""
        self.trained_on: dict[str, dict[str, Check | Augment]] = {name: {} for name in config.corpora}
        """For each corpus, its training manifests in each condition that is trained on."""
        self.checks = {
            name: self.add(
                Check(
                    label=name,
                    name=name,
                    corpus=corpus,
                    languages=self.grid.languages(corpus),
                    rates=self.grid.rates,
                    columns=self.grid.columns,
                )
            )
            for name, corpus in config.corpora.items()
        }

    def add[T: Step](self, step: T) -> T:
        return cast(T, self.steps.setdefault((step.rule, step.key), step))

    def stages(
        self,
        label: str,
        corpus: str,
        system: System,
        keywords: tuple[Keywords, ...] = (),
        count: int | None = None,
    ) -> list[Train]:
        """All of them, or the first `count`."""
        steps: list[Train] = []
        vowels = self.config.corpora[corpus].pronouncing_for(system).vowels
        fillers = FillerModels(vowels) if system.needs_fillers else None
        stages = system.train.stages(fillers)
        if system.frontend.encoder and not system.train.start and system.train.stage in ("lda_mllt", "sat"):
            # The alignment that the network learnt from spares training new monophones and triphones.
            steps = self.stages(label, corpus, system.for_first_alignment)
            stages = stages[2:]
        for stage in stages[:count]:
            before = steps[-1] if steps else None
            step: Train
            if isinstance(stage, Stored):
                step = CopyModel(label=f"{label} {stage.name}", stage=stage)
            else:
                features, lexicons = self._training_data(corpus, system, system.train.condition)
                step = Train(
                    label=f"{label} {stage.name}",
                    stage=stage,
                    features=features,
                    lexicons=lexicons,
                    material=system.train.material,
                    before=before,
                    shards=1 if isinstance(stage, Rescorer) else self.config.shards or 1,
                )
            if before and system.backgrounds and system.backgrounds.adaptive:
                last = isinstance(stage, Stage) and stage.last
                if (
                    learnt := self.train_backgrounds(label, corpus, system, before)
                    if last
                    else before.backgrounds
                ):
                    step = replace(step, backgrounds=learnt, per_speaker=system.backgrounds.per_speaker)
            if stage == fillers:
                step = replace(step, keywords=tuple(self.keywords(corpus, each) for each in keywords))
            steps.append(self.add(step))
        return steps

    def train_backgrounds(
        self, label: str, corpus: str, system: System, model: Train
    ) -> TrainBackgrounds | None:
        if not system.backgrounds:
            return None
        features, lexicons = self._training_data(
            corpus, system, system.backgrounds.condition or system.train.condition
        )
        settings = system.backgrounds.for_learning
        return self.add(
            TrainBackgrounds(
                label=label, features=features, lexicons=lexicons, model=model, settings=settings
            )
        )

    def lexicon(self, corpus: str, splits: tuple[str, ...], system: System = System()) -> Pronounce:
        settings = self.config.corpora[corpus].pronouncing_for(system)
        return self.add(
            Pronounce(
                label=corpus,
                manifests=self.checks[corpus],
                settings=settings,
                stress=system.stress,
                splits=splits,
            )
        )

    def keywords(self, corpus: str, keywords: Keywords, system: System = System()) -> SelectKeywords:
        settings = self.config.corpora[corpus].pronouncing_for(system)
        label = f"{corpus} keywords"
        return self.add(
            SelectKeywords(
                label=label,
                manifests=self.checks[corpus],
                settings=settings,
                stress=system.stress,
                keywords=keywords,
            )
        )

    def features(
        self,
        corpus: str,
        condition: str,
        splits: tuple[str, ...],
        frontend: Frontend,
        network: TrainBottleneck | Download | None = None,
        speed: float = 1.0,
        through_rate: int | None = None,
    ) -> Extract:
        """An encoder front end needs its `network`."""
        label = label_in(f"{corpus} {' and '.join(splits)}", condition)
        spectral = self.add(
            Extract(
                label=label if speed == 1 else f"{label} at speed {speed:g}",
                manifests=self.checks[corpus]
                if condition == CLEAN
                else self._augmented(label, corpus, condition, splits),
                splits=splits,
                frontend=frontend.spectral,
                speed=speed,
                through_rate=through_rate,
                shards=self.shards,
            )
        )
        if not network:
            return spectral
        encoder = network if isinstance(network, Download) else network.states[0].encoder
        return self.add(
            ExtractBottleneck(
                label=spectral.label,
                manifests=spectral.manifests,
                splits=splits,
                frontend=frontend,
                speed=speed,
                spectral=spectral,
                states=self._states(spectral, encoder),
                network=network,
            )
        )

    def bottleneck(self, corpus: str, system: System) -> TrainBottleneck | Download | None:
        """The step that has the network of a system's encoder front end, if it has one."""
        frontend = system.frontend
        if not frontend.encoder:
            return None
        encoder = self.add(
            Download(
                label=Path(frontend.encoder).name,
                encoder=frontend.encoder,
                layers=frontend.layers,
                stored=system.train.start,
            )
        )
        if encoder.stored:
            return encoder
        model = self.stages(corpus, corpus, system.for_first_alignment)[-1]
        states = tuple(self._states(features, encoder) for features in model.features)
        return self.add(
            TrainBottleneck(label=corpus, model=model, states=states, settings=frontend.bottleneck)
        )

    def _states(self, spectral: Extract, encoder: Download) -> Encode:
        """Of the same audio."""
        return self.add(
            Encode(
                label=spectral.label,
                manifests=spectral.manifests,
                splits=spectral.splits,
                encoder=encoder,
                speed=spectral.speed,
                through_rate=None if spectral.frontend.rate == ENCODER_RATE else spectral.frontend.rate,
                shards=self.shards,
            )
        )

    def aligned(self, corpus: str, splits: tuple[str, ...]) -> Align:
        """By the default recipe's triphones, so that every system is tested on the same audio."""
        usual = System()
        features = self.features(corpus, CLEAN, splits, usual.frontend)
        model = self.stages(corpus, corpus, usual, count=2)[-1]
        lexicons = (self.lexicon(corpus, splits),)
        return self.add(
            Align(
                label=features.label,
                features=(features,),
                lexicons=lexicons,
                model=model,
                shards=self.shards,
            )
        )

    def _augmented(self, label: str, corpus: str, name: str, splits: tuple[str, ...]) -> Augment:
        condition = self.grid.conditions[name]
        if splits == TRAINED_SPLITS and condition.train_as:
            condition = self.grid.conditions[condition.train_as]
        return self.add(
            Augment(
                label=label,
                source=self.aligned(corpus, splits) if condition.needs_word_times else self.checks[corpus],
                splits=splits,
                condition=condition.for_audio,
                sounds=condition.sounds_from(self.config.sounds),
                words=self.keywords(corpus, condition.words.keywords) if condition.words else None,
            )
        )

    def _training_data(
        self, corpus: str, system: System, condition: str
    ) -> tuple[tuple[Extract, ...], tuple[Pronounce, ...]]:
        features, lexicons = [], []
        network = self.bottleneck(corpus, system)
        for name in self.config.trained_by(system) or (corpus,):
            for speed in dict.fromkeys(system.train.speeds):
                features.append(
                    self.features(name, condition, TRAINED_SPLITS, system.frontend, network, speed)
                )
                lexicons.append(self.lexicon(name, TRAINED_SPLITS, system))
            self.trained_on[name][condition] = features[-1].manifests
        return tuple(features), tuple(lexicons)


def label_in(name: str, condition: str) -> str:
    return name if condition == CLEAN else f"{name} ({condition})"
