import re
import resource
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from hubbub.corpus.audio import read_samples
from hubbub.corpus.settings import RawAudio
from hubbub.errors import InputError


def pitch(utterance):
    samples = read_samples(utterance, 16000)
    return round(np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples), -1)


def ffmpeg(source, target, *options):
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, target], check=True)


@pytest.fixture
def corpus(bench):
    """A good corpus, and the transcript of one more utterance, `x`."""
    bench.folders()
    bench.text("s0/x.txt", "one two three")
    return bench


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("x.WAV", {"subtype": "PCM_24", "rate": 44100}),
        ("x.wav", {"subtype": "FLOAT", "rate": 48000}),
        ("x.wav", {"subtype": "ALAW", "rate": 8000}),
        ("x.wav", {"subtype": "GSM610", "rate": 8000}),
        ("x.flac", {"rate": 22050}),
        ("x.mp3", {"rate": 32000}),
        ("x.ogg", {}),
        ("x.opus", {"format": "OGG", "subtype": "OPUS"}),
        ("x.sph", {"format": "NIST"}),
    ],
)
def test_any_coding_and_rate_gives_the_same_sound(corpus, name, options):
    corpus.audio(f"s0/{name}", **options)
    utterance = corpus.utterances()["x"]
    samples = read_samples(utterance, 16000)
    assert samples.dtype == np.float32
    assert len(samples) == round(utterance.duration * 16000) == pytest.approx(16000, abs=700)
    assert samples.std() == pytest.approx(0.3 / 2**0.5, rel=0.1)
    assert pitch(utterance) == 200


@pytest.mark.parametrize(("name", "options"), [("x.m4a", []), ("x.mp3", ["-write_xing", "0", "-q:a", "5"])])
def test_what_libsndfile_cannot_read_is_converted_once(corpus, name, options):
    ffmpeg(corpus.root / "s0/s0u0.wav", corpus.root / "s0" / name, *options)
    first = corpus.utterances()["x"]
    written = first.audio.path.stat().st_mtime_ns
    assert first.audio.path.is_relative_to(corpus.out)
    assert pitch(first) == 200
    assert corpus.utterances()["x"].audio.path.stat().st_mtime_ns == written
    (corpus.root / "s0" / name).unlink()
    corpus.prepare(max_rejected=1)
    assert not first.audio.path.exists()


def test_lack_of_room_for_a_conversion_stops_the_check_and_rejects_nothing(corpus):
    ffmpeg(corpus.root / "s0/s0u0.wav", corpus.root / "s0/x.m4a")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, usual[1]))
    try:
        with pytest.raises(OSError, match="File too large"):
            corpus.utterances()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_shortened_sphere_matches_the_same_speech_in_a_law(corpus, shared):
    for name, sample in (("x", "123_2pcbe_shn"), ("y", "123_2alaw"), ("z", "123_1pcle_shn")):
        shutil.copy(shared / "formats/sphere" / f"{sample}.sph", corpus.root / f"s0/{name}.sph")
        corpus.text(f"s0/{name}.txt", "one two three")
    utterances = corpus.utterances(channel=1)
    x, y, z = (read_samples(utterances[name], 16000) for name in "xyz")
    assert np.corrcoef([x, y, z]).min() > 0.99


@pytest.mark.parametrize(
    ("coding", "options"),
    [
        ("pcm16", {"subtype": "PCM_16"}),
        ("pcm16be", {"subtype": "PCM_16", "endian": "BIG"}),
        ("alaw", {"subtype": "ALAW"}),
    ],
)
def test_headerless_audio_needs_a_stated_rate(corpus, coding, options):
    corpus.audio("s0/x.raw", rate=8000, **options)
    corpus.prepare(max_rejected=1)
    assert "`raw`" in corpus.causes()["x"]
    utterances = corpus.utterances(raw=RawAudio(rate=8000, coding=coding))
    assert (utterances["x"].duration, pitch(utterances["x"])) == (1, 200)
    assert utterances["s0u0"].audio.rate == 16000


