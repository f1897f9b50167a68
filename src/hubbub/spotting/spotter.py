"""Spotting with a keyword-and-filler network. It needs no language model, so any word can be a keyword."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.acoustic.phones import SILENCE
from hubbub.acoustic.scorer import log_likelihoods
from hubbub.adapt.affine import apply_along
from hubbub.arrays import Floats, Ints, bounds_of
from hubbub.backgrounds.settings import USUAL_SWITCH_COST, Backgrounds
from hubbub.backgrounds.transforms import BackgroundModel
from hubbub.errors import InputError
from hubbub.fillers.models import with_phone_loop, with_silence_filler
from hubbub.fillers.network import Filler, filler_loop
from hubbub.frontend.features import Features
from hubbub.frontend.settings import FRAME_SECONDS
from hubbub.lang.keywords import GAP
from hubbub.lang.lexicon import Lexicon
from hubbub.lang.stress import bare
from hubbub.recognition.passes import Decoder
from hubbub.recognition.settings import Decoding
from hubbub.search.chains import scan, state_means
from hubbub.workers import Workers

FILLER_COST = 40.0
"""In log-likelihood, for each unit."""
FLOOR = -50.0
"""The log-likelihood ratio against the fillers that makes a candidate."""
LOWEST_SCORE = -6.0
"""A hit with less is not listed."""


class Hit(NamedTuple):
    keyword: str
    start: float
    """Seconds into the utterance."""
    end: float
    score: float
    """From the network, the mean lead of its states on the best filler, for each frame.
    From a lattice, a posterior."""


class Spotter:
    def __init__(
        self,
        model: AcousticModel,
        keywords: Lexicon,
        workers: Workers,
        filler: str = "phones",
        settings: Decoding = Decoding(),
        backgrounds: BackgroundModel | None = None,
        following: Backgrounds | None = None,
    ) -> None:
        """`keywords` is as `hubbub.lang.keywords` makes it."""
        model = with_phone_loop(with_silence_filler(model) if filler == "silence" else model)
        hmms, self._workers = model.hmms, workers
        if not hmms.phones.fillers(filler):
            raise InputError(f"This model has no fillers of the kind `{filler}`.")
        loop = filler_loop(hmms, Filler("phones"), settings.event_cost)
        self._decoder = Decoder(model, loop, Decoding(adapt=settings.adapt), workers, backgrounds, following)
        units = [1, *hmms.phones.events.values(), *hmms.phones.fillers(filler)]
        ways = [
            (name, chain)
            for name, own in keywords.entries.items()
            for w in own
            for chain in _chains(w.phones, hmms)
        ]
        chains = [*(hmms.pdf[hmms.phone == unit][::2] for unit in units), *(chain for _, chain in ways)]
        self._pdfs, self._columns = np.unique(np.concatenate(chains), return_inverse=True)
        self._bounds, self._fillers, self._names = (
            bounds_of(list(map(len, chains))),
            len(units),
            [n for n, _ in ways],
        )

    def __call__(self, raw: Features) -> list[list[Hit]]:
        """For each utterance, in order of time. Speakers are adapted through the phone loop."""
        pieces, owners = raw.in_pieces()
        speech, decoder = self._decoder.adapt(pieces), self._decoder

        def spot(own: range) -> list[list[Hit]]:
            voice, found = speech.voice(own.start), []
            gmm = decoder.mixtures(voice).select(self._pdfs)
            for n in own:
                frames, offset = speech.features[n], pieces.bounds[n] - raw.bounds[owners[n]]
                path = len(voice.transforms) > 1 and decoder.quick_path(
                    decoder.search(voice), speech.heard(n), USUAL_SWITCH_COST
                )
                frames = apply_along(
                    voice.transforms, path.views if path else np.zeros(len(frames), int), frames
                )
                found.append(self._hits(log_likelihoods(gmm, frames), offset))
            return found

        parts = [own[first : first + 50] for own in pieces.by_speaker for first in range(0, len(own), 50)]
        hits: list[list[Hit]] = [[] for _ in range(len(raw))]
        for owner, own in zip(
            owners, (h for part in self._workers.map(spot, parts) for h in part), strict=True
        ):
            hits[owner] += own
        return hits

    def _hits(self, scores: Floats, offset: int) -> list[Hit]:
        columns, bounds, fillers = self._columns, self._bounds, self._fillers
        found = scan(scores, columns, bounds, fillers, FILLER_COST, FLOOR)[:, :3].astype(np.int64)
        best_filler = scores[:, columns[: bounds[fillers]]].max(axis=1)
        means = state_means(scores, best_filler, columns, bounds[fillers:], found)
        rows = zip(
            found[:, 0].tolist(),
            ((found[:, 1:] + offset) * FRAME_SECONDS).tolist(),
            means.tolist(),
            strict=True,
        )
        return best_apart(
            Hit(self._names[n], start, end, mean) for n, (start, end), mean in rows if mean > LOWEST_SCORE
        )


def best_apart(hits: Iterable[Hit]) -> list[Hit]:
    """Of one keyword's hits that overlap, the best. In order of time."""
    kept: dict[str, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        own = kept.setdefault(hit.keyword, [])
        if all(hit.end <= other.start or other.end <= hit.start for other in own):
            own.append(hit)
    return sorted((hit for own in kept.values() for hit in own), key=lambda hit: hit.start)


def _chains(names: Sequence[str], hmms: Hmms) -> Iterator[Ints]:
    """The pdfs of a keyword, with and without a pause between each two of its words."""
    phones, words = hmms.phones, [word.split() for word in " ".join(names).split(f" {GAP} ")]
    free = {phones[unit].name: hmms.pdf[hmms.phone == unit][::2] for unit in phones.fillers("phones")}
    if unknown := sorted({name for word in words for name in word if bare(name) not in free}):
        raise InputError(f"A keyword has the phone {unknown[0]}, but the model has only {' '.join(free)}.")
    for pauses in islice(product((0, 1), repeat=len(words) - 1), 8):
        spelt = np.array(
            [
                p
                for word, n in zip(words, (*pauses, 0), strict=True)
                for p in (*phones.spell(word), *[phones.number(SILENCE)] * n)
            ]
        )
        around = phones.as_neighbour[np.pad(spelt, 1, constant_values=1)]
        contexts = np.array(
            [(s, around[n], p, around[n + 2]) for n, p in enumerate(spelt) for s in range(phones.states[p])]
        )
        chain = hmms.tree.pdfs(contexts)
        # What comes before and after a keyword is unknown, so its outermost states are those of any context.
        chain[0], chain[-1] = free[bare(names[0])][0], free[bare(names[-1])][-1]
        yield chain
