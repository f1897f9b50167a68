import pytest
import soundfile
import soxr

from hubbub.check import check
from hubbub.config.model import Corpus
from hubbub.errors import InputError


def report(bench, **keys):
    corpus = Corpus(path=bench.root, **{"lexicon": "graphemes"} | keys)
    return check("mine", corpus, bench.out, 1, [16000], {}, [(corpus.pronouncing, corpus.lm)])


def test_a_clean_corpus_is_reported_without_warnings(bench):
    bench.folders()
    text = report(bench)
    assert text.splitlines()[3].split() == ["train", "12", "3", "0.00", "24"]
    assert "16,000 Hz (20)" in text
    assert "No speaker is in two splits" in text
    assert "Warning" not in text


def test_the_report_warns_of_shared_speakers_narrow_audio_and_rejections(bench):
    bench.folders(1, 12)
    narrow, _ = soundfile.read(bench.audio("s0/s0u0.wav", rate=8000))
    soundfile.write(bench.root / "s0/s0u1.wav", soxr.resample(narrow, 8000, 16000), 16000)
    bench.text("s0/s0u2.wav", "")
    text = report(bench, max_rejected=0.5)
    assert "test shares 1 of its 1 speakers with train" in text
    assert "sampled below the front end's 16,000 Hz" in text
    assert "1 of 10 sampled utterances hold nothing above about" in text
    assert "s0u2.wav): empty audio" in text


def test_problems_of_corpus_lexicon_and_config_come_in_one_error(bench):
    bench.folders()
    bench.text("s0/s0u0.txt", "čaj", "cp1250")
    with pytest.raises(InputError) as raised:
        report(bench, lexicon=bench.text("lexicon.txt", "jedna j e d n a\n"), breakdown=("age",))
    for part in ("3 problems", "s0u0.txt:1: ", "lexicon.txt", "`breakdown`"):
        assert part in str(raised.value)
