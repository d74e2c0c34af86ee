"""Chromium with no network, on pages opened as files."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

VIEWS = [(1280, "light"), (1280, "dark"), (380, "light"), (380, "dark")]


@contextmanager
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH.")
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@contextmanager
def opened(browser, path, width=1280, scheme="light"):
    """Yield the page, and fail if it raises an error, wants the network or scrolls sideways."""
    faults = []
    page = browser.new_page(
        viewport={"width": width, "height": 900}, color_scheme=scheme, offline=True
    )
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
    page.goto(path.as_uri())
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not faults, faults
    page.close()


def figure(page):
    """Return the frame of the page's interactive figure, once it is drawn and fits."""
    element = page.locator("iframe.interactive")
    element.scroll_into_view_if_needed()
    frame = element.element_handle().content_frame()
    frame.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
    frame.wait_for_function(
        "(root => root.scrollHeight <= innerHeight && root.scrollWidth <= innerWidth)"
        "(document.documentElement)"
    )
    return frame


def data(frame, source, column):
    code = "([s, c]) => Array.from(Bokeh.documents[0].get_model_by_name(s).data[c], v => v.length ? Array.from(v) : v)"  # noqa: E501
    return frame.evaluate(code, [source, column])


def wait_for_data(frame, source, column, expected):
    """Callbacks run a moment after the key press, so fail only if the values never come."""
    code = "([s, c, v]) => Bokeh.documents[0].get_model_by_name(s).data[c].join() == v.join()"
    frame.wait_for_function(code, arg=[source, column, expected])
