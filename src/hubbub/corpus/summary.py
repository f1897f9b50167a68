"""What `hubbub check` says about a corpus that can be used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hubbub.corpus.audio import read_samples
from hubbub.corpus.prepare import REJECTED, PreparedCorpus, describe_causes
from hubbub.corpus.utterance import Utterance
from hubbub.errors import InputError
from hubbub.text.normalise import is_event

_SAMPLED = 24  # utterances whose spectrum is looked at
_FRAME = 512  # samples
_EMPTY_BAND = 1e-7  # power against the spectrum's peak: 70 dB down


def summarise(prepared: PreparedCorpus, rates: Sequence[int]) -> list[str]:
    """The lines of the report. `rates` are the sample rates that the front ends work at, in Hz."""
    lines = [f"{'split':<6}{'utterances':>12}{'speakers':>10}{'hours':>9}{'words':>12}"]
    for split, utterances in prepared.splits.items():
        hours = sum(u.duration for u in utterances) / 3600
        words = sum(not is_event(word) for u in utterances for word in u.words)
        speakers = len({u.speaker for u in utterances})
        lines.append(f"{split:<6}{len(utterances):>12,}{speakers:>10,}{hours:>9.2f}{words:>12,}")
    everything = [u for utterances in prepared.splits.values() for u in utterances]
    lines += ["", *_audio(everything, max(rates, default=0)), *_text(everything), *_overlap(prepared)]
    if columns := sorted({column for u in everything for column in u.metadata}):
        lines.append(f"Metadata: {', '.join(columns)}.")
    for heading, causes in (("Left out", prepared.left_out), ("Rejected", prepared.rejected)):
        if causes:
            lines.append(f"{heading}: {describe_causes(causes)}. A run lists them in {REJECTED}.")
    lines += [f"  {example}" for example in prepared.examples]
    if without_audio := sum(u.audio is None for u in everything):
        lines.append(
            f"The words of {without_audio:,} dev and test utterances without usable audio count as deleted."
        )
    return [*lines, *prepared.notes]


def _audio(utterances: list[Utterance], rate: int) -> Iterator[str]:
    rates = Counter(u.audio.rate for u in utterances if u.audio)
    yield "Sample rates: " + ", ".join(f"{hz:,} Hz ({n:,})" for hz, n in sorted(rates.items())) + "."
    if slow := sum(count for hz, count in rates.items() if hz < rate):
        yield f"Warning: {slow:,} utterances are sampled below the front end's {rate:,} Hz."
    wide = [u for u in utterances if u.audio and u.audio.rate >= rate > 0]
    sample = wide[:: len(wide) // _SAMPLED + 1]
    if narrow := [hz for u in sample if (hz := bandwidth(u, rate)) < 0.3 * rate]:
        yield (
            f"Warning: {len(narrow)} of {len(sample)} sampled utterances hold nothing above about "
            f"{max(narrow) / 1000:.1f} kHz, while the front end listens up to {rate / 2000:g} kHz."
        )
    if mixed := sum(u.channel is None for u in utterances):
        yield f"Channels are averaged in {mixed:,} utterances; the `channel` key picks one."


def bandwidth(utterance: Utterance, rate: int) -> float:
    """The highest frequency, in Hz, at which the first seconds of an utterance have any power."""
    try:
        samples = read_samples(replace(utterance, duration=min(utterance.duration, 4)), rate)
    except InputError:
        return rate / 2
    frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)[: len(samples) // _FRAME or 1]
    power = (np.abs(np.fft.rfft(frames * np.blackman(_FRAME))) ** 2).sum(axis=0)
    return float(np.flatnonzero(power >= _EMPTY_BAND * power[4:].max()).max(initial=0) * rate / _FRAME)


def _text(utterances: list[Utterance]) -> Iterator[str]:
    tokens = Counter(word for u in utterances for word in u.words)
    if events := [f"{tag} {count:,}" for tag, count in tokens.most_common() if is_event(tag)]:
        yield f"Event tags: {', '.join(events[:12])}."
    if empty := sum(not u.words for u in utterances):
        yield f"Empty transcripts: {empty:,}."


def _overlap(prepared: PreparedCorpus) -> Iterator[str]:
    speakers = {split: {u.speaker for u in utterances} for split, utterances in prepared.splits.items()}
    shared = {pair: speakers[pair[0]] & speakers[pair[1]] for pair in combinations(speakers, 2)}
    for (first, second), names in shared.items():
        if names:
            yield (
                f"Warning: {second} shares {len(names):,} of its {len(speakers[second]):,} speakers with "
                f"{first} ({', '.join(sorted(names)[:5])})."
            )
    if all(u.speaker == u.recording for u in prepared.splits["train"]):
        yield "Warning: with no speaker labels each recording is a speaker, so a voice may be in two splits."
    elif not any(shared.values()):
        yield "No speaker is in two splits."
    seen = {u.words for u in prepared.splits["train"] if u.words}
    test = prepared.splits["test"]
    if repeated := sum(u.words in seen for u in test):
        yield f"{repeated:,} of {len(test):,} test sentences also occur in training."
