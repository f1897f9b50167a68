import yaml

from hubbub.text.settings import TextSettings


def notes(bench, *transcripts, **keys):
    bench.folders()
    for n, transcript in enumerate(transcripts):
        bench.text(f"s0/s0u{n}.txt", transcript)
    bench.utterances(**keys)
    return "\n".join(bench.prepared.notes)


def test_dropped_characters_are_counted_and_those_inside_words_are_shown(bench):
    report = notes(bench, "It’s and/or, and/or [door, slam] so\u00adft", "ma:ma")
    assert "Characters dropped from the transcripts: `.` 18, " in report
    assert '`/` is inside 2 words, which reads "and/or' in report and 'as "and or"' in report
    assert 'U+00AD is inside 1 words, which reads "so\\xadft" as "soft"' in report
    assert "`,` 1" in report and "`,` is inside" not in report and "’" not in report
    assert "`:`" not in notes(bench, "ma:ma", text=TextSettings(letters=":"))


def test_look_alike_words_are_listed_with_the_replace_that_joins_them(bench):
    transcripts = "می\u200cخواهم می\u200cخواهم میخواهم", "\u043ene", "şi și și"
    [line] = [line for line in notes(bench, *transcripts).splitlines() if "replace" in line]
    text = TextSettings(**yaml.safe_load(line)["text"])
    assert text.replace == {"میخواهم": "می\u200cخواهم", "\u043ene": "one", "şi": "și"}
    assert "look like" not in notes(bench, *transcripts, text=text)


def test_a_few_letters_of_another_script_are_named_with_file_and_line(bench):
    report = notes(bench, "one\n\ntw\u043e")
    assert "1 letters are Cyrillic, while most are Latin" in report
    assert 's0u0.txt:3: "tw\u043e" has U+043E' in report


def test_a_corpus_without_spaces_is_split_into_characters_and_one_with_them_is_not(bench):
    assert "Each character" in notes(bench, "我们明天去河边看船。", "你好")
    assert bench.utterances()["s0u1"].words == ("你", "好")
    assert "Each character" not in notes(bench, "我们 明天 去 河边 看 船", "中华人民共和国")
    assert bench.utterances()["s0u1"].words == ("中华人民共和国",)


def test_markup_is_reported(bench):
    assert "markup in 1 transcripts" in notes(bench, "<june sold nine> [//] old rings &=laughs")
    assert bench.utterances()["s0u0"].words == ("june", "sold", "nine", "old", "rings", "[laughs]")
