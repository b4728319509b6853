"""A plugin, so that only the tests which open a page need Selenium."""

import pytest

from browser import Page, chromium, open_page
from hartgo.trace.export import write


@pytest.fixture(scope="module")
def window():
    with chromium() as opened:
        yield opened


@pytest.fixture
def show(window, tmp_path):
    """show(trace, ...) exports a trace and gives its Page. The keywords are open_page's."""
    page = Page(window)

    def export_and_open(trace, view="", **options):
        write(trace, tmp_path)
        open_page(window, tmp_path / "trace.html", view, **options)
        assert not page.errors()
        return page

    yield export_and_open
    assert not page.errors()
