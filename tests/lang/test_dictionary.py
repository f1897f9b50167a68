import gzip
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubbub.errors import InputError
from hubbub.lang import dictionary
from hubbub.lang.dictionary import read_dictionary
from hubbub.lang.lexicon import Lexicon, Pronunciation, load_lexicon, write_lexicon
from hubbub.text.settings import TextSettings

CLEAN = "a AH0\na EY1\ncafé K AE F EY\nit's IH1 T S\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="lexicon.txt", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        entries = read_dictionary(path, TextSettings(), encoding).entries
        return {
            word: {
                " ".join(pronunciation.phones): pronunciation.probability for pronunciation in pronunciations
            }
            for word, pronunciations in entries.items()
        }

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        ";;; CMUdict\nA  AH0\nA(2)  EY1\nCAFÉ  K AE F EY # French\nIT’S  IH1 T S",
        "\ufeff# made in Windows\r\n\r\n" + CLEAN.replace("\n", "\r\n") + CLEAN + "#old OW L D\n",
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u00a0"),
        "<s> SIL\n</s> SIL\n<UNK> SPN\n<eps> SIL\n!SIL SIL\n++UM++ +UM+\n[noise] NSN\n" + CLEAN,
        "a 1 AH0\na 1 EY1\ncafé 1 K AE F EY\nit's 1 IH1 T S\n",
        "a\t1\t0.2\t1.1\t1\tAH0\na\t1.0\t0.1\t1\t1\tEY1\ncafé\tK AE F EY\nit's\t0.99\tIH1 T S\n",
        '"Word"\t"Phones"\n"a"\t"AH0"\n"a"\t"EY1"\n"café"\t"K AE F EY"\n"it\'s"\t"IH1 T S"\n',
        "a\tAH0\na\tEY1\na lot\tAH L AA T\ncafé\tK AE F EY\nit's\tIH1 T S\n",
    ],
)
def test_every_style_gives_the_same_entries(read, content):
    assert read(content) == {"a": {"AH0": 1, "EY1": 1}, "café": {"K AE F EY": 1}, "it's": {"IH1 T S": 1}}


def test_gzip_and_a_stated_encoding_are_read(read):
    assert read(gzip.compress("žena ž e n a".encode("cp1250")), "l.gz", "cp1250") == {"žena": {"ž e n a": 1}}


def test_probabilities_are_scaled_so_that_the_likeliest_has_one(read):
    assert read("the 0.6 D AH\nthe 0,3 D IY\nThe 0.15 D IY\n") == {"the": {"D AH": 1, "D IY": 0.5}}


@pytest.mark.parametrize("prefix", ["", "0.5 "])
def test_sampa_digits_are_phones(read, prefix):
    found = read(f"eux {prefix}2\noeuf {prefix}9 f\nyr {prefix}1 r\n#1 {prefix}9")
    assert found == {"eux": {"2": 1}, "oeuf": {"9 f": 1}, "yr": {"1 r": 1}, "#1": {"9": 1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a AH\n\nbare\nb B\nalso 0.5\n", r"(?s)txt:3: 'bare' has no phones.*txt:5: 'also'"),
        ("a 1.0 AH\nb 7.5 B\n", "txt:2: a probability"),
        ("a;AH\nbe;B IY\n", "txt:1.*semicolons"),
        ("at\tAE T\tchecked\nbe\tB IY\tnew\n", "txt:1.*columns besides"),
        ("Field lexicon\n" + CLEAN * 3, "txt:1.*title"),
        ("".join(f"w{i} p{i}\n" for i in range(501)), "501 distinct phones"),
        ("a AH\nžena z".encode("cp1250"), "txt:2.*`encoding`"),
    ],
)
def test_a_faulty_file_is_refused_with_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(dictionary, "MAX_ENTRIES", 3)
    with pytest.raises(InputError, match="limited to 3 lines"):
        read(CLEAN)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text('ab1.,0²#;("2) \t\n\u00a0<>', max_size=30))
def test_any_text_is_refused_or_survives_writing_and_loading(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(content, encoding="utf-8")
    try:
        lexicon = read_dictionary(path, TextSettings(), "utf-8")
    except InputError as error:
        assert str(path) in str(error)
        return
    write_lexicon(lexicon, path)
    assert load_lexicon(path) == lexicon
    assert all(
        pronunciation.phones and 0 < pronunciation.probability <= 1
        for pronunciations in lexicon.entries.values()
        for pronunciation in pronunciations
    )


def test_a_written_lexicon_is_kaldis_lexiconp(tmp_path):
    write_lexicon(Lexicon({"ž": (Pronunciation(("ʒ", "e"), 0.5),)}), tmp_path / "l")
    assert (tmp_path / "l").read_text(encoding="utf-8") == "ž\t0.5\tʒ e\n"


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_an_htk_dictionary_loses_its_output_symbols_and_pauses(read, gap):
    lines = [
        ("GO", "[GO]", "0.5", "g uw sp"),
        ("GO", "[GO]", "0.25", "g ow sil"),
        ("SENT-END", "[]", "sil"),
        ("\\304\\215aj", "ch a j sp"),
    ]
    assert read("\n".join(map(gap.join, lines))) == {"go": {"g uw": 1, "g ow": 0.5}, "čaj": {"ch a j": 1}}
