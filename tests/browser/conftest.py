"""Fixtures for tests in Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.harness import require_program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_program("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if a script in it raises an error."""
    errors = []
    with browser.new_context() as context:
        context.on("weberror", lambda event: errors.append(event.error))
        yield context.new_page()
    assert errors == []
