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
    """Yield a browser page. The test fails if a script raises an error or the page requests another host."""
    page, errors = browser.new_page(), []

    def check_host(request):
        if "//127.0.0.1:" not in request.url:
            errors.append(request.url)

    page.on("pageerror", errors.append)
    page.on("request", check_host)
    expect.set_options(timeout=30_000)
    yield page
    page.close()
    assert not errors


@pytest.fixture(scope="session", autouse=True)
def models():
    pipelines = {language: add_model(language, None, lambda *_: None) for language in DEFAULT_LANGUAGES}
    add_ocr_data(lambda *_: None)
    compile_kernels(Resources(pipelines=pipelines))
    return pipelines


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """Return a dataset with data in every column. Two runs write it, so that it has several parts."""
    inputs, out = tmp_path_factory.mktemp("mixed"), tmp_path_factory.mktemp("mixed-out")
    settings = ["--config", "legal", "--set", "scholarly.enabled=true"]
    for name, data in mixed_documents().items():
        (inputs / name).parent.mkdir(parents=True, exist_ok=True)
        (inputs / name).write_bytes(data)
    corpus("run", inputs / "acme" / "reports", "-o", out, *settings)
    corpus("run", inputs, "-o", out, *settings, expect=3)
    return out
