from dataclasses import replace

import numpy as np
import pytest
import soundfile

from hubbub.conditions.apply import apply_condition
from hubbub.conditions.clips import clips_of, sounds_of
from hubbub.conditions.settings import Bursts, Condition, Sounds, Splices
from hubbub.corpus.audio import read_samples
from hubbub.corpus.manifests import manifest_paths, read_utterances, write_utterances
from hubbub.corpus.utterance import Audio, Mark, Utterance
from hubbub.errors import InputError
from hubbub.events.tags import split_at_words
from hubbub.workers import Workers

RATE, SPLITS = 8000, ("train", "dev", "test")


def folder_of(folder, names, seconds=0.4):
    """Clips of noise between silences."""
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(number).normal(0, 0.1, round(seconds * RATE))
        soundfile.write(folder / name, np.pad(noise, RATE // 2), RATE)
    return folder


@pytest.fixture
def change(tmp_path):
    """Puts 30 utterances, each of twelve words in twelve seconds, into a condition."""
    soundfile.write(tmp_path / "a.wav", 0.1 * np.sin(np.arange(12 * RATE) * 0.3), RATE)
    words = tuple(Mark(f"w{n}", n + 0.1, n + 0.9) for n in range(12))
    audio, spoken = Audio(tmp_path / "a.wav", RATE, 12 * RATE), tuple(word.label for word in words)
    one = Utterance(
        id="", speaker="s", words=spoken, recording="a", duration=12, audio=audio, marks={"word": words}
    )
    clips = {name: folder_of(tmp_path / name, ["1.wav", "2.wav", "3.wav"]) for name in ("a", "b")}

    def apply(name="out", workers=1, **keys):
        condition, utterances = Condition(**keys), [replace(one, id=f"u{n:02}") for n in range(30)]
        sounds = condition.sounds_from(Sounds(backgrounds=clips, events=clips))
        return apply_condition(utterances, "test", condition, sounds, tmp_path / name, Workers(workers))

    apply.clean = read_samples(one, RATE)
    return apply


@pytest.mark.parametrize(
    ("names", "together"),
    [
        (["x-1.wav", "x-2.wav", "x-3.wav", "y_1.wav", "z.wav"], "x-"),
        (["x/1.wav", "x/2.wav", "y/1.wav", "z/1.wav", "z/2.wav"], "x/"),
        ([f"clap-{n}.WAV" for n in range(10)], "clap-0"),
    ],
)
def test_no_clip_or_source_is_in_two_splits(tmp_path, names, together):
    folder_of(tmp_path, names)
    dealt = [
        [clip.relative_to(tmp_path).as_posix() for clip in clips_of(tmp_path, split)] for split in SPLITS
    ]
    assert all(dealt)
    assert sorted(name for clips in dealt for name in clips) == sorted(names)
    assert sum(any(name.startswith(together) for name in clips) for clips in dealt) == 1


def test_fewer_clips_than_splits_are_refused(tmp_path):
    with pytest.raises(InputError, match="holds 2 audio clips"):
        clips_of(folder_of(tmp_path, ["1.wav", "2.wav"]), "train")


def test_clips_are_trimmed_of_their_silence(tmp_path):
    [[sound]] = sounds_of(folder_of(tmp_path, ["1.wav", "2.wav", "3.wav"]), "dev", RATE, steady=False)
    assert len(sound) / RATE == pytest.approx(0.4, abs=0.03)


def test_bursts_have_the_share_length_and_level_asked_for_and_lie_where_their_labels_say(change):
    disturbed = 0
    for utterance in change(backgrounds=Bursts()):
        added = read_samples(utterance, RATE) - change.clean
        for label, start, end in utterance.marks["background"]:
            stretch = added[round(start * RATE) + 1 : round(end * RATE) - 1]
            if label == "clean":
                assert np.abs(stretch).max(initial=0) < 1e-4
                continue
            disturbed += end - start
            assert 4.9 < 10 * np.log10(change.clean.var() / stretch.var()) < 15.1
            assert end - start < 3.01 and (end - start > 0.99 or start == 0 or end == 12)
    assert disturbed / (30 * 12) == pytest.approx(0.5, abs=0.04)


def test_the_seed_alone_decides_the_audio(change):
    bursts = Bursts(first=1)
    runs = [
        change("x", backgrounds=bursts),
        change("y", 2, backgrounds=bursts),
        change("z", backgrounds=bursts, seed=1),
    ]
    first, again, other = ([u.audio.path.read_bytes() for u in run] for run in runs)
    assert first == again != other
    assert {mark.label for u in runs[0] for mark in u.marks["background"]} == {"clean", "a"}


def test_events_lie_between_words_and_are_tagged_there(change):
    utterances = change(events=Splices())
    for utterance in utterances:
        samples, events = read_samples(utterance, RATE), utterance.marks["event"]
        in_order = sorted([*utterance.marks["word"], *events], key=lambda mark: mark.start)
        assert [word.strip("[]") for word in utterance.words] == [mark.label for mark in in_order]
        spliced = np.concatenate([np.arange(round(e.start * RATE), round(e.end * RATE)) for e in events])
        np.testing.assert_allclose(np.delete(samples, spliced), change.clean, atol=1e-4)
    events = [event for u in utterances for event in u.marks["event"]]
    assert len(events) == pytest.approx(30 * 11.8 / 3, rel=0.1)
    assert {event.label for event in events} == {"a", "b", "filled_pause"}


def test_hasty_tags_are_coarse_and_partly_false_over_the_same_audio(change):
    careful, hasty = (
        change("x", events=Splices()),
        change("y", events=Splices(coarse=("a", "b"), false_marks=0.2)),
    )
    assert [u.audio.path.read_bytes() for u in careful] == [u.audio.path.read_bytes() for u in hasty]
    tags = [tag for u in hasty for gap in split_at_words(u.words)[1] for tag in gap]
    assert set(tags) == {"[a|b]", "[filled_pause]"}
    assert sum(len(u.marks["event"]) for u in hasty) / len(tags) == pytest.approx(0.8, abs=0.03)


def test_the_true_labels_are_alignments_in_lhotses_manifests(change, tmp_path):
    import lhotse

    utterances = change(events=Splices(), backgrounds=Bursts())
    write_utterances(tmp_path, "test", utterances)
    recordings, supervisions = map(lhotse.load_manifest, manifest_paths(tmp_path, "test")[:2])
    lhotse.validate_recordings_and_supervisions(recordings, supervisions)
    expected = [mark.label for mark in utterances[0].marks["background"]]
    assert [item.symbol for item in supervisions[0].alignment["background"]] == expected
    assert [mark.label for mark in read_utterances(tmp_path, "test")[0].marks["background"]] == expected
