"""A Kaldi model's tree, transitions and mixtures, for hubbub's phones and their left-to-right HMMs.

Speech keeps its pdfs and probabilities. Kaldi's silence has five states, of which the inner three follow one
another freely. Those become one state with all their Gaussians, weighted by the time spent in each. Silence
then lasts as long as before, both on average and at the least.
"""

from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import Mixtures, decode_gmm
from hubbub.acoustic.phones import SPEECH_STATES
from hubbub.arrays import Floats, Ints
from hubbub.errors import InputError
from hubbub.importing.phones import PhoneMap
from hubbub.importing.reading import read_symbols, through
from hubbub.kaldi.transitions import Transitions
from hubbub.kaldi.tree import Tree

_A_GMM = "a GMM model. Neural networks and subspace GMMs cannot be imported"
_AMPLE_COUNT = 1e6  # Kaldi sets transition probabilities only from counts, and ignores small ones.


@dataclass(frozen=True)
class _MergedState:
    pdfs: Ints
    frames: Floats
    """The expected number in each of Kaldi's states, for one visit to the phone."""

    @property
    def stay(self) -> float:
        """The self-loop's probability."""
        return max(1 - 1 / float(self.frames.sum()), 0.0)

    def mixture(self, gmm: Gmm) -> Gmm:
        parts = gmm.select(self.pdfs)
        weights = parts.weights * (self.frames / self.frames.sum())[parts.pdf]
        return replace(parts, bounds=parts.bounds[[0, -1]], weights=weights)


class _KaldiHmms:
    """The arrays have an entry for each of Kaldi's transition ids."""

    def __init__(self, transitions: Transitions, tree: Tree) -> None:
        self.tree = tree
        self.phone = transitions.phones()
        self.state = transitions.hmm_states()
        self.pdf_class = transitions.pdf_classes()
        self.next_state = transitions.next_states()
        self.pdf = transitions.pdfs()
        self.probability = transitions.probabilities()

    def fits(self, phone: int, *, speech: bool) -> bool:
        """Speech must be left to right. Any other HMM must start and end as such a one does."""
        ids = self.phone == phone
        states = self.state[ids]
        targets = self.next_state[ids]
        count = states.max(initial=-1) + 1
        if count < SPEECH_STATES or (self.pdf_class[ids] != states).any():
            return False
        if speech:
            steps = set(zip(states.tolist(), (targets - states).tolist(), strict=True))
            return steps == {(state, step) for state in range(SPEECH_STATES) for step in (0, 1)}
        return set(states[targets == count].tolist()) == {count - 1}

    def merged(self, phone: int, silence: int) -> list[_MergedState]:
        """Its first state, all its inner ones, and its last, between silences."""
        ids = np.flatnonzero(self.phone == phone)
        count = self.state[ids].max() + 1
        pdfs = self.tree.pdfs(np.array([(state, silence, phone, silence) for state in range(count)]))
        ids = ids[self.pdf[ids] == pdfs[self.state[ids]]]
        steps = np.zeros((count, count + 1))
        steps[self.state[ids], self.next_state[ids]] = self.probability[ids]
        frames = np.linalg.inv(np.eye(count) - steps[:, :-1])[0]  # An absorbing chain's fundamental matrix.
        return [_MergedState(pdfs[part], frames[part]) for part in (slice(1), slice(1, -1), slice(-1, None))]

    def self_loops(self) -> dict[tuple[int, int, int], float]:
        """Their probabilities, by phone, state and pdf."""
        rows = np.column_stack([self.phone, self.state, self.pdf]).tolist()
        loops = np.flatnonzero(self.next_state == self.state)
        return {(rows[n][0], rows[n][1], rows[n][2]): self.probability[n] for n in loops}


