import os
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from corpus.resources.ocr_data import add_ocr_data
from corpus.resources.records import Resources
from corpus.resources.spacy_models import DEFAULT_LANGUAGES, add_model
from corpus.runs.kernels import compile_kernels
from tests.mixed import mixed_documents
from tests.support import corpus

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=2000, database=None)  # `make fuzz`
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("Chromium is not on PATH; on Debian, install chromium.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails the test on an error in a script, or a request to another host."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    expect.set_options(timeout=30_000)
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="session", autouse=True)
def models():
    found = {language: add_model(language, None, lambda *_: None) for language in DEFAULT_LANGUAGES}
    add_ocr_data(lambda *_: None)
    compile_kernels(Resources(pipelines=found))
    return found


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A dataset with something in every column, made by two runs so that it has several parts."""
    heap, out = tmp_path_factory.mktemp("mixed"), tmp_path_factory.mktemp("mixed-out")
    settings = ["--config", "legal", "--set", "scholarly.enabled=true"]
    for name, data in mixed_documents().items():
        (heap / name).parent.mkdir(parents=True, exist_ok=True)
        (heap / name).write_bytes(data)
    corpus("run", heap / "acme" / "reports", "-o", out, *settings)
    corpus("run", heap, "-o", out, *settings, expect=3)
    return out
