"""Syllabic fillers: an HMM for the syllables of each vowel, trained on the words that are no keywords."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.phones import Phone, PhoneSet
from hubbub.arrays import Flags, Ints
from hubbub.fillers.models import extended, with_phone_loop, with_silence_filler
from hubbub.lang.stress import base_phone, find_vowels
from hubbub.passes import Pass
from hubbub.training.em import ALIGNMENT_MODEL, TrainingPass, gmm_pass
from hubbub.training.schedule import Schedule
from hubbub.training.state import TrainingSpeech, TrainingState

SCHEDULE = Schedule(0, 0, iterations=8, growing=6, per_state=32)
STATES = 5
"""The onset, the vowel's three states, and the coda."""


def filler_passes(given_vowels: Collection[str]) -> list[TrainingPass]:
    """They give the model all three kinds of filler."""

    def start(speech: TrainingSpeech, state: TrainingState) -> None:
        state.base = replace(state, curve=[])
        sounds = {base_phone(phone.name) for phone in state.model.hmms.phones.phones if phone.has_context}
        vowels = sorted(find_vowels(sounds, given_vowels) & sounds or sounds)
        # Pdf p is entered by id 2p + 2, and -1 by none.
        state.alignment = 2 * _syllable_pdfs(speech, state, vowels) + 2
        hmms = Hmms.monophones(PhoneSet(tuple(Phone(v, states=STATES, kind="syllables") for v in vowels)))
        gmm = Gmm.standard(hmms.pdf_count, state.model.gmm.dim)
        state.model = AcousticModel(hmms, gmm, state.model.projection)

    def finish(_: TrainingSpeech, state: TrainingState) -> None:
        assert state.base
        model = extended(
            with_phone_loop(state.base.model), state.model.hmms.phones.phones, state.model.mixtures
        )
        state.model = with_silence_filler(model)
        state.alignment = state.base.alignment
        state.curve = []
        state.base = None

    iterations = (gmm_pass(SCHEDULE, iteration) for iteration in range(SCHEDULE.iterations))
    return [Pass(start), *iterations, ALIGNMENT_MODEL, Pass(finish)]


def _syllable_pdfs(speech: TrainingSpeech, state: TrainingState, vowels: list[str]) -> Ints:
    """[frames], or -1 outside the syllables that are trained on."""
    hmms = state.model.hmms
    names = (base_phone(phone.name) if phone.has_context else "" for phone in hmms.phones.phones)
    vowel_of = np.array([-1, *(vowels.index(name) if name in vowels else -1 for name in names)])
    outside = np.zeros(len(state.alignment), bool)
    pdfs = np.full(len(state.alignment), -1)
    for words, span in zip(speech.data.words, speech.data.spans, strict=True):
        alignment = state.alignment[span]
        for word, starts in zip(words, _phone_starts(alignment, hmms), strict=False):
            outside[span][starts[0] : starts[-1]] = word not in speech.keywords
            _label(pdfs[span], starts, vowel_of[hmms.phone[alignment[starts[:-1]]]], hmms.state[alignment])
    return _enough(pdfs, outside)


def _enough(pdfs: Ints, outside: Flags) -> Ints:
    """Only the frames outside the keywords, unless a small vocabulary leaves a state none."""
    seen = np.bincount(pdfs[outside] + 1, minlength=pdfs.max() + 2) > 0
    return np.where(outside | ~seen[pdfs + 1], pdfs, -1)


def _phone_starts(alignment: Ints, hmms: Hmms) -> Iterator[list[int]]:
    """For each word, the frames at which its phones start, and its end."""
    starts = np.flatnonzero(hmms.opens_phone[alignment]).tolist()
    word = []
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
        base = STATES * vowels[nucleus]
        middle = slice(starts[nucleus], starts[nucleus + 1])
        pdfs[middle] = base + 1 + states[middle]
        pdfs[starts[first] : max(middle.start, starts[first] + 1)] = base
        pdfs[min(middle.stop, starts[end] - 1) : starts[end]] = base + STATES - 1
