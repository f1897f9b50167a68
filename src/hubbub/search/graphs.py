"""Graphs of words (G), and their spelling in phones (L)."""

import math
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import SILENCE, UNKNOWN, PhoneSet
from hubbub.arrays import bounds_of
from hubbub.kaldi.binaries import run
from hubbub.kaldi.fst import Fst, assemble, make_arcs, read_fst
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.pieces import Unit
from hubbub.lang.vocabulary import UNKNOWN_WORD, Vocabulary
from hubbub.search.compose import LexiconFst, PhoneSequences, compose
from hubbub.search.expand import expand
from hubbub.search.subwords import inside_words, of_whole_words

WORD_COST = 1.0
"""Near the penalty that tuning usually chooses. Paid during the search, it keeps fewer paths alive."""
PAUSE_COST = 0.5
TIE_BREAK = 0.01  # Above rounding error, and far below any real difference in probability.


def make_lexicon_fst(
    lexicon: Lexicon, phones: PhoneSet, event_cost: float | None = None, extra: Sequence[PhoneSequences] = ()
) -> LexiconFst:
    """The phones of each word of the lexicon's Vocabulary, then of each `extra` label, and last of a pause.

    A pause is silence or, if there is an `event_cost`, any event.
    """

    def sequences(token: str) -> PhoneSequences:
        if token in phones.whole_words:
            return [([phones.whole_words[token]], WORD_COST)]
        unit = Unit.of(token)
        cost = WORD_COST * unit.begins
        return [
            (phones.spell(each.phones, unit.begins, unit.ends), cost - math.log(each.probability))
            for each in lexicon.entries[token]
        ]

    words = map(sequences, Vocabulary.of(lexicon).words[2:])
    events = [] if event_cost is None else [([event], event_cost) for event in phones.events.values()]
    pause = [([phones.number(SILENCE)], PAUSE_COST), *events]
    return LexiconFst.of([[(phones.spell([UNKNOWN]), WORD_COST)], *words, *extra, pause])


def compile_graph(words: Fst, lexicon_fst: LexiconFst, hmms: Hmms) -> Fst:
    """HCLG from G. A pause is a loop on a state of G, so it leaves the language model's history as it is."""
    entered = np.union1d(words.arcs["next"], [words.start]).astype(np.int32)
    entered = entered[~inside_words(words, lexicon_fst, hmms.phones)[entered]]
    loops = make_arcs(len(lexicon_fst.bounds) - 2, 0, 0.0, entered)
    sources, arcs = np.concatenate([words.sources, entered]), np.concatenate([words.arcs, loops])
    return expand(compose(assemble(sources, arcs, words.states["final"], words.start), lexicon_fst), hmms)


def transcripts_graph(transcripts: Sequence[Sequence[int]]) -> Fst:
    """A chain of words for each transcript. The start's epsilon arc with output n + 1 leads to chain n."""
    bounds = bounds_of([len(words) + 1 for words in transcripts]) + 1
    labels = np.array([word for words in transcripts for word in (0, *words)], np.int32)
    targets = np.arange(1, bounds[-1])
    sources, olabels = targets - 1, labels.copy()
    sources[bounds[:-1] - 1], olabels[bounds[:-1] - 1] = 0, np.arange(len(transcripts)) + 1
    finals = np.full(bounds[-1], np.inf)
    finals[bounds[1:] - 1] = 0
    return assemble(sources, make_arcs(labels, olabels, 0.0, targets), finals, 0)


def arpa_graph(arpa: Path, vocabulary: Vocabulary, sentences: Iterable[Sequence[str]]) -> Fst:
    """G, with epsilon arcs for backing off. N-grams with a word outside the vocabulary are left out.

    Where the model cannot part words that sound alike, the one that is commoner in `sentences` wins.
    """
    counts = np.bincount(
        [vocabulary.number(w) for words in sentences for w in words], minlength=len(vocabulary.words)
    )
    tie_breaks = TIE_BREAK * np.log((counts.max() + 1) / (counts + 1))
    tie_breaks[0] = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = tuple("<unused>" if word == UNKNOWN_WORD else word for word in vocabulary.words)
        Vocabulary((*words, "<backoff>", "<s>", "</s>")).write(folder / "words")
        (folder / "arpa").symlink_to(arpa.resolve())
        run(
            "arpa2fst", "--disambig-symbol=<backoff>", "--read-symbol-table=words", "arpa", "G", folder=folder
        )
        run("fstconvert", "--fst_type=const", "--fst_align", "G", "const", folder=folder)
        graph = read_fst(folder / "const")
        graph.arcs["ilabel"] = graph.arcs["olabel"]
        graph.arcs["weight"] += tie_breaks[graph.arcs["olabel"]]
        grammar = assemble(graph.sources, graph.arcs, graph.states["final"], graph.start)
    return of_whole_words(grammar, vocabulary) if vocabulary.has_pieces else grammar
