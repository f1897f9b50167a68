"""HTK's way of writing strings, in label files and dictionaries."""

import re

_ESCAPE = re.compile(r"((?:\\[0-3][0-7]{2})+)|\\(.)")  # HTK writes each byte above 127 in octal


def unescape(text: str, encoding: str) -> str:
    """Raises `UnicodeError` if the octal escapes are not in this encoding."""

    def plain(match: re.Match[str]) -> str:
        return match[2] or bytes(int(byte, 8) for byte in match[1].split("\\")[1:]).decode(encoding)

    return _ESCAPE.sub(plain, text)
