"""The systems and conditions of a run: the config's own and those of its studies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from hubbub.card import Card
from hubbub.conditions.settings import CLEAN, Condition
from hubbub.config import tree
from hubbub.config.model import Config, Corpus, Study
from hubbub.config.names import name_problem
from hubbub.config.validate import Validator
from hubbub.environment import workflow_folder
from hubbub.errors import InputError
from hubbub.lang.settings import LexiconSettings, Lm
from hubbub.report.settings import View
from hubbub.system import System


@dataclass(frozen=True)
class ExperimentGrid:
    systems: dict[str, System]
    conditions: dict[str, Condition]
    tested_in: dict[str, tuple[str, ...]]
    """Each system's conditions, clean first."""
    views: dict[str, list[View]] = field(default_factory=dict)
    """Each study's tables."""

    @classmethod
    def of(cls, config: Config) -> "ExperimentGrid":
        """The config's own systems and conditions override a study's. Raises one InputError."""
        grid = cls(
            dict(config.systems),
            dict(config.conditions),
            dict.fromkeys(config.systems, _tested(config.conditions)),
        )
        problems: list[str] = []
        for study in config.studies:
            name = study.stem if isinstance(study, Path) else study
            parsed, found = _read_study(study) if isinstance(study, Path) else _packaged_study(study)
            problems += found or [f"Study {name}: {p}." for p in grid._admit(name, parsed, config)]
        problems = problems or [f"{problem}." for problem in grid._problems(config)]
        if problems:
            raise InputError("\n".join(dict.fromkeys(problems)))
        for name, system in grid.systems.items():
            if system.tested_in:
                grid.tested_in[name] = tuple(
                    sorted(set(system.tested_in), key=[CLEAN, *grid.conditions].index)
                )
            if system.train.start:
                grid.systems[name] = _with_stored(system, Card.read(system.train.start))
        return grid

    @property
    def rates(self) -> tuple[int, ...]:
        return tuple(sorted({system.frontend.rate for system in self.systems.values()}))

    @property
    def columns(self) -> dict[str, str]:
        """The metadata that every corpus's training split needs, each with a system that needs it."""
        return {
            column: name
            for name, system in reversed(self.systems.items())
            if not (system.train.corpora or system.train.speech)
            for column in filter(None, (*system.train.select, system.train.split_by))
        }

    def languages(self, corpus: Corpus) -> tuple[tuple[LexiconSettings, Lm], ...]:
        """Each lexicon and language model that some system tests a corpus with."""
        pairs = (
            (corpus.pronouncing_for(system), lm)
            for system in self.systems.values()
            for lm in corpus.lms_for(system)
            if lm
        )
        return tuple(dict.fromkeys(pairs))

    def _admit(self, name: str, study: Study, config: Config) -> Iterator[str]:
        if problem := name_problem(name) or (name == "wer" and "that name is taken"):
            yield problem
        systems = {key: system.on_encoder(config.study_encoder) for key, system in study.systems.items()}
        yield from _merge(self.systems, systems, config.systems)
        yield from _merge(self.conditions, study.conditions, config.conditions)
        conditions = {key: self.conditions[key] for key in study.conditions}
        yield from _lacking_sounds(conditions, config)
        tested = _tested(conditions)
        for system in study.systems:
            self.tested_in[system] = tuple(dict.fromkeys((*self.tested_in.get(system, ()), *tested)))
        self.views[name] = []
        for view in study.tables or (View(title="Word error rate (%)"),):
            stray_systems = {*view.systems, view.against} - {*study.systems, None}
            strays = stray_systems | (set(view.conditions) - set(tested))
            yield from (
                f"the table `{view.title}` names `{stray}`, which the study does not test" for stray in strays
            )
            shown = view.systems or tuple(systems)
            self.views[name].append(replace(view, systems=shown, conditions=view.conditions or tested))

    def _problems(self, config: Config) -> Iterator[str]:
        if CLEAN in self.conditions:
            yield f"conditions.{CLEAN}: that name is the untouched audio's"
        yield from _lacking_sounds(self.conditions, config)
        for name, settings in self.conditions.items():
            if settings.train_as not in (None, *self.conditions):
                yield f"conditions.{name}: `train_as`: there is no condition `{settings.train_as}`"
        for name, system in self.systems.items():
            yield from _unfit_languages(name, system, config)
            tracking = system.backgrounds
            named = {*system.tested_in, system.train.condition, tracking and tracking.condition}
            for condition in named - {None, CLEAN, *self.conditions}:
                known = ", ".join([CLEAN, *self.conditions])
                yield f"systems.{name}: there is no condition `{condition}`, only {known}"
            for corpus in set(system.train.corpora) - config.corpora.keys():
                yield f"systems.{name}: there is no corpus `{corpus}`, only {', '.join(config.corpora)}"
            for corpus in sorted(system.hypotheses if isinstance(system.hypotheses, dict) else ()):
                if corpus not in config.corpora:
                    yield f"systems.{name}: there is no corpus `{corpus}`, only {', '.join(config.corpora)}"
            if system.train.speech and not config.trained_by(system):
                native = str(system.train.speech == "native").lower()
                yield f"systems.{name}: it needs a corpus with `native: {native}`"
            if system.decode.supervised and not any(word in name for word in ("oracle", "supervised")):
                yield f"systems.{name}: it reads transcripts, so its name must hold `supervised` or `oracle`"
            if tracking and tracking.switching == "given" and not tracking.labels and "oracle" not in name:
                yield f"systems.{name}: it decodes with true labels, so its name must hold the word `oracle`"


def _unfit_languages(name: str, system: System, config: Config) -> Iterator[str]:
    for corpus_name, corpus in config.corpora.items():
        try:
            corpus.pronouncing_for(system)
            corpus.lms_for(system)
        except ValueError as error:
            yield f"systems.{name}, on the corpus {corpus_name}: {error}"


def _with_stored(system: System, card: Card) -> System:
    """What a stored model was made for takes the place of the system's own."""
    learnt = card.backgrounds and replace(card.backgrounds, condition=None, adaptive=False)
    return replace(
        system, frontend=card.frontend, stress=card.stress, backgrounds=system.backgrounds or learnt
    )


def _read_study(path: Path) -> tuple[Study, list[str]]:
    problems: list[str] = []
    return Validator(problems).build(tree.read_file(path, problems), Study, ()), problems


@cache  # A run makes its grid three times.
def _packaged_study(name: str) -> tuple[Study, list[str]]:
    return _read_study(workflow_folder() / "workflow" / "studies" / f"{name}.yaml")


def _tested(conditions: dict[str, Condition]) -> tuple[str, ...]:
    return CLEAN, *(name for name, condition in conditions.items() if condition.tested)


def _merge[T](known: dict[str, T], new: dict[str, T], overrides: dict[str, T]) -> Iterator[str]:
    for name, settings in new.items():
        if known.setdefault(name, settings) != settings and name not in overrides:
            yield f"another study gives `{name}` other settings"


def _lacking_sounds(conditions: dict[str, Condition], config: Config) -> Iterator[str]:
    for name, condition in conditions.items():
        try:
            condition.sounds_from(config.sounds)
        except ValueError as error:
            yield f"the condition `{name}` {error}"
