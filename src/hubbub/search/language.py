"""A language model's folder: its ARPA file, G, lexicon and figures."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hubbub.kaldi.fst import write_fst
from hubbub.lang import arpa
from hubbub.lang.build import build_lexicon, build_lm, training_text
from hubbub.lang.lexicon import Lexicon, write_lexicon
from hubbub.lang.pieces import Segmentation, as_tokens
from hubbub.lang.settings import LexiconSettings, Lm, Ngram, Stress
from hubbub.lang.subwords import learn_subwords, load_segmentation, save_segmentation
from hubbub.lang.vocabulary import Vocabulary
from hubbub.search.graphs import arpa_graph
from hubbub.text.settings import TextSettings

ARPA = "lm.arpa"


@dataclass(frozen=True)
class LanguageWriter:
    train: Sequence[Sequence[str]]
    dev: Sequence[Sequence[str]]
    text: TextSettings
    encoding: str
    pronouncing: LexiconSettings
    stress: Stress = Stress()

    def write(self, lm: Lm, folder: Path) -> Mapping[str, float]:
        """A model to decode with. Returns its figures."""
        folder.mkdir(exist_ok=True)
        if isinstance(lm, Ngram) and lm.units == "subwords":
            segmentation, lexicon = self._subwords(lm, folder)
            figures = self._write_arpa(lm, segmentation, folder)
        else:
            segmentation = {}
            figures = self._write_arpa(lm, segmentation, folder)
            lexicon = self._pronounce(arpa.vocabulary(folder / ARPA), folder)
        write_lexicon(lexicon, folder / "lexicon.txt")
        vocabulary = Vocabulary.of(lexicon)
        vocabulary.write(folder / "words.txt")
        self._write_grammar(vocabulary, segmentation, folder)
        return figures

    def write_for_rescoring(self, lm: Lm, decoded_with: Path, folder: Path) -> None:
        """With the words, pieces and numbering of the model in `decoded_with`."""
        segmentation = load_segmentation(decoded_with)
        self._write_arpa(lm, segmentation, folder)
        self._write_grammar(Vocabulary.read(decoded_with / "words.txt"), segmentation, folder)

    def _subwords(self, lm: Ngram, folder: Path) -> tuple[Segmentation, Lexicon]:
        """The lexicon lists the pieces, and also every word."""
        counts = Counter(chain.from_iterable(training_text(lm, self.train, self.text, self.encoding)))
        words = self._pronounce(list(counts), folder)
        segmentation, pieces = learn_subwords(counts, words, lm)
        save_segmentation(segmentation, folder)
        return segmentation, Lexicon({**words.entries, **pieces.entries})

    def _pronounce(self, words: Sequence[str], folder: Path) -> Lexicon:
        guessed = folder / "guessed.txt"
        return build_lexicon(self.pronouncing, words, self.text, self.encoding, guessed, self.stress)

    def _write_arpa(self, lm: Lm, segmentation: Segmentation, folder: Path) -> Mapping[str, float]:
        figures = build_lm(lm, self.train, self.dev, self.text, self.encoding, folder / ARPA, segmentation)
        if segmentation:
            figures = {**figures, "pieces": len(set(chain.from_iterable(segmentation.values())))}
        (folder / "figures.json").write_text(json.dumps(figures))
        return figures

    def _write_grammar(self, vocabulary: Vocabulary, segmentation: Segmentation, folder: Path) -> None:
        sentences = (as_tokens(words, segmentation) for words in self.train)
        write_fst(arpa_graph(folder / ARPA, vocabulary, sentences), folder / "G.fst")
