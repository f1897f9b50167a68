"""What the plan makes of a study."""

from pathlib import Path

from hubbub.config.grid import ExperimentGrid
from hubbub.config.load import parse
from hubbub.plan.build import Plan

DEMO = Path(__file__).parents[2] / "demo"


def config_of(**keys):
    sounds = {"backgrounds": {"music": "sounds/music"}}
    return parse(
        {"corpora": {"c": {"path": "corpus", "lexicon": "lexicon.txt"}}, "sounds": sounds} | keys, DEMO
    )


def test_conditions_that_give_the_same_audio_are_decoded_once():
    scores = Plan(config_of(studies=["backgrounds"])).exports["c", "async"].scores
    assert scores["music"].key == scores["mixed"].key != scores["clean"].key


def test_a_study_runs_on_an_encoder_but_for_systems_with_their_own_front_end():
    config = config_of(studies=["backgrounds", "frontends"], study_encoder="openai/whisper-base")
    systems = ExperimentGrid.of(config).systems
    assert (systems["cmllr"].frontend.encoder, systems["cmllr"].decode.beam) == ("openai/whisper-base", 22)
    assert systems["cmllr"].decode.adapt_seconds == systems["async"].decode.adapt_seconds == (120, 120, 360)
    assert systems["default"].frontend.encoder is systems["ff16"].frontend.encoder is None
