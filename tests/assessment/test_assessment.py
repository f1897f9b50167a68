import numpy as np
import pytest

from hubbub.acoustic.scorer import posteriors
from hubbub.arrays import bounds_of
from hubbub.assessment.gop import make_prompt
from hubbub.assessment.rater_model import ADAPTED, UNADAPTED, RaterModel
from hubbub.assessment.raters import Rating, assign_to_words, read_ratings
from hubbub.assessment.regressor import ScoreRegressor
from hubbub.assessment.verdicts import LEAST_GOP, PronunciationJudge
from hubbub.errors import InputError
from hubbub.evaluation.assessment import AssessmentEvaluation
from hubbub.evaluation.raters import RaterTraining
from hubbub.evaluation.sets import EvaluationSet
from hubbub.frontend.cmvn import normalise_speakers
from hubbub.frontend.features import Features
from hubbub.frontend.source import Source
from hubbub.frontend.states import EncoderStates
from hubbub.inference.assessor import Assessor
from hubbub.lang.lexicon import Lexicon, Pronunciation
from hubbub.training.held_out import held_out_models
from hubbub.workers import Workers


@pytest.fixture
def assessor(trained):
    more = {"boat": (Pronunciation(("B", "OW", "T")),), "thes": (Pronunciation(("DH", "AH", "SH")),)}
    lexicon = Lexicon({**trained.data.lexicon.entries, **more})
    measure = Assessor(trained.system(), Workers())
    judge, segments = (
        PronunciationJudge(measure.scorer.sounds, lexicon, None),
        split(trained, "test").segments,
    )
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


def test_the_verdict_follows_from_the_score(trained, assessor):
    words = verdicts(trained, assessor, "ships", "chips") + verdicts(trained, assessor, "the", "the")
    assert {word.accepted for word in words} == {True, False}
    assert all(word.accepted == (word.score >= LEAST_GOP) for word in words)
    assert words[0].expected == ("CH", "IH", "P", "S")


@pytest.fixture
def training(trained):
    """One phone in six is rated 0, and is listed as another phone than was said."""
    random, sounds, ratings = np.random.default_rng(0), trained.data.lexicon.phones, {}
    for u in (*trained.data.utterances[:56], *trained.test.utterances):
        said = [phone for word in u.words for phone in trained.data.lexicon.entries[word][0].phones]
        listed = [phone if random.random() > 1 / 6 else str(random.choice(sounds)) for phone in said]
        ratings[u.id] = Rating(
            tuple(listed), tuple(2.0 * (a == b) for a, b in zip(said, listed, strict=True))
        )
    raw = Features.load(trained.folder / "train")
    return RaterTraining(
        trained.system(), trained.data.utterances, raw, trained.data.lexicon, ratings, Workers()
    )


def agreement(trained, training, raters, folder, states=None):
    raters.save(folder)
    evaluate = AssessmentEvaluation(
        trained.system(), training.lexicon, training.ratings, RaterModel.load(folder), {"AH"}, Workers()
    )
    return evaluate(split(trained, "test"), states, folder)


def test_scores_learnt_from_training_speakers_agree_with_those_of_others(trained, training, tmp_path):
    folds = [{training.utterances[n].id for n in fold} for fold in training.folds]
    raters = training.from_likelihoods(held_out_models(trained.stages["sat"], trained.data, folds, Workers()))
    assert raters.regressors.keys() == {ADAPTED, UNADAPTED}
    metrics = agreement(trained, training, raters, tmp_path)
    assert metrics["phone_pcc"] > max(metrics["gop_pcc"], 0.7)
    assert metrics["faults_caught"] > 50 and metrics["perfect_rejected"] < 10


def test_scores_are_learnt_from_an_encoders_states(trained, training, tmp_path):
    """Every second frame of the cepstra stands in for them."""
    raters = training.from_states(lambda n: trained.data.features[n][::2].astype(np.float16))
    test = normalise_speakers(trained.test.raw, trained.data.extractor.settings)
    parts = [test[n][::2].astype(np.float16) for n in range(len(test))]
    np.concatenate(parts).tofile(tmp_path / "states")
    states = EncoderStates(tmp_path / "states", bounds_of(list(map(len, parts))), test.dim, 0)
    assert agreement(trained, training, raters, tmp_path, states)["phone_pcc"] > 0.5


def test_no_speaker_is_in_two_folds(training):
    speakers = [{training.utterances[n].speaker for n in fold} for fold in training.folds]
    assert sum(map(len, speakers)) == len(set.union(*speakers)) == 8


def test_a_held_out_model_fits_its_fold_worse_and_the_rest_no_worse(trained):
    stage, data = trained.stages["lda_mllt"], trained.data
    [model] = held_out_models(stage, data, [{u.id for u in data.utterances[:56]}], Workers())
    frames = data.features.project(model.projection, Workers()).frames
    pdfs = model.hmms.pdf[stage.alignment]
    gains = posteriors(model.gmm, frames, pdfs).scores - posteriors(stage.model.gmm, frames, pdfs).scores
    assert gains[: data.bounds[56]].mean() < -0.5 < 0 < gains[data.bounds[56] :].mean()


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
