"""Forced alignment with a stored model, and adapting to speakers by it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.api.anchors import biased_grammar
from hubbub.api.stored import Stored
from hubbub.arrays import Floats, Ints, bounds_of, owners
from hubbub.backgrounds.transforms import best_steady_path
from hubbub.events.tags import ONE_CLASS, classes_of, is_mark
from hubbub.frontend.features import Features
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.vocabulary import Vocabulary
from hubbub.recognition.passes import Decoder, Speech, Voice
from hubbub.search.align import Aligner, Find
from hubbub.search.substitute import Spellings
from hubbub.search.viterbi import BestPath, Observations
from hubbub.search.words import spell
from hubbub.workers import Workers

ABSENT_COST = 2.0
"""The graph cost of passing over a tagged event, which a transcriber may have put in the wrong place."""

type Transcripts = Sequence[Sequence[str]]
"""Words and event tags."""


def spelt(stored: Stored, transcripts: Transcripts, lexicon: Lexicon) -> tuple[list[list[int]], Spellings]:
    """The transcripts as labels, and their phones."""
    tokens, phones = {token for own in transcripts for token in own}, stored.acoustic.hmms.phones
    used = Lexicon({word: lexicon.entries[word] for word in tokens if word in lexicon.entries})
    vocabulary, tags = Vocabulary.of(used), sorted(filter(is_mark, tokens))
    labels = {tag: len(vocabulary.words) + n for n, tag in enumerate(tags)}
    events = [
        [([phone], 0.0) for name, phone in phones.events.items() if own and name in (*own, ONE_CLASS)]
        for own in map(classes_of, tags)
    ]
    ways = [[*own, ([], ABSENT_COST)] for own in events]
    return (
        [[labels.get(token) or vocabulary.number(token) for token in own] for own in transcripts],
        spell(used, phones, stored.card.decode.event_cost, ways),
    )


def force(
    stored: Stored,
    transcripts: Transcripts,
    lexicon: Lexicon,
    lengths: Sequence[int],
    hear: Callable[[int], Observations],
    gmm: Gmm,
) -> tuple[Ints, Ints]:
    """The alignments and backgrounds of some pieces, end to end. One that does not align gets zeros."""
    (labels, spellings), bounds = spelt(stored, transcripts, lexicon), bounds_of(list(lengths))
    switching = stored.following.switching

    def follow(find: Find, piece: Floats) -> BestPath | None:
        if not len(piece):
            return None
        search, heard = partial(_with_cost, find, stored.switch_cost), hear(int(piece[0]))
        return best_steady_path(search, heard) if switching == "utterance" else search(heard)

    # In place of its frames, the aligner hands `follow` a piece's number.
    numbered = Features(owners(bounds).astype(np.float64), bounds, np.zeros(len(lengths), int))
    aligner = Aligner(labels, bounds, spellings, stored.acoustic.hmms, Workers())
    return aligner.paths(numbered, gmm, follow, switch_within_phones=switching != "phone")


def _with_cost(find: Find, cost: float, heard: Observations) -> BestPath | None:
    return find(heard, cost)


class ForcedDecoder(Decoder):
    """Learns each speaker's voice as a decoder does, but from paths that follow the transcripts."""

    def __init__(self, stored: Stored, transcripts: Transcripts, lexicon: Lexicon) -> None:
        unused, settings = biased_grammar([1]), replace(stored.card.decode, mllr=False)
        super().__init__(
            stored.acoustic, unused, settings, stored.workers, stored.backgrounds, stored.card.backgrounds
        )
        self._stored, self._transcripts, self._lexicon = stored, transcripts, lexicon

    def align(self, speech: Speech, pieces: range, voice: Voice) -> tuple[Ints, Ints]:
        transcripts, lengths = (
            [self._transcripts[n] for n in pieces],
            [len(speech.features[n]) for n in pieces],
        )
        return force(
            self._stored,
            transcripts,
            self._lexicon,
            lengths,
            lambda n: speech.heard(pieces[n], voice),
            self.mixtures(voice),
        )

    def _listen(self, speech: Speech, utterances: range, voice: Voice) -> tuple[Floats, Ints, Ints] | None:
        if voice.adapted:  # With the right words, one pass is enough.
            return None
        alignment, views = self.align(speech, utterances, voice)
        frames = np.concatenate([speech.features[n] for n in utterances])
        return (frames, alignment, views) if alignment.any() else None
