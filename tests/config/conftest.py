import pytest

from hubbub.config.load import load
from hubbub.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Load a config from its text or bytes."""

    def read(content):
        path = tmp_path / "config.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return read


@pytest.fixture
def problems(read, tmp_path):
    """The lines of the error that a config gives, without the file's folder."""

    def problems(content):
        with pytest.raises(InputError) as caught:
            read(content)
        return str(caught.value).replace(f"{tmp_path}/", "").splitlines()

    return problems
