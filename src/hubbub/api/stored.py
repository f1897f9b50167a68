"""A model's folder. Each large file is opened when it is first needed."""

import logging
import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hubbub.acoustic.model import AcousticModel, Mixtures
from hubbub.backgrounds.settings import USUAL_SWITCH_COST, Backgrounds
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.card import Card
from hubbub.errors import InputError
from hubbub.frontend.projections import heard_at, with_deltas
from hubbub.kaldi.fst import Fst, read_fst
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.recognition.passes import Decoder
from hubbub.workers import Workers

log = logging.getLogger(__name__)

_CHECKED_ARCS = 100_000


@dataclass(frozen=True, eq=False)
class Stored:
    folder: Path
    card: Card
    acoustic: AcousticModel
    backgrounds: BackgroundModel | None
    workers: Workers
    _by_rate: dict[int, "Stored"] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def open(cls, folder: Path, workers: Workers) -> "Stored":
        card, acoustic = Card.read(folder), read(folder, _acoustic)
        backgrounds = read(folder, BackgroundModel.load) if card.backgrounds else None
        if acoustic.projection.shape != (acoustic.gmm.dim, with_deltas(card.frontend).shape[1]):
            raise InputError(f"{folder}: the model's front end, final.mat and final.mdl do not fit together.")
        return cls(folder, card, acoustic, backgrounds, workers)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return read(self.folder / "words.txt", Vocabulary.read)

    @cached_property
    def lexicon(self) -> Lexicon:
        return read(self.folder / "lexicon.txt", load_lexicon)

    @cached_property
    def graph(self) -> Fst:
        return read(self.folder / "HCLG.fst", self._graph)

    @cached_property
    def grammars(self) -> tuple[Path, Path] | None:
        """The graph's language model, and the one that takes its place in the lattices."""
        paths = self.folder / "G.fst", self.folder / "rescore.fst"
        if not paths[1].exists():
            return None
        for path in paths:
            read(path, self._graph)
        return paths

    @property
    def following(self) -> Backgrounds:
        return self.card.backgrounds or Backgrounds()

    @property
    def switch_cost(self) -> float:
        return USUAL_SWITCH_COST if self.following.switch_cost is None else self.following.switch_cost

    @cached_property
    def unadapted(self) -> "Stored":
        """With the mixtures for a stranger, and no transform for any speaker."""
        old, decode = self.acoustic, replace(self.card.decode, adapt=False, mllr=False)
        groups = {name: Mixtures(own.unadapted or own.gmm, None) for name, own in old.groups.items()}
        acoustic = replace(old, gmm=old.unadapted or old.gmm, unadapted=None, groups=groups, network=None)
        return replace(self, card=replace(self.card, decode=decode), acoustic=acoustic)

    def decoder(self, graph: Fst) -> Decoder:
        return Decoder(
            self.acoustic, graph, self.card.decode, self.workers, self.backgrounds, self.card.backgrounds
        )

    def at_rate(self, rate: int) -> "Stored":
        """For audio at `rate` Hz: over only the bands that it holds, if the front end keeps them apart."""
        frontend = self.card.frontend
        if rate >= 2 * frontend.top:
            return self
        if rate not in self._by_rate:
            kept = heard_at(rate, self.acoustic.projection, frontend)
            if kept.any() and not self.backgrounds:
                self._by_rate[rate] = replace(self, acoustic=self.acoustic.marginal(kept))
            else:
                self._by_rate[rate] = self
                log.warning("Expect more errors at %d Hz: the model was made for %d Hz.", rate, frontend.rate)
        return self._by_rate[rate]

    def _graph(self, path: Path) -> Fst:
        """The search trusts its graph, so a file that was cut short must not reach it."""
        graph = read_fst(path)
        last, some = graph.states[-1], graph.arcs[:: len(graph.arcs) // _CHECKED_ARCS + 1]
        if int(last["first"]) + int(last["count"]) != len(graph.arcs) or graph.start >= len(graph.states):
            raise ValueError("it is cut short")
        inputs = len(self.acoustic.hmms.pdf if path.stem == "HCLG" else self.vocabulary.words)
        if some["ilabel"].max() >= inputs or some["olabel"].max() >= len(self.vocabulary.words):
            raise ValueError("it does not fit final.mdl and words.txt")
        return graph


def _acoustic(folder: Path) -> AcousticModel:
    model = AcousticModel.load(folder)
    if len(model.gmm.bounds) - 1 != model.hmms.pdf_count or model.hmms.phone.max() >= len(model.hmms.phones):
        raise ValueError("final.mdl does not fit phones.json")
    return model


def read[T](path: Path, reader: Callable[[Path], T]) -> T:
    try:
        return reader(path)
    except OSError as error:
        place, cause = error.filename or path, error.strerror
    except (ValueError, LookupError, TypeError, RuntimeError, struct.error) as error:
        place, cause = path, str(error).partition("\n")[0]
    raise InputError(f"{place}: the model is damaged ({cause}). Copy its whole folder again.")
