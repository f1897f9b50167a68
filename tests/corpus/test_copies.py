import shutil
import subprocess
from pathlib import Path

import pytest
import soundfile
import soxr

from hubbub.errors import InputError

DEMO = Path(__file__).parents[2] / "demo/corpus"


@pytest.fixture
def corpus(bench):
    """Two sentences in each split."""
    for speaker in ("train/voice01", "dev/voice27", "test/voice33"):
        for path in (DEMO / speaker).glob("*-[12].*"):
            shutil.copy(path, bench.file(f"{speaker}/{path.name}"))
    bench.original = bench.root / "test/voice33/voice33-1.opus"
    bench.text("train/other/copy.txt", bench.original.with_suffix(".txt").read_text())
    return bench


def test_equal_samples_in_another_container_are_left_out_whatever_their_words(corpus):
    samples, rate = soundfile.read(corpus.original, dtype="float32")
    soundfile.write(corpus.file("train/other/copy.wav"), samples, rate, "FLOAT")
    shutil.copy(corpus.original, corpus.file("dev/other/same.opus"))
    for name in ("train/other/copy.txt", "dev/other/same.txt"):
        corpus.text(name, "other words")
    assert [len(utterances) for utterances in corpus.prepare().values()] == [2, 2, 2]
    assert corpus.causes() == {"copy": "also in test", "same": "also in test"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("copy.mp3", "-ar 44100 -ac 2 -write_xing 0"),
        ("copy.aac", "-af volume=0.2"),
        ("copy.wav", "-ar 8000 -c:a pcm_alaw"),
    ],
)
def test_a_copy_through_a_lossy_codec_is_left_out(corpus, name, options):
    command = ["ffmpeg", "-v", "error", "-i", corpus.original, *options.split()]
    subprocess.run([*command, corpus.file(f"train/other/{name}")], check=True)
    corpus.prepare()
    assert corpus.causes() == {"copy": "also in test"}


def test_another_take_of_the_same_words_is_no_copy(corpus):
    samples, rate = soundfile.read(corpus.original)
    soundfile.write(corpus.file("train/other/copy.wav"), soxr.resample(samples, rate * 1.02, rate), rate)
    assert len(corpus.prepare()["train"]) == 3


def test_a_split_that_is_all_copies_is_refused(corpus):
    with pytest.raises(InputError, match="the dev split: all its 2 utterances are also in test"):
        corpus.prepare(dev=corpus.root / "test", max_rejected=1)
