from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Real speech and format samples, kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the test data in ../shared, which is absent")
    return folder