def test_channels_are_averaged_unless_one_is_named(corpus):
    both, _ = soundfile.read(corpus.audio("s0/x.wav", channels=2))
    np.testing.assert_allclose(read_samples(corpus.utterances()["x"], 16000), both.mean(axis=1), atol=1e-6)
    utterances = corpus.utterances(channel=2)
    assert (pitch(utterances["x"]), pitch(utterances["s0u0"])) == (400, 200)


@pytest.mark.parametrize(
    ("name", "options"),
    [("x.wav", {}), ("x.flac", {}), ("x.ogg", {}), ("x.mp3", {}), ("x.sph", {"format": "NIST"})],
)
def test_a_truncated_file_is_rejected(corpus, name, options):
    path = corpus.audio(f"s0/{name}", 8, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    corpus.prepare(max_rejected=1)
    assert corpus.causes() == {"x": "truncated audio"}


def test_a_wav_written_to_a_pipe_is_not_taken_for_truncated(corpus):
    ffmpeg(corpus.root / "s0/s0u0.wav", corpus.root / "s0/x.wav", "-seekable", "0")
    assert corpus.utterances()["x"].duration == 1


def test_bad_audio_leaves_training_but_stays_in_the_test_set(bench):
    for split in ("train", "test"):
        bench.audio(f"{split}/{split}/short.wav", 0.12)
        bench.text(f"{split}/{split}/empty.wav", "")
        bench.text(f"{split}/{split}/junk.wav", "not audio")
        soundfile.write(bench.file(f"{split}/{split}/silent.wav"), np.zeros(16000), 16000)
        for name in ("good1", "good2"):
            bench.audio(f"{split}/{split}/{name}.wav")
        for name in ("short", "empty", "junk", "silent", "=lost", "good1", "good2"):
            bench.text(f"{split}/{split}/{name}.txt", "one two three")
    with pytest.raises(InputError, match=r"(?s)train utterances .* 5 of 7 test .*`max_rejected`"):
        bench.prepare()
    splits = bench.prepare(max_rejected=0.9)
    assert len(splits["train"]) == 1
    assert [(u.id, len(u.words)) for u in splits["test"] if u.audio is None] == [
        (name, 3) for name in ("=lost", "empty", "junk", "short", "silent")
    ]
    assert {name: cause.partition(":")[0] for name, cause in bench.causes().items()} == {
        "'=lost": "missing audio",
        "empty": "empty audio",
        "junk": "unreadable",
        "short": "too short for its words",
        "silent": "digital silence",
    }


def test_a_playlist_cannot_make_ffmpeg_open_another_file(corpus):
    corpus.text("s0/x.m4a", "ffconcat version 1.0\nfile s0u0.wav\n")
    corpus.prepare(max_rejected=1)
    assert corpus.causes()["x"].startswith("unreadable")


def test_an_hour_is_accepted_and_more_is_rejected(corpus):
    for name, seconds in (("x", 3600), ("y", 3700)):
        with soundfile.SoundFile(corpus.root / f"s0/{name}.wav", "w", 4000, 1, "PCM_U8") as file:
            file.write(np.tile(np.array([0, 9000], np.int16), 2000 * seconds))
        corpus.text(f"s0/{name}.txt", "long")
    assert corpus.utterances(max_rejected=1)["x"].duration == 3600
    assert corpus.causes()["y"].startswith("longer than an hour")


def test_audio_that_vanishes_later_is_an_input_error(corpus):
    path = corpus.audio("s0/x.wav")
    utterance = corpus.utterances()["x"]
    path.unlink()
    with pytest.raises(InputError, match=r"x\.wav"):
        read_samples(utterance, 16000)


def test_times_are_those_of_the_containers_timeline(corpus):
    inputs = [
        "-f",
        "lavfi",
        "-i",
        "color=s=16x16:r=2:d=3",
        "-itsoffset",
        "1.5",
        "-i",
        corpus.root / "s0/s0u0.wav",
    ]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-c:v", "mpeg4", corpus.root / "s0/x.mp4"], check=True)
    samples = read_samples(corpus.utterances()["x"], 16000)
    assert np.argmax(np.abs(samples) > 0.1) / 16000 == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize("suffix", ["mp3", "ogg", "flac", "wav"])
def test_streams_joined_end_to_end_are_all_read(corpus, tmp_path, suffix):
    parts = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    ffmpeg(corpus.root / "s0/s0u0.wav", parts[0])
    ffmpeg(corpus.root / "s0/s0u1.wav", parts[1], "-ar", "44100", "-ac", "2")
    corpus.file(f"s0/x.{suffix}").write_bytes(b"".join(part.read_bytes() for part in parts))
    utterance = corpus.utterances()["x"]
    assert utterance.duration == pytest.approx(2, abs=0.15)
    assert pitch(replace(utterance, start=1.25, duration=0.5)) == 200


def test_an_ogg_without_its_closing_page_is_read_to_its_end(corpus):
    path = corpus.audio("s0/x.opus", 3.5, format="OGG", subtype="OPUS")
    path.write_bytes(path.read_bytes().rpartition(b"OggS")[0])
    assert corpus.utterances()["x"].duration == pytest.approx(3, abs=0.1)


def test_a_wav_that_states_a_size_of_zero_is_read_to_its_end(corpus):
    path = corpus.audio("s0/x.wav")
    data = path.read_bytes()
    path.write_bytes(data[:4] + bytes(4) + data[8:40] + bytes(4) + data[44:])
    assert corpus.utterances()["x"].duration == 1


@pytest.mark.parametrize(("name", "seconds"), [("late.mp4", 5.5), ("joined.mp3", 8), ("noeos.ogg", 4)])
def test_real_containers_are_read_whole(corpus, shared, name, seconds):
    shutil.copy(shared / "formats/audio" / name, corpus.root / f"s0/x{Path(name).suffix}")
    assert corpus.utterances()["x"].duration == pytest.approx(seconds, abs=0.15)


def test_clips_in_video_and_audiobook_containers_are_read_beside_a_broken_one(corpus):
    for suffix in ("mov", "mkv", "m4b", "MKA"):
        ffmpeg(corpus.audio(f"s0/{suffix}.wav"), corpus.root / f"s0/{suffix}.{suffix}")
        (corpus.root / f"s0/{suffix}.wav").unlink()
        corpus.text(f"s0/{suffix}.txt", suffix)
    for broken in (None, "s0/x.mp4"):
        shutil.rmtree(corpus.out, ignore_errors=True)
        if broken:
            corpus.text(broken, "not audio")
        utterances = corpus.utterances()
        assert [pitch(utterances[suffix]) for suffix in ("mov", "mkv", "m4b", "MKA")] == [200] * 4
    assert corpus.causes()["x"].startswith("unreadable")


def test_channels_that_cancel_out_are_not_averaged(corpus):
    tone, rate = soundfile.read(corpus.audio("s0/x.wav"))
    soundfile.write(corpus.root / "s0/x.wav", np.column_stack([tone, -0.9 * tone]), rate)
    np.testing.assert_allclose(read_samples(corpus.utterances()["x"], rate), tone, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"), [("x.wav", {}), ("x.flac", {}), ("x.opus", {"format": "OGG", "subtype": "OPUS"})]
)
def test_a_file_that_turns_into_noise_is_listed_and_a_loud_one_is_not(corpus, name, options):
    tone, rate = soundfile.read(corpus.root / "s0/s0u0.wav")
    noise = np.random.default_rng(0).uniform(-1, 1, rate)
    soundfile.write(corpus.root / "s0" / name, np.concatenate([tone, noise]), rate, **options)
    soundfile.write(corpus.root / "s0/s0u0.wav", np.clip(10 * tone, -1, 1), rate)
    corpus.prepare()
    assert corpus.causes().keys() == {"x"}
    assert re.fullmatch(r"full-scale noise: from about (0\.9|1\.0) s", corpus.causes()["x"])
