import numpy as np
import pytest

from hubbub.assessment.gop import make_prompt
from hubbub.assessment.raters import Rating, assign_to_words, read_ratings
from hubbub.assessment.regressor import FILES, ScoreRegressor, load_regressors
from hubbub.assessment.verdicts import PronunciationJudge
from hubbub.errors import InputError
from hubbub.evaluation.assessment import AssessmentEvaluation
from hubbub.evaluation.sets import EvaluationSet
from hubbub.frontend.source import Source
from hubbub.inference.assessor import Assessor
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.workers import Workers


@pytest.fixture
def assessor(trained):
    more = {"boat": (Pronunciation(("B", "OW", "T")),), "thes": (Pronunciation(("DH", "AH", "SH")),)}
    lexicon = Lexicon({**trained.data.lexicon.entries, **more})
    measure = Assessor(trained.system(), Workers())
    judge, segments = PronunciationJudge(measure.scorer.sounds, lexicon, {}), split(trained, "test").segments
    return lambda prompts: list(
        map(judge, measure(segments, [make_prompt(words, lexicon) for words in prompts]))
    )


def split(trained, name, part=None):
    return EvaluationSet.load(
        Source(trained.folder / "manifests", trained.folder), name, trained.system(), part=part
    )


def verdicts(trained, assessor, said, prompted):
    prompts = [[prompted if word == said else word for word in u.words] for u in trained.test.utterances]
    found = zip(trained.test.utterances, assessor(prompts), strict=True)
    return [verdict.words[n] for u, verdict in found for n, word in enumerate(u.words) if word == said]


def test_words_said_as_prompted_are_mostly_accepted(trained, assessor):
    assert np.mean([word.accepted for word in verdicts(trained, assessor, "the", "the")]) > 0.85


@pytest.mark.parametrize(("said", "prompted"), [("boats", "boat"), ("ships", "chips"), ("the", "thes")])
def test_a_near_miss_is_rejected_and_named(trained, assessor, said, prompted):
    found = verdicts(trained, assessor, said, prompted)
    assert sum(not word.accepted for word in found) >= len(found) / 3
    assert said in [word.near_miss for word in found]


def test_speech_before_the_prompt_is_reported_as_extra_sounds(trained, assessor):
    found = assessor([u.words[2:] for u in trained.test.utterances])
    assert (
        np.mean(
            [bool(verdict.extras) and verdict.extras[0].end <= verdict.words[0].start for verdict in found]
        )
        > 0.9
    )


def test_scores_learnt_from_training_speakers_agree_with_those_of_others(trained, tmp_path):
    """One phone in six is rated 0, and is listed as another phone than was said."""
    random, sounds, ratings = np.random.default_rng(0), trained.data.lexicon.phones, {}
    for u in (*trained.data.utterances, *trained.test.utterances):
        said = [phone for word in u.words for phone in trained.data.lexicon.entries[word][0].phones]
        listed = [phone if random.random() > 1 / 6 else str(random.choice(sounds)) for phone in said]
        ratings[u.id] = Rating(
            tuple(listed), tuple(2.0 * (a == b) for a, b in zip(said, listed, strict=True))
        )
    evaluate = AssessmentEvaluation(trained.system(), trained.data.lexicon, ratings, Workers())
    for adapted, regressor in evaluate.fit_regressors(split(trained, "train", range(42))).items():
        regressor.save(tmp_path / FILES[adapted])
    assert load_regressors(tmp_path).keys() == {True, False}
    metrics = evaluate(split(trained, "test"), load_regressors(tmp_path), {"AH"}, tmp_path)
    assert metrics["phone_pcc"] > max(metrics["gop_pcc"], 0.7)


def test_the_stored_trees_predict_what_was_fitted():
    features = np.random.default_rng(0).normal(size=(2000, 2)).astype(np.float32)
    scores = np.where(features[:, 1] > 0.5, 2.0, 0.5)
    assert np.abs(ScoreRegressor.fit(features, scores)(features) - scores).mean() < 0.03


@pytest.mark.parametrize("seed", range(30))
def test_sharing_out_keeps_every_rated_phone_in_order(seed):
    random = np.random.default_rng(seed)
    words = [[tuple(random.choice(list("abc"), random.integers(1, 4)))] for _ in range(random.integers(1, 5))]
    phones = random.choice(list("abcd"), random.integers(1, 12)).tolist()
    assert [phone for run in assign_to_words(phones, words) for phone in run] == phones


def test_rated_phones_take_their_words_and_stress_from_the_lexicon():
    words = [[("DH", "AH0"), ("DH", "IY0")], [("B", "EH1", "R")]]
    assert assign_to_words(["DH", "IY", "B", "IH", "R"], words) == [("DH", "IY0"), ("B", "IH", "R")]


def test_ratings_go_by_file_name_and_take_decimal_commas(tmp_path):
    (tmp_path / "p.csv").write_text("\ufeffFile_Name;transcription;p_scores\r\nwav/01.WAV;W IY;2 1,8\r\n")
    assert read_ratings(tmp_path / "p.csv", "utf-8") == {"01": Rating(("W", "IY"), (2.0, 1.8))}


@pytest.mark.parametrize(
    ("row", "message"), [("a,W IY,2", "2 phones and 1 scores"), ("a,W,3", "0 to 2"), ("a,W,NaN", "0 to 2")]
)
def test_a_faulty_rating_is_named_by_its_line(tmp_path, row, message):
    (tmp_path / "p.csv").write_text(f"file_name,transcription,p_scores\n{row}\n")
    with pytest.raises(InputError, match=f"p.csv:2: .*{message}"):
        read_ratings(tmp_path / "p.csv", "utf-8")
