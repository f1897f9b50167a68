"""A model's folder. Each large file is opened when it is first needed, and none is trusted unchecked."""

import logging
import struct
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hubbub.acoustic.model import ModelFileError
from hubbub.backgrounds.settings import Backgrounds
from hubbub.card import Card
from hubbub.digests import file_digest
from hubbub.errors import InputError
from hubbub.inference.settings import SystemFiles
from hubbub.inference.system import TrainedSystem
from hubbub.kaldi.fst import Fst, read_fst
from hubbub.lang.lexicon import Lexicon, load_lexicon
from hubbub.lang.pieces import is_piece
from hubbub.lang.vocabulary import Vocabulary
from hubbub.scoring import confidence

if TYPE_CHECKING:
    from hubbub.assessment.rater_model import RaterModel
    from hubbub.fillers.graphs import Filler

log = logging.getLogger(__name__)

VARIANTS = "variants.txt"
"""The words with several pronunciations, and the probabilities that those have in the graph."""
FILLER = "filler.json"
_OPTIONAL = (
    "final.alimdl",
    "final.net",
    "groups.json",
    "rescore.fst",
    "assessor*.json",
    confidence.FILE,
    VARIANTS,
    FILLER,
)
"""Files that change the results just by being there."""
_CHECKED_STATES = 50_000


class Language(NamedTuple):
    """What can be recognised."""

    graph: Fst
    vocabulary: Vocabulary
    units: Callable[[], Lexicon]
    """It is slow to read, and not always needed."""
    grammars: tuple[Path, Path] | None
    """The graph's language model, and the one that takes its place in the lattices."""
    folder: TemporaryDirectory[str] | None = None
    """That of temporary `grammars`, which so last as long as anything uses them."""


class StoredModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = card = Card.read(folder)
        self._check_digests()
        backgrounds = folder if card.backgrounds else None
        files = SystemFiles(
            card.frontend,
            folder,
            card.decode,
            backgrounds,
            card.backgrounds or Backgrounds(),
            bottleneck=folder,
        )
        self.system = _read(folder, lambda _: TrainedSystem.load(files))
        if not all(card.files.values()) or not card.files:
            _read(folder, self._check_shapes)
        self.at_rate = cache(self._at_rate)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return _read(self.folder / "words.txt", Vocabulary.read)

    @cached_property
    def lexicon(self) -> Lexicon:
        """Of whole words."""
        return Lexicon({word: entry for word, entry in self.units.entries.items() if not is_piece(word)})

    @cached_property
    def units(self) -> Lexicon:
        """The words, and any pieces of words."""
        return _read(self.folder / "lexicon.txt", load_lexicon)

    @cached_property
    def weighted_units(self) -> Lexicon:
        """As the graph has them."""
        path = self.folder / VARIANTS
        return Lexicon({**self.units.entries, **(_read(path, load_lexicon).entries if path.exists() else {})})

    @cached_property
    def filler(self) -> "Filler":
        """The graph's."""
        from hubbub.fillers.graphs import Filler

        if (self.folder / FILLER).exists():
            return _read(self.folder, Filler.load)
        if self.card.config.get("fillers"):
            log.warning(
                "With added words this model decodes without its fillers. Train it anew to keep them."
            )
        return Filler()

    @cached_property
    def calibration(self) -> confidence.Calibration | None:
        path = self.folder / confidence.FILE
        return _read(path, confidence.Calibration.load) if path.exists() else None

    @property
    def can_transcribe(self) -> bool:
        return not self.card.files or "HCLG.fst" in self.card.files

    @cached_property
    def graph(self) -> Fst:
        if not self.can_transcribe:
            raise InputError(
                f"{self.folder}: this model was trained to align, and has no language model. "
                "To transcribe, name it as `train.start` in a config, and `hubbub run` gives it one."
            )
        return _read(self.folder / "HCLG.fst", self._graph)

    @cached_property
    def language(self) -> Language:
        return Language(self.graph, self.vocabulary, lambda: self.units, self.grammars)

    @cached_property
    def raters(self) -> "RaterModel | None":
        from hubbub.assessment.rater_model import RaterModel

        return _read(self.folder, RaterModel.load)

    @cached_property
    def grammars(self) -> tuple[Path, Path] | None:
        paths = self.folder / "G.fst", self.folder / "rescore.fst"
        if not paths[1].exists():
            return None
        for path in paths:
            self.grammar(path.name)
        return paths

    def grammar(self, name: str) -> Fst:
        return _read(self.folder / name, self._graph)

    def _at_rate(self, rate: int) -> TrainedSystem:
        """For audio at `rate` Hz: over only the bands that it holds, if the front end keeps them apart."""
        frontend = self.card.frontend
        if rate >= 2 * frontend.top:
            return self.system
        if not (narrowed := self.system.at_rate(rate)):
            log.warning("Expect more errors at %d Hz: the model was made for %d Hz.", rate, frontend.rate)
        return narrowed or self.system

    def _check_digests(self) -> None:
        files = self.card.files
        for name, digest in files.items():
            if digest and _read(self.folder / name, file_digest) != digest:
                raise _damaged(self.folder / name, "it is not the file that the model was stored with")
        for path in (path for pattern in _OPTIONAL for path in self.folder.glob(pattern)):
            if files and path.name not in files:
                raise InputError(
                    f"{path}: the model was stored without this file. Move it out of the folder."
                )

    def _check_shapes(self, _: Path) -> None:
        """All that can be told of a model that was stored without digests."""
        model = self.system.acoustic
        model.check_shapes(self.system.extractor.delta_projection().shape[1])
        backgrounds = self.system.backgrounds
        if backgrounds and backgrounds.transforms.shape[1:] != (model.gmm.dim, model.gmm.dim + 1):
            raise ModelFileError("backgrounds.mat", "it does not fit final.mdl")
        whole = (self.folder / "lexicon.txt").read_bytes().endswith(b"\n")
        if not whole or Vocabulary.of(self.units) != self.vocabulary:
            raise ModelFileError("lexicon.txt", "it does not fit words.txt")

    def _graph(self, path: Path) -> Fst:
        """The search trusts its graph, so one that is cut short or is another model's must not reach it."""
        graph = read_fst(path)
        last = graph.states[-1]
        if int(last["first"]) + int(last["count"]) != len(graph.arcs) or graph.start >= len(graph.states):
            raise ValueError("it is cut short")
        sampled = np.arange(0, len(graph.states), len(graph.states) // _CHECKED_STATES + 1)
        sampled = sampled[graph.states["count"][sampled] > graph.states["epsilons"][sampled]]
        arcs = graph.arcs[graph.states["first"][sampled] + graph.states["epsilons"][sampled]]
        if arcs["olabel"].max(initial=0) >= len(self.vocabulary.words):
            raise ValueError("it does not fit words.txt")
        if path.stem == "HCLG":  # A state's first such arc is its self-loop, whose weight the model sets.
            loops = arcs[arcs["next"] == sampled]
            costs = self.system.acoustic.hmms.cost
            if arcs["ilabel"].max() >= len(costs) or not np.allclose(
                loops["weight"], costs[loops["ilabel"]], atol=1e-5
            ):
                raise ValueError("it does not fit final.mdl")
        return graph


def _read[T](path: Path, reader: Callable[[Path], T]) -> T:
    try:
        return reader(path)
    except OSError as error:
        raise _damaged(error.filename or path, str(error.strerror)) from None
    except ModelFileError as error:
        raise _damaged(path / error.name, error.cause) from None
    except (ValueError, LookupError, TypeError, RuntimeError, struct.error) as error:
        raise _damaged(path, str(error).partition("\n")[0]) from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path}: the model is damaged ({cause}). Copy its whole folder again.")
