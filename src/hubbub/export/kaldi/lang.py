"""A `lang` folder: the run's phones, words, L and G."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hubbub.acoustic.phones import POSITIONS, PhoneSet
from hubbub.errors import InputError
from hubbub.export.kaldi.lexicon import KaldiLexicon
from hubbub.formats.kaldi_table import write_table
from hubbub.kaldi.fst import Fst, assemble, encode_sorted
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.vocabulary import UNKNOWN_WORD, Vocabulary
from hubbub.lang.words import END, START

BACKOFF = "#0"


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
    backoff_word = len(vocabulary.words)
    spelt = KaldiLexicon.of(lexicon, phones, event_cost)
    symbols = [*phones.symbols, *spelt.disambiguation_symbols]
    entries = dict.fromkeys(
        (each.word, each.phones) for each in (spelt.silence, *spelt.events, *spelt.entries)
    )

    write_table(folder / "phones.txt", ((symbol, n) for n, symbol in enumerate(symbols)))
    write_table(folder / "words.txt", ((word, n) for n, word in enumerate(words)))
    write_table(folder / "oov.txt", [[UNKNOWN_WORD]])
    write_table(folder / "oov.int", [[vocabulary.number(UNKNOWN_WORD)]])
    write_table(folder / "phones/wdisambig.txt", [[BACKOFF]])
    write_table(folder / "phones/wdisambig_words.int", [[backoff_word]])
    write_table(folder / "phones/wdisambig_phones.int", [[symbols.index(BACKOFF)]])
    write_table(folder / "phones/align_lexicon.int", ((word, word, *numbers) for word, numbers in entries))
    write_table(
        folder / "phones/align_lexicon.txt",
        ((words[word], words[word], *(symbols[n] for n in numbers)) for word, numbers in entries),
    )
    # Kaldi takes word boundaries to promise that each entry begins and ends a word, which pieces do not.
    _write_phone_sets(folder / "phones", phones, symbols, word_boundaries=not vocabulary.has_pieces)
    (folder / "topo").write_text(phones.topology())
    (folder / "L.fst").write_bytes(encode_sorted(spelt.fst(), "olabel"))
    (folder / "L_disambig.fst").write_bytes(encode_sorted(spelt.fst(backoff_word), "olabel"))

    arcs = grammar.arcs.copy()
    arcs["olabel"] = np.array(list(map(vocabulary.number, grammar_words.words)))[arcs["olabel"]]
    arcs["ilabel"] = np.where(arcs["olabel"] == 0, backoff_word, arcs["olabel"])
    relabelled = assemble(grammar.sources, arcs, grammar.states["final"], grammar.start)
    (folder / "G.fst").write_bytes(encode_sorted(relabelled, "ilabel"))


def _write_phone_sets(
    folder: Path, phones: PhoneSet, symbols: Sequence[str], *, word_boundaries: bool
) -> None:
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
        "extra_questions": [silence, *phones.stresses, *phones.positions],
    }
    if word_boundaries:
        tables["word_boundary"] = [[n, POSITIONS.get(phones[n].position, "nonword")] for n in numbers]
    for name, rows in tables.items():
        write_table(folder / f"{name}.int", rows)
        write_table(
            folder / f"{name}.txt", ([symbols[n] if isinstance(n, int) else n for n in row] for row in rows)
        )
    for name, members in lists.items():
        write_table(folder / f"{name}.csl", [[":".join(map(str, members))]])
