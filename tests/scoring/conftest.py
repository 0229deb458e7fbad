import pytest

from tests import needs
from tests.scoring.probe import MODEL


@pytest.fixture(scope="session")
def tiny():
    """The smallest real Whisper."""
    from analysis.scoring.whisper.weights import WhisperUnavailableError, find_weights

    try:
        return find_weights(MODEL)
    except WhisperUnavailableError:
        return needs.missing(MODEL)


@pytest.fixture(autouse=True)
def _smallest_model(monkeypatch):
    monkeypatch.setenv("EARPANEL_WHISPER", MODEL)
