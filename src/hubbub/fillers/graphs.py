"""Graphs with fillers in them."""

import json
import math
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.phones import PhoneSet
from hubbub.errors import InputError
from hubbub.kaldi.fst import Fst, assemble, make_arcs
from hubbub.lang.lexicon import Lexicon
from hubbub.search.compose import PhoneSequences
from hubbub.search.graphs import compile_graph, make_lexicon_fst


@dataclass(frozen=True)
class Filler:
    kind: str = "none"
    cost: float = 0.0

    def save(self, folder: Path) -> None:
        (folder / "filler.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Filler":
        return cls(**json.loads((folder / "filler.json").read_text()))

    def sequences(self, phones: PhoneSet) -> PhoneSequences:
        """Any one of its units."""
        units = phones.fillers(self.kind)
        return [([unit], self.cost + math.log(len(units))) for unit in units]


def decoding_graph(
    grammar: Fst,
    lexicon: Lexicon,
    hmms: Hmms,
    event_cost: float,
    filler: Filler = Filler(),
) -> Fst:
    """HCLG, with any number of the filler's units before the grammar and after it."""
    _require_known(lexicon, hmms.phones)
    fillers = filler.sequences(hmms.phones)
    lexicon_fst = make_lexicon_fst(lexicon, hmms.phones, event_cost, [fillers] if fillers else [])
    return compile_graph(
        _between(grammar, len(lexicon.entries) + 2) if fillers else grammar, lexicon_fst, hmms
    )


def filler_loop(hmms: Hmms, filler: Filler, event_cost: float) -> Fst:
    """A graph of nothing but fillers and pauses."""
    state = np.zeros(1, np.int32)
    loop = assemble(state, make_arcs(2, 0, 0.0, state), np.zeros(1), 0)
    return compile_graph(
        loop, make_lexicon_fst(Lexicon({}), hmms.phones, event_cost, [filler.sequences(hmms.phones)]), hmms
    )


def _require_known(lexicon: Lexicon, phones: PhoneSet) -> None:
    """A few phones may be new to a model, but not most of those in the words."""
    counts = Counter(name for pronunciations in lexicon.entries.values() for name in pronunciations[0].phones)
    unknown = [name for name, _ in counts.most_common() if not phones.knows(name)]
    if 2 * sum(counts[name] for name in unknown) > counts.total():
        raise InputError(
            f"The model was not trained on the lexicon's phones, such as {' '.join(unknown[:8])}. "
            "A corpus must use the phone set of the model that it is tested with."
        )


def _between(grammar: Fst, label: int) -> Fst:
    before = len(grammar.states)
    after = len(grammar.states) + 1
    finals = grammar.states["final"]
    ends = np.flatnonzero(np.isfinite(finals))
    loops = make_arcs(np.array([label, label, 0]), 0, 0.0, np.array([before, after, grammar.start]))
    arcs = np.concatenate([grammar.arcs, loops, make_arcs(0, 0, finals[ends], np.full(len(ends), after))])
    sources = np.concatenate([grammar.sources, [before, after, before], ends])
    return assemble(sources, arcs, np.append(np.full(after, np.inf), 0), before)
