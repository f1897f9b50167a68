from collections import Counter

import pytest

from hubbub.config.load import parse
from hubbub.errors import InputError
from hubbub.plan.build import Plan


@pytest.fixture
def plan(tmp_path):
    for name in ("music", "claps"):
        (tmp_path / name).mkdir()
    return lambda **keys: Plan(
        parse({"corpora": {"c": {"path": "c", "lexicon": "lex.txt"}}, **keys}, tmp_path)
    )


SOUNDS = {"backgrounds": {"music": "music", "claps": "claps"}, "events": {"breath": "claps"}}


def jobs(plan):
    return Counter(rule for rule, _ in plan.steps)


def test_systems_share_all_that_they_have_in_common(plan):
    counted = jobs(plan(systems={"a": {"decode": {"lm_weight": [10, 12], "beam": [9, 10, 11]}}}))
    assert [counted[rule] for rule in ("train", "graph", "decode", "score")] == [4, 1, 3, 6]


def test_another_language_model_retrains_nothing(plan):
    counted = jobs(plan(systems={"a": {}, "b": {"lm": "loop"}}))
    assert (counted["train"], counted["graph"]) == (4, 2)


def test_an_edited_lexicon_leaves_the_features_and_redoes_the_models(plan, tmp_path):
    before = plan().steps.keys()
    (tmp_path / "lex.txt").write_text("a A")
    assert {rule for rule, _ in plan().steps.keys() & before} == {"check", "extract", "describe"}


def test_the_clean_trained_systems_of_the_backgrounds_study_share_one_model(plan):
    trials = plan(sounds=SOUNDS, studies=["backgrounds"]).exports
    names = ("default", "unadapted", "cmllr", "factorised", "async_paper", "async")
    assert len({s.lattices.graph.model.key for name in names for s in trials["c", name].scores.values()}) == 1
    assert list(trials["c", "async"].scores) == ["clean", "music", "mixed"]
    assert list(trials["c", "default"].scores) == ["clean"]


def test_a_matched_system_trains_in_the_condition_that_it_is_tested_in(plan):
    scores = plan(sounds=SOUNDS, studies=["backgrounds"]).exports["c", "multi_cmllr"].scores
    sounds_used = {
        name: list(s.lattices.graph.model.features[0].manifests.sounds.backgrounds)
        for name, s in scores.items()
    }
    assert sounds_used == {"clean": ["music", "claps"], "music": ["music"], "mixed": ["music", "claps"]}


def test_a_study_says_what_it_lacks(plan):
    with pytest.raises(InputError, match=r"Study events: .*sounds\.events"):
        plan(studies=["events"])


def test_a_user_writes_a_study_without_python(plan, tmp_path):
    (tmp_path / "sizes.yaml").write_text(
        "systems: {s: {train: {gaussians: [100, 200]}}}\ntables: [{title: Sizes}]"
    )
    [view] = plan(studies=["sizes.yaml"]).grid.views["sizes"]
    assert view.systems == ("s_gaussians-100", "s_gaussians-200")


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"train": {"condition": "loud"}}, "no condition `loud`"),
        ({"train": {"corpora": ["d"]}}, "no corpus `d`"),
        ({"backgrounds": {"switching": "given"}}, "must hold the word `oracle`"),
    ],
)
def test_a_system_that_cannot_be_run_honestly_is_refused(plan, system, message):
    with pytest.raises(InputError, match=message):
        plan(systems={"mine": system})


def test_a_preset_gives_defaults_that_other_keys_override(plan):
    systems = plan(
        systems={
            "s": {"preset": "best", "train": {"leaves": 99}, "frontend": {"preset": "ff16", "bands": 20}}
        }
    ).grid.systems
    assert systems["s"].train.leaves == 99 and systems["s"].frontend.encoder.startswith("openai/whisper")
    assert (systems["s"].frontend.type, systems["s"].frontend.bands) == ("ff", 20)


def test_high_mismatch_trains_close_and_tests_distant(plan):
    decoded = plan(studies=["frontends"]).exports["c", "ff16"].scores["hm"].lattices
    assert decoded.model.features[0].manifests.condition.distant == 0
    assert decoded.features.manifests.condition.distant == 1


def test_the_fillers_study_needs_learners(plan):
    with pytest.raises(InputError, match="needs a corpus with `native: false`"):
        plan(studies=["fillers"])


def test_the_pooled_systems_of_the_fillers_study_share_one_model_and_one_grammar(plan):
    corpora = {"a": {"path": "a"}, "b": {"path": "b", "native": False}}
    trials = [
        t
        for (corpus, name), t in plan(corpora=corpora, studies=["fillers"]).exports.items()
        if corpus == "b" and name != "default"
    ]
    assert len({t.scores["clean"].key for t in trials if t.name.startswith("pooled")}) == 1
    assert (
        len({t.scores[c].lattices.graph.language.key for t in trials for c in ("isolated", "disfluent")}) == 1
    )
    assert [len(t.stages[0].features) for t in trials[:3]] == [1, 1, 2]


def test_an_encoder_is_a_name_unless_it_looks_like_a_folder_or_is_one(plan, tmp_path):
    (tmp_path / "models/mine").mkdir(parents=True)
    written = {"name": "openai/whisper-base", "folder": "models/mine", "absent": "./models/other"}
    systems = plan(
        systems={name: {"frontend": {"encoder": each}} for name, each in written.items()}
    ).grid.systems
    assert [system.frontend.encoder for system in systems.values()] == [
        "openai/whisper-base",
        tmp_path / "models/mine",
        tmp_path / "models/other",
    ]


def test_best_learns_from_the_default_systems_alignment_and_the_default_downloads_nothing(plan):
    assert "download" not in {rule for rule, _ in plan().steps}
    exports = plan(systems={"default": {}, "best": {"preset": "best"}}).exports
    assert exports["c", "best"].score.lattices.features.network.model is exports["c", "default"].stages[-1]
    assert [step.stage.name for step in exports["c", "best"].stages] == ["lda_mllt", "sat"]


def test_a_system_with_its_own_lexicon_shares_only_the_features(plan):
    counted = jobs(plan(systems={"a": {}, "b": {"lexicon": "espeak", "language": "cs"}}))
    assert [counted[rule] for rule in ("extract", "pronounce", "train", "language")] == [2, 2, 8, 2]


def test_an_encoder_learns_from_an_alignment_with_its_systems_lexicon(plan):
    steps = plan(systems={"a": {"lexicon": "graphemes", "frontend": {"encoder": "a/b"}}}).steps
    lexicons = {step.settings.lexicon for (rule, _), step in steps.items() if rule == "pronounce"}
    assert lexicons == {"graphemes"}


@pytest.mark.parametrize(
    ("system", "choices"),
    [({}, 1), ({"lm": {"units": "words"}}, 0), ({"lm": "loop"}, 0), ({"rescore_lm": "large.arpa"}, 0)],
)
def test_dev_chooses_the_units_only_if_the_config_leaves_them_open(plan, system, choices):
    assert jobs(plan(systems={"a": system}))["tune_units"] == choices


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"lexicon": "espeak"}, "needs a `language`"),
        ({"lm": {"units": "subwords"}, "rescore_lm": "large.arpa"}, "must be an n-gram to train"),
        ({"rescore_lm": {"units": "subwords"}}, "takes its `units` from `lm`"),
    ],
)
def test_a_system_whose_language_options_do_not_fit_is_refused(plan, system, message):
    with pytest.raises(InputError, match=f"systems.a, on the corpus c: .*{message}"):
        plan(systems={"a": system})
