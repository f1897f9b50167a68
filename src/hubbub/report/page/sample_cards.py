"""Show each sample's sound, waveform, transcript and phones."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import soundfile

from hubbub.conditions.settings import CLEAN
from hubbub.corpus.audio import Samples, read_samples
from hubbub.corpus.utterance import BACKGROUND, EVENT
from hubbub.lang.stress import base_phone
from hubbub.report.page.markup import Content, Markup, legend, tag
from hubbub.report.page.samples import SampleUtterance
from hubbub.report.plots import new_axes, palette, to_svg
from hubbub.report.render import counted

RATE = 16_000  # Hz
DOUBTFUL_GOP = -0.5
_WIDTH = 640  # points
_INK = "#46535f"


def sample_cards(samples: Sequence[SampleUtterance]) -> Iterator[Content]:
    names = {m.label for s in samples for m in (*s.backgrounds, *s.utterance.marks.get(BACKGROUND, ()))}
    colours = palette(sorted(names - {CLEAN}))
    yield legend({f"background: {name}": colour for name, colour in colours.items()})
    for sample in samples:
        audio = read_samples(sample.utterance, RATE)
        mp3 = io.BytesIO()
        soundfile.write(mp3, audio, RATE, format="MP3", compression_level=0.6)  # Every browser plays MP3.
        player = tag(
            "audio", src=f"data:audio/mpeg;base64,{base64.b64encode(mp3.getvalue()).decode()}", controls=""
        )
        errors = counted(sum(reference != hypothesis for reference, hypothesis in sample.pairs), "error")
        experiment = sample.experiment
        about = tag("small", f"{experiment.corpus} · {experiment.condition} · {experiment.system} · {errors}")
        header = tag("header", tag("p", tag("b", sample.utterance.id), about), player)
        transcript = tag("p.words", _transcript(sample, colours), dir="auto")
        yield tag("article", header, _timeline(sample, audio, colours), transcript, _phones(sample.phones))


def _timeline(sample: SampleUtterance, audio: Samples, colours: Mapping[str, str]) -> Markup:
    """The waveform, from y = -2 to 2, above a strip of the marks found and one of the true marks."""
    true = sample.utterance.marks
    duration = sample.utterance.duration
    tiers = {
        "found": [*sample.backgrounds, *sample.events],
        "true": [*true.get(BACKGROUND, ()), *true.get(EVENT, ())],
    }
    strips = {
        name: shown for name, marks in tiers.items() if (shown := [m for m in marks if m.label != CLEAN])
    }
    peaks = np.maximum.reduceat(np.abs(audio), np.linspace(0, len(audio), 300, endpoint=False, dtype=int))
    envelope = 0.03 + 1.8 * peaks / max(peaks.max(), 1e-9)
    tooltips: list[str] = []
    with new_axes(_WIDTH, 12 * (4 + len(strips)), left=30, bottom=0) as axes:
        axes.fill_between(np.linspace(0, duration, len(peaks)), -envelope, envelope, color=_INK, linewidth=0)
        axes.text(-duration / 150, 0, f"{duration:.1f} s", ha="right", va="center")
        for number, (name, marks) in enumerate(strips.items()):
            y = -2.5 - number
            axes.text(-duration / 150, y, name, ha="right", va="center")
            for label, start, end in marks:
                colour = (colours[label], 0.3) if label in colours else _INK
                axes.fill(
                    [start, end, end, start],
                    [y - 0.4] * 2 + [y + 0.4] * 2,
                    fc=colour,
                    gid=f"tooltip-{len(tooltips)}",
                )
                tooltips.append(f"{label}, {start:z.2f} to {end:.2f} s")
                if label not in colours and 3.5 * len(label) < _WIDTH * (end - start) / duration:  # It fits.
                    axes.text((start + end) / 2, y, label, ha="center", va="center", color="white", size=6)
        axes.set(xlim=(0, duration), ylim=(-2 - len(strips), 2))
        axes.set_axis_off()
        return Markup(to_svg(axes, tooltips))


def _transcript(sample: SampleUtterance, colours: Mapping[str, str]) -> Iterator[Markup]:
    """A word has the colour of the background that was found at its middle."""
    words = iter(sample.words)
    events = list(sample.events)
    for reference, hypothesis in sample.pairs:
        style = None
        if hypothesis and (word := next(words, None)):
            while events and events[0].start < word.start:
                yield tag("span.event", events.pop(0).label)
            for label, start, end in sample.backgrounds:
                if label in colours and start <= (word.start + word.end) / 2 < end:
                    style = f"--c:{colours[label]}"
        correction = tag("small", reference or "–") if reference != hypothesis else None
        yield tag("span.word", tag("span", hypothesis or "–", style=style), correction)
    yield from (tag("span.event", event.label) for event in events)


def _phones(phones: Sequence[Mapping[str, str]]) -> Content:
    words = groupby(phones, lambda phone: (phone["word_number"], phone["word"]))
    shown = [
        tag("span.word", tag("small", word), tag("span", map(_phone, of_word)))
        for (_, word), of_word in words
    ]
    key = [tag(f"i.{grade}", grade) for grade in ("good", "doubtful", "poor")]
    note = tag(
        "p.note",
        "Phones: ",
        key,
        " An arrow leads to the phone recognised instead. Point at one for its score.",
    )
    return shown and (tag("p.phones", shown), note)


def _phone(phone: Mapping[str, str]) -> Markup:
    """Graded by its score or, where no raters' scores were learnt, by what was recognised and by its GOP."""
    recognised = phone["heard"]
    replaced = recognised != base_phone(phone["phone"])
    if phone["score"]:
        grade = (
            "poor" if float(phone["score"]) < 0.5 else "doubtful" if float(phone["score"]) < 1.5 else "good"
        )
    else:
        grade = "poor" if replaced else "doubtful" if float(phone["gop"] or 0) < DOUBTFUL_GOP else "good"
    labels = {"score": "score", "gop": "GOP", "expert": "raters"}
    facts = ", ".join(f"{label} {float(phone[key]):z.2f}" for key, label in labels.items() if phone[key])
    return tag(f"i.{grade}", phone["phone"], f"→{recognised or '–'}" if replaced else None, title=facts)
