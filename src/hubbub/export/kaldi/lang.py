"""A `lang` folder: the run's phones, words, L and G, with Kaldi's disambiguation symbols."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.phones import POSITIONS, PhoneSet
from hubbub.errors import InputError
from hubbub.export.kaldi.tables import write_table
from hubbub.kaldi.fst import ARC, Fst, assemble, encode_sorted
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.vocabulary import UNKNOWN_WORD, Vocabulary
from hubbub.lang.words import END, START
from hubbub.search.compose import LexiconFst
from hubbub.search.graphs import make_lexicon_fst

BACKOFF = "#0"
_AFTER_WORD, _BEFORE_WORD = range(2)  # States of L.


class _Entry(NamedTuple):
    word: int
    phones: tuple[int, ...]
    cost: float
    disambiguation: int = 0
    """The n of the symbol #n that follows its phones, or 0 if it needs none."""


def write_lang(
    folder: Path,
    phones: PhoneSet,
    lexicon: Lexicon,
    grammar: Fst,
    grammar_words: Vocabulary,
    event_cost: float,
) -> None:
    """The `lexicon` has the words of the `grammar`, and may have more."""
    if BACKOFF in lexicon.entries:
        raise InputError(f"Kaldi reserves the word {BACKOFF}. Respell it with the corpus's `text.replace`.")
    vocabulary = Vocabulary.of(lexicon)
    words = [*vocabulary.words, BACKOFF, START, END]
    backoff_word = words.index(BACKOFF)
    lexicon_fst = make_lexicon_fst(lexicon, phones, event_cost)
    entries = _disambiguated([e for word in range(1, backoff_word) for e in _entries(lexicon_fst, word)])
    pauses = list(_entries(lexicon_fst, backoff_word))  # A pause has the label after the last word's.
    marks = [f"#{n}" for n in range(max(1, *(entry.disambiguation for entry in entries)) + 1)]
    symbols = ["<eps>", *(phone.symbol for phone in phones.phones), *marks]

    _write_phone_sets(folder / "phones", phones, symbols)
    write_table(folder / "phones.txt", zip(symbols, range(len(symbols)), strict=True))
    write_table(folder / "words.txt", zip(words, range(len(words)), strict=True))
    write_table(folder / "oov.txt", [[UNKNOWN_WORD]])
    write_table(folder / "oov.int", [[vocabulary.number(UNKNOWN_WORD)]])
    write_table(folder / "phones/wdisambig.txt", [[BACKOFF]])
    write_table(folder / "phones/wdisambig_words.int", [[backoff_word]])
    write_table(folder / "phones/wdisambig_phones.int", [[len(phones)]])
    listed = dict.fromkeys((entry.word, entry.phones) for entry in (*pauses, *entries))
    listed = dict.fromkeys((0 if word == backoff_word else word, numbers) for word, numbers in listed)
    write_table(folder / "phones/align_lexicon.int", ((word, word, *numbers) for word, numbers in listed))
    write_table(
        folder / "phones/align_lexicon.txt",
        ((words[word], words[word], *(symbols[n] for n in numbers)) for word, numbers in listed),
    )
    (folder / "topo").write_text(phones.topology())

    for name, backoff in (("L.fst", None), ("L_disambig.fst", backoff_word)):
        (folder / name).write_bytes(encode_sorted(_lexicon_fst(entries, pauses, phones, backoff), "olabel"))
    arcs = grammar.arcs.copy()
    arcs["olabel"] = np.array(list(map(vocabulary.number, grammar_words.words)))[arcs["olabel"]]
    arcs["ilabel"] = np.where(arcs["olabel"] == 0, backoff_word, arcs["olabel"])
    relabelled = assemble(grammar.sources, arcs, grammar.states["final"], grammar.start)
    (folder / "G.fst").write_bytes(encode_sorted(relabelled, "ilabel"))


def _entries(lexicon_fst: LexiconFst, label: int) -> Iterator[_Entry]:
    for row in range(lexicon_fst.bounds[label], lexicon_fst.bounds[label + 1]):
        numbers = lexicon_fst.symbols[row]
        yield _Entry(label, tuple(numbers[numbers > 0].tolist()), float(lexicon_fst.costs[row]))


def _disambiguated(entries: Sequence[_Entry]) -> list[_Entry]:
    """Homophones are numbered. As phones know their place in the word, no word is a prefix of another."""
    totals = Counter(entry.phones for entry in entries)
    seen: Counter[tuple[int, ...]] = Counter()
    numbered = []
    for entry in entries:
        seen[entry.phones] += totals[entry.phones] > 1
        numbered.append(entry._replace(disambiguation=seen[entry.phones]))
    return numbered


def _lexicon_fst(
    entries: Sequence[_Entry], pauses: Sequence[_Entry], phones: PhoneSet, backoff_word: int | None
) -> Fst:
    """L or, given the word #0, L_disambig. Between words may come events, and no two silences in a row."""
    silence, *events = pauses
    rows = [
        (_AFTER_WORD, 0, 0, 0.0, _BEFORE_WORD),
        (_AFTER_WORD, *silence.phones, 0, silence.cost, _BEFORE_WORD),
    ]
    rows += [(_BEFORE_WORD, *event.phones, 0, event.cost, _AFTER_WORD) for event in events]
    if backoff_word:
        rows.append((_BEFORE_WORD, len(phones), backoff_word, 0.0, _BEFORE_WORD))
    states = 2
    for entry in entries:
        labels = list(entry.phones)
        if backoff_word and entry.disambiguation:
            labels.append(len(phones) + entry.disambiguation)
        path = [_BEFORE_WORD, *range(states, states + len(labels) - 1), _AFTER_WORD]
        states += len(labels) - 1
        rows.append((path[0], labels[0], entry.word, entry.cost, path[1]))
        rows += [(path[n], labels[n], 0, 0.0, path[n + 1]) for n in range(1, len(labels))]
    finals = np.full(states, np.inf)
    finals[_BEFORE_WORD] = 0
    sources = np.array([row[0] for row in rows])
    return assemble(sources, np.array([row[1:] for row in rows], ARC), finals, _AFTER_WORD)


def _write_phone_sets(folder: Path, phones: PhoneSet, symbols: Sequence[str]) -> None:
    """Each as symbols and as numbers. They let Kaldi grow a tree of the kind that hubbub grows."""
    numbers = range(1, len(phones))
    silence = [n for n in numbers if not (phones[n].has_context or phones[n].kind)]
    lists = {
        "silence": silence,
        "nonsilence": [n for n in numbers if n not in silence],
        "optional_silence": [1],
        "context_indep": [n for n in numbers if not phones[n].has_context],
        "disambig": list(range(len(phones), len(symbols))),
    }
    tables: dict[str, Sequence[Sequence[int | str]]] = {
        **{name: [[n] for n in members] for name, members in lists.items()},
        "sets": phones.roots,
        "roots": [
            ["shared split" if phones[root[0]].has_context else "not-shared not-split", *root]
            for root in phones.roots
        ],
        "extra_questions": [silence, *phones.stresses, *phones.grouped(lambda phone: phone.position)],
        "word_boundary": [[n, POSITIONS.get(phones[n].position, "nonword")] for n in numbers],
    }
    for name, rows in tables.items():
        write_table(folder / f"{name}.int", rows)
        write_table(
            folder / f"{name}.txt", ([symbols[n] if isinstance(n, int) else n for n in row] for row in rows)
        )
    for name, members in lists.items():
        write_table(folder / f"{name}.csl", [[":".join(map(str, members))]])
