import os
import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# The tests start many processes. Without stored bytecode, each takes seconds to import.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A background job ignores Ctrl-C, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test has its own working directory and history, and an 80-column screen."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASSIM_HOME", str(tmp_path / "history"))
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def pytest_sessionstart(session):
    """Compile the kernel once, before any test waits on a process that would have to."""
    import assim

    assim.train([[0]], [[0]], epochs=1)
