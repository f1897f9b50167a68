import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.frontend import activity
from hubbub.inference.anchors import common_subsequence
from hubbub.scoring.sclite import count_errors

SEQUENCES = st.lists(st.integers(0, 3), max_size=12)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(SEQUENCES, SEQUENCES)
def test_the_common_subsequence_is_as_long_as_the_plain_table_says(first, second):
    table = np.zeros((len(first) + 1, len(second) + 1), int)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            table[i + 1, j + 1] = max(table[i, j] + (a == b), table[i, j + 1], table[i + 1, j])
    pairs = common_subsequence(first, second)
    assert len(pairs) == table[-1, -1]
    assert all(first[i] == second[j] for i, j in pairs)
    assert (np.diff(np.reshape(pairs, (-1, 2)), axis=0) > 0).all()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(20, 300), st.integers(60, 900), st.integers(12, 50)), min_size=1, max_size=15
    )
)
def test_stretches_hold_all_the_speech_and_none_of_a_very_long_pause(bursts):
    above = np.concatenate([[0.0] * pause + [level] * length for length, pause, level in bursts])
    stretches = activity.speech_regions(above + np.random.default_rng(0).normal(40, 0.5, len(above)))
    kept = np.bincount([frame for stretch in stretches for frame in stretch], minlength=len(above))
    assert len(kept) == len(above) and kept.max() == 1
    assert kept[above > 0].all()
    assert np.convolve((kept > 0) & (above == 0), np.ones(400), "full").max() < 400


def test_steady_noise_and_digital_silence_hold_no_speech():
    assert activity.speech_regions(np.random.default_rng(0).normal(40, 0.5, 3000)) == []
    assert activity.speech_regions(np.full(500, np.nan)) == activity.speech_regions(np.empty(0)) == []


def test_a_long_recording_is_recognised_with_its_words_in_place(model, session):
    found = model.transcribe(session.path)
    [counts] = count_errors([(session.words, found.text.split())])
    assert counts.wer < 25
    for word in found.words:
        assert ((session.starts - 0.3 <= word.start) & (word.end <= session.ends + 0.3)).any()


def starts_alone(model, takes, session):
    aligned = (model.align(take.path, take.text) for take in takes)
    return np.array(
        [
            at + word.start
            for at, transcript in zip(session.starts, aligned, strict=True)
            for word in transcript.words
        ]
    )


def test_a_long_transcript_aligns_as_its_utterances_do_even_around_a_passage_that_it_skips(
    model, takes, session
):
    expected, bounds = starts_alone(model, takes, session), np.cumsum([len(t.text.split()) for t in takes])
    kept = np.r_[: bounds[3], bounds[6] : bounds[-1]]
    found = model.align(session.path, " ".join(session.words[n] for n in kept))
    assert found.text.split() == [session.words[n] for n in kept]
    assert np.mean(np.abs([word.start for word in found.words] - expected[kept]) < 0.05) > 0.9
    missed = [doubt for doubt in found.doubts if doubt.label == "sound that is not in the transcript"]
    assert any(doubt.start < session.starts[5] + 1 < doubt.end for doubt in missed)


def test_a_passage_that_nobody_says_is_listed_and_derails_nothing(model, takes, session):
    middle = sum(len(take.text.split()) for take in takes[:7])
    found = model.align(
        session.path, " ".join([*session.words[:middle], *["yellow bridge"] * 40, *session.words[middle:]])
    )
    assert any(
        doubt.label.startswith("not aligned") and "yellow bridge" in doubt.label for doubt in found.doubts
    )
    assert abs(len(found.words) - len(session.words)) <= 4
    assert session.starts[-1] < found.words[-1].start < session.ends[-1]
