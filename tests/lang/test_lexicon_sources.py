import random
import shutil

import pytest

from hubbub.acoustic.phones import Phone
from hubbub.errors import InputError
from hubbub.lang import build
from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.graphemes import spell
from hubbub.lang.settings import LexiconSettings
from hubbub.text.settings import TextSettings

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
SEED = "bat b a t\ntab t a b\nbit b i t\ntax t a k s\nbib b i b\n"


@pytest.fixture
def make(tmp_path):
    def make(words, file=None, added=None, **options):
        for key, content in (("lexicon", file), ("pronunciations", added)):
            if content:
                options[key] = tmp_path / key
                options[key].write_text(content, encoding="utf-8")
        lexicon = build.build_lexicon(
            LexiconSettings(**options), words.split(), TextSettings(), "utf-8", tmp_path / "guessed"
        )
        return {
            word: " | ".join(" ".join(pronunciation.phones) for pronunciation in pronunciations)
            for word, pronunciations in lexicon.entries.items()
        }

    return make


def test_graphemes_keep_accents_with_their_letters_and_drop_joiners(make):
    assert make("řek's ɛ̃-a 42 कि 한 [noise] <unk>") == {
        "řek's": "ř e k s",
        "ɛ̃-a": "ɛ̃ a",
        "42": "4 2",
        "कि": "क ि",
        "한": "\u1112 \u1161 \u11ab",
    }


def test_the_longest_digraph_wins_whatever_its_case(make):
    assert make("schach ng'a", digraphs=("CH", "sch", "ng’")) == {"schach": "sch a ch", "ng'a": "ng' a"}


def test_the_first_rule_that_fits_wins_and_contexts_look_at_spelling(make):
    rules = (
        "c -> s / _ [ei]",
        "C -> k",
        "h -> / # _",
        "x -> k s",
        "d -> t / _ #",
        "s -> z / [ae] _ a",
        "' -> ʔ",
    )
    assert make("ceca haha xd dad casa a'a", rules=rules) == {
        "ceca": "s e k a",
        "haha": "a h a",
        "xd": "k s t",
        "dad": "d a t",
        "casa": "k a z a",
        "a'a": "a ʔ a",
    }


@pytest.mark.parametrize(
    "options",
    [
        {"lexicon": "espeak"},
        {"lexicon": "espeak", "language": "cs", "digraphs": ("ch",)},
        {"digraphs": ("c h",)},
        {"rules": ("x = k s",)},
        {"rules": ("c -> s / e",)},
        {"rules": ("c -> s / _ [ei",)},
    ],
)
def test_options_that_cannot_work_are_refused(options):
    with pytest.raises(ValueError, match=r"needs?|must"):
        LexiconSettings(**options)


def test_a_script_with_too_many_signs_is_refused(make):
    with pytest.raises(InputError, match="limit is 500"):
        make(" ".join(chr(0xA000 + i) for i in range(600)))


def test_own_entries_replace_those_of_any_source(make):
    assert make("ab ba", added="AB x\nAB y\nunused u") == {"ab": "x | y", "ba": "b a"}
    assert make("bat tab", file=SEED, added="bat b e t") == {"bat": "b e t", "tab": "t a b"}


def test_missing_words_are_guessed_and_listed_in_a_file_that_reads_back(make, tmp_path):
    assert make("bat bix tát 12 zoo", file=SEED) == {"bat": "b a t", "bix": "b i k s", "tát": "t a t"}
    guessed = tmp_path / "guessed"
    assert set(read_dictionary(guessed, TextSettings(), "utf-8").entries) == {"bix", "tát"}
    assert "# no pronunciation: 12\n# no pronunciation: zoo\n" in guessed.read_text(encoding="utf-8")


def test_g2p_is_trained_only_when_it_is_needed_and_wanted(make, monkeypatch):
    monkeypatch.delattr(build, "G2p")
    assert make("bat", file=SEED) == make("bat bix", file=SEED, g2p=False) == {"bat": "b a t"}


def test_a_lexicon_that_no_letters_can_explain_gives_no_guesses(make):
    assert make("a aa", file="a p q r s t u v") == {"a": "p q r s t u v"}


