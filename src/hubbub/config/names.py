"""Names of corpora, systems and conditions, which become folders and table cells."""

import unicodedata

MAX_NAME_BYTES = 200  # File systems allow 255, and results add suffixes.


def _allowed(character: str) -> bool:
    return character in "_-." or unicodedata.category(character)[0] in "LMN"


def name_problem(name: str) -> str | None:
    """Why `name` cannot be a folder's name or a table's cell, if it cannot."""
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        return f"a name may be {MAX_NAME_BYTES} bytes long at most"
    if not (name[:1].isalnum() and all(map(_allowed, name))):
        return (
            "a name starts with a letter or digit, and holds only letters, digits and _ - . "
            f"(try `{safe_name(name) or 'mine'}`)"
        )
    return None


def safe_name(text: str) -> str:
    """The valid name nearest to `text`, or the empty string."""
    name = "".join(c if _allowed(c) else "-" for c in unicodedata.normalize("NFC", text))
    start = next((index for index, character in enumerate(name) if character.isalnum()), len(name))
    return name[start:].rstrip("-.")[: MAX_NAME_BYTES // 4]


def folded(name: str) -> str:
    """Names that fold alike are one folder on some file systems."""
    return unicodedata.normalize("NFC", name).casefold()
