"""How well a language model predicts held-out text."""

from collections.abc import Iterable, Iterator, Sequence

from hubbub.lang.arpa import ArpaEntry
from hubbub.lang.words import END, START


class Perplexity:
    """Keeps, of a model that streams past, only the n-grams that `sentences` can use."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self.sentences = [(START, *sentence, END) for sentence in sentences if sentence]
        self.weights: dict[tuple[str, ...], tuple[float, float]] = {}
        self.order = 0

    def watch(self, entries: Iterable[ArpaEntry]) -> Iterator[ArpaEntry]:
        """Pass `entries` on unchanged."""
        wanted: set[tuple[str, ...]] = set()
        for entry in entries:
            ngram = entry[0]
            if len(ngram) != self.order:
                self.order = n = len(ngram)
                wanted = {words[i : i + n] for words in self.sentences for i in range(len(words) - n + 1)}
            if ngram in wanted:
                self.weights[ngram] = entry[1:]
            yield entry

    def figures(self) -> dict[str, float]:
        """Perplexity over known words and sentence ends, and the percentage of words that are unknown."""
        if not self.sentences:
            return {}
        known = [
            self._log_probability(words[max(0, i + 1 - self.order) : i + 1])
            for words in self.sentences
            for i in range(1, len(words))
            if words[i : i + 1] in self.weights
        ]
        total = sum(len(words) - 2 for words in self.sentences)
        return {
            "perplexity": 10 ** min(-sum(known) / len(known), 99),
            "oov_rate": 100 * (total + len(self.sentences) - len(known)) / total,
        }

    def _log_probability(self, ngram: tuple[str, ...]) -> float:
        if ngram in self.weights:
            return self.weights[ngram][0]
        return self.weights.get(ngram[:-1], (0.0, 0.0))[1] + self._log_probability(ngram[1:])