def test_g2p_learns_context_digraphs_and_silent_letters(make):
    def say(word):
        return " ".join(word.removesuffix("e").replace("sh", "S").replace("ci", "si").replace("c", "k"))

    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in ("sh", "c", "t", "s", "m") for vowel in "aio"]
    words = sorted({"".join(rng.choices(syllables, k=3)) + rng.choice(["", "te"]) for _ in range(500)})
    rng.shuffle(words)
    found = make(" ".join(words[:50]), file="".join(f"{word} {say(word)}\n" for word in words[50:]))
    assert found == {word: say(word) for word in words[:50]}


def test_g2p_copes_with_a_script_of_several_phones_to_a_sign(make):
    file = "山水 sh a n sh u i\n水山 sh u i sh a n\n山 sh a n\n水 sh u i\n"
    assert make("山山", file=file) == {"山山": "sh a n sh a n"}


def test_g2p_gets_most_unseen_english_words_right(make, shared):
    entries = read_dictionary(shared / "librispeech/lexicon.txt", TextSettings(), "utf-8").entries
    right = {
        word: [" ".join(pronunciation.phones) for pronunciation in pronunciations]
        for word, pronunciations in entries.items()
    }
    held_out = set(sorted(right)[::50])
    file = "".join(
        f"{word} {pronunciation}\n"
        for word in sorted(right.keys() - held_out)
        for pronunciation in right[word]
    )
    found = make(" ".join(held_out), file=file)
    assert sum(found[word] in right[word] for word in held_out) > 0.65 * len(held_out)


@needs_espeak
def test_espeak_gives_ipa_with_stress_as_a_digit(make):
    found = make("řeka kolo", added="kolo k o", lexicon="espeak", language="cs")
    assert found == {"řeka": "r̝ e1 k a", "kolo": "k o"}


@needs_espeak
def test_odd_words_do_not_shift_espeaks_batch(make):
    words = ["-v", "a…b", "cat", "x。y", "&", "12", "zoo"]
    together = make(" ".join(words), lexicon="espeak", language="en-us")
    assert together == {word: make(word, lexicon="espeak", language="en-us")[word] for word in words}
    assert together["zoo"] == "z uː1"


@needs_espeak
def test_a_misspelt_language_is_refused_with_the_near_ones(make):
    with pytest.raises(InputError, match=r"no `language: en-uss`.*en-us,"):
        make("cat", lexicon="espeak", language="en-uss")


def test_missing_espeak_says_how_to_install_it(make, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install espeak-ng"):
        make("cat", lexicon="espeak", language="en")


def test_a_tone_belongs_to_its_syllables_vowel_whose_tones_share_a_root(make):
    found = make("ki˧tu˥ ma˥ ma˩ man˧˥ ma³⁵ a˥m̩˩")
    assert list(found.values()) == ["a5 m̩1", "k i3 t u5", "m a35 n", "m a35", "m a5", "m a1"]
    assert {Phone(name).root for name in ("a5", "a1", "a35")} == {"a"}


def test_a_declared_letter_is_pronounced_except_by_a_model_from_before():
    words, text = ["'ala", "ala", "ma:", "ז׳ק"], {"letters": "':"}
    spelt = spell(words, LexiconSettings(), TextSettings(**text))
    assert list(map(" ".join, spelt.values())) == ["' a l a", "a l a", "m a :", "ז׳ ק"]
    before = spell([*words, "马"], LexiconSettings(), TextSettings.from_stored(text))
    assert list(map(" ".join, before.values())) == ["a l a", "a l a", "m a", "ז ק", "马"]


def test_han_characters_are_spelt_in_pinyin_and_so_stay_within_the_limit(make):
    assert make("船 马 爱 绿 的") == {"船": "ch uan2", "马": "m a3", "爱": "ai4", "绿": "l ü4", "的": "d e5"}
    found = make(" ".join(map(chr, range(0x4E00, 0x9FA6, 4))))
    assert len({phone for phones in found.values() for phone in phones.split()}) < 250


@needs_espeak
@pytest.mark.parametrize(
    ("language", "good", "bad"),
    [("fr", "chat", "football"), ("ja", "やま", "山"), ("en-us", "café", "山"), ("en-us", "usb", "привет")],
)
def test_a_word_that_espeak_reads_in_another_language_or_by_letter_names_is_listed(
    make, tmp_path, language, good, bad
):
    assert list(make(f"{good} {bad}", lexicon="espeak", language=language)) == [good]
    assert (tmp_path / "guessed").read_text(encoding="utf-8") == f"# no pronunciation: {bad}\n"
