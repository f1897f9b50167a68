from pathlib import Path

from hubbub.config import sweep, tree
from hubbub.config.validate import Validator
from hubbub.options import options

CORPUS = "corpora: {mine: {path: data}}\nsystems:\n"


@options
class Pass:
    weight: float = 1.0
    rounds: int = 1


@options
class Recipe:
    first: Pass = Pass(rounds=5)
    second: Pass = Pass()
    later: tuple[Pass, ...] = ()
    steps: tuple[int, ...] = ()
    model: Path | None = None


def swept(given):
    validator = Validator([])
    variants = sweep.expand("s", tree.from_python(given, "test", Path("/")), Recipe)
    built = {name: validator.build(node, Recipe, ()) for name, node in variants}
    assert not validator.problems
    return built


def test_lists_make_every_combination_under_readable_names(read):
    systems = read(CORPUS + "  base: {train: {stage: [tri, sat]}, decode: {beam: [10, 12.5]}}").systems
    assert {name: (system.train.stage, system.decode.beam) for name, system in systems.items()} == {
        "base_stage-tri_beam-10": ("tri", 10),
        "base_stage-tri_beam-12.5": ("tri", 12.5),
        "base_stage-sat_beam-10": ("sat", 10),
        "base_stage-sat_beam-12.5": ("sat", 12.5),
    }


def test_a_list_option_is_no_sweep_but_its_items_may_hold_one():
    assert swept({"steps": [1, 2]}) == {"s": Recipe(steps=(1, 2))}
    assert swept({"later": [{"rounds": [2, 3]}]})["s_rounds-3"] == Recipe(later=(Pass(rounds=3),))


def test_keys_of_the_same_name_and_signs_are_told_apart():
    assert list(swept({"first": {"weight": [-1, 1]}, "second": {"weight": [".5"]}})) == [
        "s_first.weight-minus1_second.weight-0.5",
        "s_first.weight-1_second.weight-0.5",
    ]


def test_paths_are_named_by_their_last_part_or_else_numbered():
    assert list(swept({"model": ["x/my model", None]})) == ["s_model-my-model", "s_model-none"]
    assert list(swept({"model": ["x/m", "y/m"]})) == ["s_model-no1", "s_model-no2"]


def test_giving_one_key_of_a_group_keeps_its_other_defaults():
    assert swept({"first": {"weight": 2}})["s"].first == Pass(weight=2, rounds=5)


def test_a_bad_value_is_reported_once_at_its_own_line(problems):
    (found,) = problems(
        CORPUS + "  s:\n    train: {stage: [tri, sat]}\n    decode:\n      beam:\n      - 1\n      - x"
    )
    assert found.startswith("config.yaml, line 8: systems.s.decode.beam")


def test_empty_repeating_clashing_and_oversized_sweeps_are_refused(problems):
    assert "found a list" in problems(CORPUS + "  s: {decode: {beam: []}}")[0]
    assert "more than once" in problems(CORPUS + "  s: {decode: {beam: [9, 9]}}")[0]
    assert "share a folder" in problems(CORPUS + "  s: {decode: {beam: [9]}}\n  s_beam-9:")[0]
    many = list(range(1, 31))
    assert (
        "900 systems"
        in problems(CORPUS + f"  s: {{decode: {{beam: {many}}}, train: {{gaussians: {many}}}}}")[0]
    )
