"""Syllabic fillers: an HMM for the syllables of each vowel, trained on the words that are no keywords."""

from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel, Mixtures
from hubbub.acoustic.phones import Phone, PhoneSet
from hubbub.arrays import Flags, Ints
from hubbub.fillers.models import extended, with_phone_loop, with_silence_filler
from hubbub.lang.stress import bare, find_vowels
from hubbub.training.data import TrainingSet
from hubbub.training.em import run_em, unadapted_mixtures
from hubbub.training.schedule import SYLLABLES
from hubbub.training.spaces import Space

STATES = 5
"""The onset, the vowel's three states, and the coda."""


def add_fillers(
    model: AcousticModel,
    space: Space,
    alignment: Ints,
    data: TrainingSet,
    keywords: Collection[str],
    given_vowels: Collection[str],
) -> AcousticModel:
    """The model with all three kinds of filler."""
    hmms, sounds = model.hmms, [phone.name for phone in model.hmms.phones.phones if phone.has_context]
    vowels = sorted(find_vowels(sounds, given_vowels) & set(map(bare, sounds)) or set(map(bare, sounds)))
    names = (bare(phone.name) if phone.has_context else "" for phone in hmms.phones.phones)
    vowel_of = np.array([-1, *(vowels.index(name) if name in vowels else -1 for name in names)])
    words = [[token for token in data.transcripts[n] if isinstance(token, str)] for n in data.chosen]
    outside = np.zeros(len(alignment), bool)
    pdfs = np.full(len(alignment), -1)
    for n, spoken in enumerate(words):
        span = space.features.span(n)
        for word, starts in zip(spoken, _phone_starts(alignment[span], hmms), strict=False):
            outside[span][starts[0] : starts[-1]] = word not in keywords
            _label(
                pdfs[span],
                starts,
                vowel_of[hmms.phone[alignment[span][starts[:-1]]]],
                hmms.state[alignment[span]],
            )
    pdfs = _enough(pdfs, outside)
    units = [Phone(vowel, states=STATES, kind="syllables") for vowel in vowels]
    little = Hmms.monophones(PhoneSet(tuple(units)))
    gmm = run_em(space, little, 2 * pdfs + 2, SYLLABLES).gmm  # Pdf p is entered by id 2p + 2, and -1 by none.
    mixtures = Mixtures(gmm, unadapted_mixtures(space, gmm, pdfs))
    return with_silence_filler(extended(with_phone_loop(model), units, mixtures))


def _enough(pdfs: Ints, outside: Flags) -> Ints:
    """Only the frames outside the keywords, unless a small vocabulary leaves a state none."""
    seen = np.bincount(pdfs[outside] + 1, minlength=pdfs.max() + 2) > 0
    return np.where(outside | ~seen[pdfs + 1], pdfs, -1)


def _phone_starts(alignment: Ints, hmms: Hmms) -> Iterator[list[int]]:
    """For each word, the frames at which its phones start, and its end."""
    starts, word = np.flatnonzero(hmms.opens_phone[alignment]).tolist(), []
    for start, end in pairwise([*starts, len(alignment)]):
        position = hmms.phones[hmms.phone[alignment[start]]].position
        word += [start] if position else []
        if position in ("E", "S"):
            yield [*word, end]
            word = []


def _label(pdfs: Ints, starts: list[int], vowels: Ints, states: Ints) -> None:
    """One word's frames. Of the consonants between two vowels, the last opens the second syllable."""
    nuclei = np.flatnonzero(vowels >= 0).tolist()
    firsts = [0, *(max(later - 1, earlier + 1) for earlier, later in pairwise(nuclei)), len(vowels)]
    for nucleus, (first, end) in zip(nuclei, pairwise(firsts), strict=False):
        base, middle = STATES * vowels[nucleus], slice(starts[nucleus], starts[nucleus + 1])
        pdfs[middle] = base + 1 + states[middle]
        pdfs[starts[first] : max(middle.start, starts[first] + 1)] = base
        pdfs[min(middle.stop, starts[end] - 1) : starts[end]] = base + STATES - 1
