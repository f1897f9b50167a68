import io
import json
import sys

import pytest
import soundfile
import soxr

from hubbub.scoring.sclite import count_errors


@pytest.fixture(scope="module")
def pcm(session):
    """The first four utterances."""
    return (session.samples[: round(session.starts[4] * 16000)] * 32767).astype("<i2")


@pytest.fixture(scope="module")
def results(model, pcm):
    return list(model.stream([pcm]))


def test_each_utterance_gets_partial_results_and_then_a_final_one_soon_after_its_end(results, takes, session):
    finals = [result for result in results if not result.partial]
    assert len(finals) == 4
    assert (
        sum(
            c.errors
            for c in count_errors(
                [(t.text.split(), f.text.split()) for t, f in zip(takes, finals, strict=False)]
            )
        )
        < 20
    )
    for final, start, end in zip(finals, session.starts, session.ends, strict=False):
        assert start <= final.words[0].start and final.duration < end + 1.5
        assert any(r.partial and r.words and r.background and start < r.duration < end - 1 for r in results)


def test_results_depend_neither_on_the_chunks_nor_on_what_comes_later(model, pcm, results, session):
    data, fed = pcm[: round(session.starts[2] * 16000) + 24000].tobytes(), []

    def chunks():
        for first in range(0, len(data), 777):
            fed.append((first + 777) / 32000)
            yield data[first : first + 777]

    earlier = [
        (result, fed[-1]) for result in model.stream(chunks()) if result.duration < session.starts[2] + 1
    ]
    assert [result for result, _ in earlier] == results[: len(earlier)]
    assert len(earlier) > 10 and all(now < result.duration + 0.1 for result, now in earlier)


def test_nothing_and_silence_give_no_results(model):
    assert list(model.stream([])) == list(model.stream([bytes(64001)])) == []


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))


def test_the_command_takes_raw_pcm_or_a_wav_header(hubbub, tiny, takes, monkeypatch):
    samples = soxr.resample(takes[4].samples, 16000, 22050)
    pipe(monkeypatch, (samples * 32768).round().astype("<i2").tobytes())
    raw = hubbub("transcribe", tiny, "-", "--rate", 22050)
    assert raw.err.startswith("partial\t") and [path for path, _ in raw.rows] == ["-"]
    soundfile.write(wav := io.BytesIO(), samples, 22050, format="WAV")
    pipe(monkeypatch, wav.getvalue())
    *partials, final = map(json.loads, hubbub("transcribe", tiny, "-", "-f", "json").out.splitlines())
    assert partials and all(each["partial"] for each in partials)
    assert final["text"] == raw.rows[0][1] and "goats" in final["text"]

    pipe(monkeypatch, takes[4].path.read_bytes())
    refused = hubbub("transcribe", tiny, "-")
    assert refused.status == 1 and "no plain PCM" in refused.err
