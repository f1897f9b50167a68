import math
import subprocess
from pathlib import Path

import pytest

from hubbub.corpus.utterance import Audio, Utterance
from hubbub.formats.tsv import read_tsv
from hubbub.scoring.errors import ErrorCounts
from hubbub.scoring.scored_set import HypothesisWord, character_errors, oov_errors, read_scored_set, score

AUDIO = Audio(Path("talk.wav"), 16000, 1_600_000, 2)


def utterance(name, text, start=0, channel=None, audio=AUDIO):
    return Utterance(
        id=name,
        speaker="Žofie",
        words=tuple(text.split()),
        recording="long talk",
        start=start,
        duration=4,
        channel=channel,
        metadata={"age": "7"},
        audio=audio,
    )


def words(text):
    return [HypothesisWord(word, n + 0.25, 0.5, 0.9) for n, word in enumerate(text.split())]


@pytest.fixture
def scored_set(tmp_path):
    utterances = [
        utterance("=late one", "příliš [breath] brzy", start=10),
        utterance("early", "a b", start=2),
        utterance("right", "c", channel=1),
        utterance("lost", "d e f", start=50, audio=None),
    ]
    hypotheses = {"=late one": words("příliš <unk> pozdě"), "early": words("a b b"), "right": words("c")}
    return score(utterances, hypotheses, 3, {"lm_weight": 12}, tmp_path, ["příliš", "a", "c", "d", "e"])


def test_an_utterance_without_a_hypothesis_counts_as_deleted(scored_set):
    assert scored_set.counts == ErrorCounts(words=8, sub=1, deleted=3, ins=1)


def test_characters_and_unknown_words_are_counted_without_the_tags(scored_set):
    assert character_errors(scored_set.utterances).words == len("přílišbrzyabcdef")
    assert oov_errors(scored_set.utterances) == ErrorCounts(words=3, sub=1, deleted=1)  # brzy, b and f


def test_the_confusions_add_up_to_the_errors(scored_set, tmp_path):
    rows = list(read_tsv(tmp_path / "confusions.tsv"))
    assert {"unit": "word", "reference": "brzy", "hypothesis": "pozdě", "count": "1"} in rows
    for unit, counts in (("word", scored_set.counts), ("character", character_errors(scored_set.utterances))):
        assert sum(int(row["count"]) for row in rows if row["unit"] == unit) == counts.errors


@pytest.mark.parametrize(("start", "ctm"), [(1, "long_talk 1 1.000 0.500 a\n"), (math.nan, "")])
def test_another_recognisers_words_need_no_times_confidences_or_vocabulary(tmp_path, start, ctm):
    scored_set = score(
        [utterance("u", "a b")], {"u": [HypothesisWord("a", start, 0.5, math.nan)]}, math.nan, {}, tmp_path
    )
    assert scored_set.counts.wer == 50 and oov_errors(scored_set.utterances) is None
    assert (tmp_path / "hypotheses.ctm").read_text() == ctm


def test_rtf_counts_only_audio_that_exists(scored_set):
    assert scored_set.rtf == 3 / 12


def test_the_outcome_is_read_back_unchanged(scored_set, tmp_path):
    assert read_scored_set(tmp_path) == scored_set


def test_hypotheses_keep_the_users_ids(scored_set, tmp_path):
    text = (tmp_path / "hypotheses.txt").read_text(encoding="utf-8")
    assert text == "=late one\tpříliš pozdě\nearly\ta b b\nright\tc\nlost\t\n"
    row = (tmp_path / "utterances.tsv").read_text(encoding="utf-8").splitlines()[1]
    assert row == "'=late one\tŽofie\t2\t1\t0\t0\t50.00\tpříliš [breath] brzy\tpříliš pozdě"


def test_the_ctm_is_in_recording_time_and_sclite_counts_the_same_errors_in_it(scored_set, tmp_path):
    lines = (tmp_path / "hypotheses.ctm").read_text(encoding="utf-8").splitlines()
    assert lines[-2:] == ["long_talk 1 12.250 0.500 pozdě 0.900", "long_talk 2 0.250 0.500 c 0.900"]
    stm = ["1 s 2 6 a b", "1 s 10 14 příliš brzy", "1 s 50 54 d e f", "2 s 0 4 c"]
    (tmp_path / "stm").write_text("".join(f"long_talk {line}\n" for line in stm), encoding="utf-8")
    command = "sclite -r stm stm -h hypotheses.ctm ctm -e utf-8 -o rsum stdout"
    report = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    (total,) = (line.replace("|", " ").split() for line in report.splitlines() if " Sum " in line)
    assert ErrorCounts(int(total[2]), *map(int, total[4:7])) == scored_set.counts


def test_an_empty_split_has_no_rates(tmp_path):
    score([], {}, 0, {}, tmp_path / "new")
    scored_set = read_scored_set(tmp_path / "new")
    assert math.isnan(scored_set.rtf)
    assert math.isnan(scored_set.counts.wer)


def test_a_hypothesis_under_an_unknown_id_is_a_fault(tmp_path):
    with pytest.raises(ValueError, match="u0001"):
        score([utterance("mine", "a")], {"u0001": words("a")}, 1, {}, tmp_path)
