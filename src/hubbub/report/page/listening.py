"""The section of samples: each one's sound, waveform, transcript and phones."""

import base64
import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import soundfile

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.audio import Samples, read_samples
from hubbub.corpus.utterance import BACKGROUND, EVENT, Mark
from hubbub.lang.stress import bare
from hubbub.report.page.charts import legend, palette, svg
from hubbub.report.page.markup import Content, Markup, tag
from hubbub.report.page.samples import Sample

RATE = 16_000  # Hz
_WIDTH, _MARGIN, _WAVE, _STRIP = 900, 44, 56, 17  # pixels
DOUBTFUL_GOP = -0.5


def listening(samples: Sequence[Sample]) -> Iterator[Content]:
    if not samples:
        return
    yield tag(
        "p.note",
        "Test utterances, spread evenly from the well to the badly recognised. "
        "Under an error, in red, is what was said.",
    )
    names = {m.label for s in samples for m in (*s.backgrounds, *s.utterance.marks.get(BACKGROUND, ()))}
    colours = palette(sorted(names - {CLEAN}))
    if colours:
        yield legend({f"background: {name}": colour for name, colour in colours.items()})
    for sample in samples:
        yield _card(sample, colours)


def _card(sample: Sample, colours: Mapping[str, str]) -> Markup:
    cell, utterance, counts = sample.cell, sample.utterance, sample.scored.counts
    audio, mp3 = read_samples(utterance, RATE), io.BytesIO()
    soundfile.write(mp3, audio, RATE, format="MP3", compression_level=0.6)  # Every browser plays MP3.
    source = f"data:audio/mpeg;base64,{base64.b64encode(mp3.getvalue()).decode()}"
    about = (
        f"{cell.corpus} · {cell.condition} · {cell.system} · errors: {counts.errors} in {counts.words} words"
    )
    return tag(
        "article",
        tag(
            "header",
            tag("p", tag("b", utterance.id), tag("small", about)),
            tag("audio", src=source, controls=""),
        ),
        _timeline(sample, audio, colours),
        tag("p.words", _transcript(sample, colours), dir="auto"),
        _phones(sample.phones),
    )


def _timeline(sample: Sample, audio: Samples, colours: Mapping[str, str]) -> Markup:
    """The waveform, and under it a strip of what was found and one of the true labels."""
    scale = (_WIDTH - _MARGIN) / sample.utterance.duration

    def box(mark: Mark, kind: str, y: float, height: float) -> Markup:
        title = tag("title", f"{mark.label}, {mark.start:z.2f} to {mark.end:.2f} s")
        x, width = _MARGIN + scale * mark.start, scale * (mark.end - mark.start)
        return tag(f"rect.{kind}", title, x=x, width=width, y=y, height=height)

    def backgrounds(marks: Sequence[Mark], y: float, height: float) -> list[Markup]:
        return [box(mark, colours[mark.label], y, height) for mark in marks if mark.label in colours]

    parts = [*backgrounds(sample.backgrounds, 0, _WAVE), _waveform(audio)]
    parts.append(tag("text", f"{sample.utterance.duration:.1f} s", x=0, y=_WAVE / 2 + 4))
    true = sample.utterance.marks
    strips = {
        "found": (sample.backgrounds, sample.events),
        "true": (true.get(BACKGROUND, ()), true.get(EVENT, ())),
    }
    y = _WAVE + 3
    for name, (under, events) in strips.items():
        if events or any(mark.label in colours for mark in under):
            parts += [tag("text", name, x=0, y=y + 11), *backgrounds(under, y, _STRIP - 3)]
            for event in events:
                parts.append(box(event, "event", y, _STRIP - 3))
                if 5.2 * len(event.label) < scale * (event.end - event.start):  # Only a label that fits.
                    middle = _MARGIN + scale * (event.start + event.end) / 2
                    parts.append(tag("text.middle.event", event.label, x=middle, y=y + 10.5))
            y += _STRIP
    return svg(parts, _WIDTH, y, "The waveform, with backgrounds and events")


def _waveform(audio: Samples) -> Markup:
    xs = np.arange(_MARGIN, _WIDTH, 2)
    padded = np.pad(np.abs(audio), (0, max(0, len(xs) - len(audio))))
    peaks = np.maximum.reduceat(padded, np.arange(len(xs)) * len(padded) // len(xs))
    heights = np.maximum(1, np.round((_WAVE / 2 - 2) * peaks / max(peaks.max(), 1e-9))).astype(int)
    return tag(
        "path.wave", d="".join(f"M{x} {_WAVE // 2 - h}v{2 * h}" for x, h in zip(xs, heights, strict=True))
    )


def _transcript(sample: Sample, colours: Mapping[str, str]) -> Iterator[Markup]:
    words, events = iter(sample.words), list(sample.events)
    for said, heard in sample.pairs:
        kind = "span"
        if heard and (word := next(words, None)):
            while events and events[0].start < word.start:
                yield tag("span.event", events.pop(0).label)
            shares = Counter[str]()
            for mark in sample.backgrounds:
                shares[mark.label] += max(
                    0, round(1000 * (min(mark.end, word.end) - max(mark.start, word.start)))
                )
            kind += "".join(
                f".{colours[name]}" for name, ms in shares.most_common(1) if ms and name in colours
            )
        yield tag("span.word", tag(kind, heard or "–"), tag("small", said or "–") if said != heard else None)
    yield from (tag("span.event", event.label) for event in events)


def _phones(phones: Sequence[Mapping[str, str]]) -> Content:
    words = [
        tag("span.word", tag("small", word), tag("span", map(_phone, own)))
        for (_, word), own in groupby(phones, lambda phone: (phone["word_number"], phone["word"]))
    ]
    key = "Phones: ", tag("i.good", "good"), tag("i.doubtful", "doubtful"), tag("i.poor", "poor")
    return words and (
        tag("p.phones", words),
        tag("p.note", key, " An arrow leads to what was heard instead. Point at one for its score."),
    )


def _phone(phone: Mapping[str, str]) -> Markup:
    """Graded by its score or, where no raters' scores were learnt, by what was heard and its goodness."""
    other = phone["heard"] != bare(phone["phone"])
    if phone["score"]:
        grade = (
            "poor" if float(phone["score"]) < 0.5 else "doubtful" if float(phone["score"]) < 1.5 else "good"
        )
    else:
        grade = "poor" if other else "doubtful" if float(phone["gop"] or 0) < DOUBTFUL_GOP else "good"
    labels = {"score": "score", "gop": "GOP", "expert": "raters"}
    facts = ", ".join(f"{label} {float(phone[key]):z.2f}" for key, label in labels.items() if phone[key])
    return tag(f"i.{grade}", phone["phone"] + f"→{phone['heard'] or '–'}" * other, title=facts)