def read_acoustic_model(experiment: Path, phone_map: PhoneMap) -> tuple[Hmms, Mixtures]:
    _require_same_phones(experiment / "phones.txt", phone_map)
    kaldi, (gmm, alignment_gmm) = _read(experiment, max(phone_map.symbols) + 1)
    _require_usual_hmms(experiment / "final.mdl", kaldi, phone_map)
    old_phones = phone_map.kaldi_phones
    merged: list[_MergedState] = []  # Their pdfs follow Kaldi's.
    fixed = {}
    for number in np.flatnonzero(~phone_map.phones.has_context)[1:].tolist():
        fixed[number] = (kaldi.tree.pdf_count + len(merged) + np.arange(SPEECH_STATES)).tolist()
        merged += kaldi.merged(old_phones[number], silence=old_phones[1])
    tree, old_pdfs = kaldi.tree.renumbered(old_phones, SPEECH_STATES, fixed)
    hmms = Hmms.untrained(phone_map.phones, tree)

    self_loops = kaldi.self_loops()
    probabilities = [0.0]
    for old_phone, state, pdf in zip(
        old_phones[hmms.phone[1::2]], hmms.state[1::2], old_pdfs[hmms.pdf[1::2]], strict=True
    ):
        added = pdf - kaldi.tree.pdf_count
        stay = merged[added].stay if added >= 0 else self_loops.get((old_phone, state, pdf))
        if stay is None:
            raise InputError(f"{experiment / 'tree'}: it does not fit final.mdl.")
        probabilities += [stay, 1 - stay]

    def converted(old: Gmm) -> Gmm:
        return reduce(Gmm.then, (state.mixture(old) for state in merged), old).select(old_pdfs)

    mixtures = Mixtures(converted(gmm), alignment_gmm and converted(alignment_gmm))
    return hmms.with_transitions(_AMPLE_COUNT * np.array(probabilities)), mixtures


def _require_same_phones(path: Path, phone_map: PhoneMap) -> None:
    """Older recipes keep no such table with the model. Disambiguation symbols may differ."""
    trained = read_symbols(path) if path.exists() else {}
    if any(symbol[0] != "#" and phone_map.symbols.get(n) != symbol for n, symbol in trained.items()):
        raise InputError(f"{path}: the model was trained with other phones than those of the lang folder.")


def _require_usual_hmms(path: Path, kaldi: _KaldiHmms, phone_map: PhoneMap) -> None:
    for phone, old in zip(phone_map.phones.phones, phone_map.kaldi_phones[1:], strict=True):
        if not kaldi.fits(old, speech=phone.has_context):
            raise InputError(
                f"{path}: the HMM of {phone_map.symbols[old]} is absent or unusual. "
                "Speech needs three states from left to right, and silence three or more."
            )


def _read(experiment: Path, phone_count: int) -> tuple[_KaldiHmms, Mixtures]:
    mdl = through(experiment / "final.mdl", _A_GMM, "gmm-copy")
    gmm = decode_gmm(mdl)
    path = experiment / "final.alimdl"
    alignment_gmm = decode_gmm(through(path, _A_GMM, "gmm-copy")) if path.exists() else None
    if alignment_gmm and (
        alignment_gmm.dim != gmm.dim or not np.array_equal(alignment_gmm.bounds, gmm.bounds)
    ):
        raise InputError(f"{path}: it does not have the Gaussians of final.mdl.")
    path = experiment / "tree"
    tree = Tree(through(path, "a tree", "copy-tree", "--binary=false").decode(), phone_count)
    if max(tree.neighbours) > 1:
        raise InputError(f"{path}: it asks about more than one phone to a side, and hubbub has triphones.")
    transitions = Transitions.decode(mdl)
    if transitions.phones().max() >= phone_count:
        raise InputError(f"{experiment / 'final.mdl'}: it has more phones than the lang folder.")
    try:
        fits = tree.pdf_count == transitions.pdf_count
    except IndexError:  # It asks about phones that the model lacks.
        fits = False
    if not fits:
        raise InputError(f"{path}: it does not fit final.mdl.")
    return _KaldiHmms(transitions, tree), Mixtures(gmm, alignment_gmm)
