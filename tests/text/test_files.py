import gzip

import pytest

from hubbub.errors import InputError
from hubbub.text.files import MAX_LINE, read_lines


@pytest.mark.parametrize(("name", "pack"), [("text", bytes), ("text.gz", gzip.compress)])
def test_lines_are_numbered_as_an_editor_shows_them(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack("\ufeffa\r\n\r\n \u00a0\n č \rd".encode()))
    assert list(read_lines(tmp_path / name)) == [(1, "a"), (4, "č"), (5, "d")]


def test_a_legacy_encoding_is_refused_at_its_line_and_read_when_stated(tmp_path):
    (tmp_path / "text").write_bytes("ano\nžluťoučký\n".encode("cp1250"))
    with pytest.raises(InputError, match=r"text:2: .*`encoding`"):
        list(read_lines(tmp_path / "text"))
    assert list(read_lines(tmp_path / "text", "cp1250"))[1] == (2, "žluťoučký")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("wide", "a b".encode("utf-16-le"), "`encoding`"),
        ("cut.gz", gzip.compress(b"a b\n" * 99)[:-12], "cannot be read"),
        ("long", b"a" * (MAX_LINE + 1), "at most"),
    ],
    ids=["utf-16", "truncated", "endless line"],
)
def test_a_file_that_is_no_text_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_lines(tmp_path / name))
