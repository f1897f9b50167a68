import pytest

from hubbub.corpus.utterance import Audio, Utterance
from hubbub.errors import InputError
from hubbub.evaluation.hypotheses import read_hypotheses, score_hypotheses
from hubbub.scoring.scored_set import read_scored_set
from hubbub.text.settings import TextSettings

AUDIO = Audio("talk.wav", 16000, 160_000)
TEST = [
    Utterance(id="one", speaker="s", words=("a", "cat"), recording="talk", start=0, duration=2, audio=AUDIO),
    Utterance(id="two", speaker="s", words=("dog",), recording="talk", start=5, duration=2, audio=AUDIO),
]
DEV = [Utterance(id="dev", speaker="t", words=("hen",), recording="other", duration=2, audio=AUDIO)]


def scored(path, content):
    path.write_bytes(content.encode())
    hypotheses = read_hypotheses(path, [*DEV, *TEST], TextSettings(), "utf-8")
    folders = {split: path.parent / split for split in ("dev", "test")}
    score_hypotheses(path, hypotheses, {"dev": DEV, "test": TEST}, folders)
    assert not folders["dev"].exists()
    return [utterance.alignment for utterance in read_scored_set(folders["test"]).utterances]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("text", "one A cat!\ntwo fog, too\nelsewhere more\n"),
        ("excel.tsv", "\ufeffone\tA  cat!\r\ntwo\t fog, too\r\n\r\n"),
        ("a.TRN", "a [noise] cat (one)\nfog too (two)\n"),
        ("a.ctm", ";; remark\ntalk A 1 0.5 Cat 0.9\ntalk 1 0.1 0.5 a\ntalk 1 4.2 1 fog\ntalk 1 8 1 too\n"),
        ("by-utterance.ctm", "one 1 0 1 a\none 1 1 1 cat\ntwo 1 0 1 fog\ntwo 1 1 1 too\n"),
    ],
)
def test_every_format_gives_the_same_errors(name, content, tmp_path):
    assert list(map(sorted, scored(tmp_path / name, content))) == [["C", "C"], ["I", "S"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("text", "one a cat\n", "nothing for 1 of the 2 test utterances, such as `two`"),
        ("text", "one a\ntwo\none cat\n", "text:3: `one` was given before"),
        ("a.trn", "a cat\n", "a.trn:1: a line of a TRN file"),
        ("a.ctm", "talk 1 0 1 a\ntalk 1 0,5 1 cat\n", "a.ctm:2: a line of a CTM file"),
        ("a.ctm", "talk 1 nan 1 a\n", "a.ctm:1: a line of a CTM file"),
    ],
)
def test_a_file_that_cannot_be_scored_fairly_is_refused(name, content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        scored(tmp_path / name, content)
