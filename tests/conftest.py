import os

import pytest
from hypothesis import HealthCheck, settings

from scenery_build.runtime import flightgear

pytest_plugins = ["tests.support.postgis"]

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_outside_store(monkeypatch):
    monkeypatch.delenv("SCENERY_DB", raising=False)


@pytest.fixture(autouse=True)
def no_outside_flightgear(monkeypatch):
    """Else `init` and `fetch` would write this machine's FlightGear into the project file."""
    for variable in ("FG_ROOT", "FG_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(flightgear, "_INSTALLED_DATA", ())
    monkeypatch.setattr(flightgear, "_DOWNLOADS", ())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that a check silently did not run."""
    report = yield
    if report.skipped and os.environ.get("SCENERY_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which SCENERY_NO_SKIPS forbids: {report.longrepr[-1]}"
    return report
