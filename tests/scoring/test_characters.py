import random
import subprocess

import pytest

from hubbub.scoring import characters
from hubbub.scoring.characters import align_characters, are_single_characters
from hubbub.scoring.errors import ErrorCounts, aligned_pairs
from hubbub.scoring.sclite import align


def aligned(pairs):
    return align_characters(pairs, align(pairs))


def garbled_sentences(count):
    """Words are changed by a letter, split, dropped or added."""
    rng = random.Random(0)
    words = ["".join(rng.choices("aeikmnřšñ語", k=rng.randint(2, 8))) for _ in range(200)]

    def garble(word):
        wrong = [[word[:-1] + "x"], [word[:1], word[1:]], [], [word, rng.choice(words)], [rng.choice(words)]]
        return rng.choice(wrong) if rng.random() < 0.3 else [word]

    sentences = [rng.choices(words, k=rng.randint(1, 15)) for _ in range(count)]
    return [(sentence, [new for word in sentence for new in garble(word)]) for sentence in sentences]


def test_the_cer_is_that_of_sclites_own_character_mode(tmp_path):
    pairs = garbled_sentences(150)
    for side, name in enumerate(("ref", "hyp")):
        lines = (f"{' '.join(pair[side])} (s_{n})\n" for n, pair in enumerate(pairs))
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
    command = "sclite -r ref trn -h hyp trn -i spu_id -e utf-8 -c -o rsum stdout"
    report = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    (total,) = (line.replace("|", " ").split() for line in report.splitlines() if " Sum " in line)
    theirs = ErrorCounts(int(total[2]), *map(int, total[4:7]))
    ours = ErrorCounts.of("".join(aligned(pairs)))
    assert ours.words == theirs.words
    assert ours.wer == pytest.approx(theirs.wer, abs=0.05)


@pytest.mark.parametrize("longest", [1000, 3])
def test_an_alignment_accounts_for_every_character_however_it_is_cut(monkeypatch, longest):
    monkeypatch.setattr(characters, "LONGEST_PIECE", longest)
    pairs = [*garbled_sentences(50), ([], []), ([], ["abcd"]), (["abcd"], [])]
    for pair, alignment in zip(pairs, aligned(pairs), strict=True):
        texts = ["".join(side) for side in pair]
        steps = aligned_pairs(alignment, *texts)
        assert ["".join(step[side] for step in steps) for side in (0, 1)] == texts
        assert [a == b for a, b in steps] == [step == "C" for step in alignment]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("in to", "into", "CCCC"),
        ("e\u0301", "é", "C"),
        ("é", "e", "S"),
        ("ɛ\u0301", "ɛ", "CD"),  # It has no composed form.
        ("कि", "की", "CS"),
        ("a[b", "a{b", "CSC"),
    ],
)
def test_spaces_are_no_characters_and_a_mark_is_one_unless_it_composes(reference, hypothesis, expected):
    assert aligned([(reference.split(), hypothesis.split())]) == [expected]


def test_sclite_sees_only_short_pieces_of_an_hour_without_a_correct_word(monkeypatch):
    seen = []
    monkeypatch.setattr(characters, "align", lambda pieces: seen.extend(pieces) or align(pieces))
    (alignment,) = align_characters([(["abcde"] * 10_000, ["abcdx"] * 10_000)], ["S" * 10_000])
    assert ErrorCounts.of(alignment) == ErrorCounts(50_000, sub=10_000)
    assert max(len(side) for piece in seen for side in piece) <= characters.LONGEST_PIECE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我 们 去 ktv 看 船", True),
        ("わ た し は ラ ー メ ン", True),
        ("ฉั น กิ น ข้ า ว", True),
        ("r u b o u t g m", False),
        ("а б в", False),
        ("मैं कल घर जाऊँगा", False),
        ("", False),
    ],
)
def test_a_script_without_spaces_is_told_from_spelt_letters_and_short_words(text, expected):
    assert are_single_characters(text.split()) == expected
