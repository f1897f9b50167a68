from hubbub.scoring.characters import count_word_and_character_errors


def test_a_wrong_word_costs_one_and_its_wrong_letters():
    reference = ("wasikunapi", "[breath]", "kan")
    hypotheses = [("wasikunapi", "kan"), ("wasikunata", "kan"), ("wasi", "kan")]
    counts = count_word_and_character_errors([(reference, each) for each in hypotheses])
    assert [each.errors for each in counts] == [0, 3, 7]
