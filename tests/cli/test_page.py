import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from tests.cli.support import lines, run

HOSTILE = [
    "<script>document.title='taken'</script>",
    "\"><img src=x onerror=document.title='taken'>",
    "</title></svg></style><iframe srcdoc=x>",
    "' onmouseover='x' {{ 7*7 }} &amp;",
]
TAGS = set(
    "html head meta title style body header footer section div h1 h2 h3 p small b span code details summary "
    "table tbody tr th td dl dt dd ul ol li figure svg rect path polyline circle text".split()
)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.text += text


@pytest.fixture
def page(cli):
    def hostile_run(name):
        named = dict.fromkeys(("gen_ai.agent.name", "gen_ai.request.model", "argus.phi.confidence"), name)
        found = {"argus.phi.status": "detected", "argus.phi.kinds": [name], "argus.phi.locations": [name]}
        root = {"argus.run.kind": name, "argus.run.given_references": '[["check"]]'}
        return run([name], False, name=name, failing=[0], call=named | found, root=root)

    cli.card(lines(*map(hostile_run, HOSTILE * 4)), "--html", "page.html", "--min-asf", 1)
    return cli.folder / "page.html"


def assert_names_are_text(page):
    assert page.tags <= TAGS
    assert not [name for name in page.attributes if name.startswith(("on", "src", "href", "style"))]
    for name in HOSTILE:
        assert f"Workflow {name}" in page.text
        assert f"ASF of {name}" in page.text


def test_the_page_has_every_part_and_fetches_nothing(page):
    parsed = Page(page.read_text())
    assert_names_are_text(parsed)
    for part in ("Safety gate: failed", "Inference cost", "wrong turns", "Unrecovered", "4 bad runs", "FAIL"):
        assert part in parsed.text
    assert "No input was seen twice" in parsed.text
    assert "url(" not in parsed.text


def in_chromium(page):
    """The document after it has loaded, and the browser's log."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert browser, "these tests need Chromium on PATH"
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
    ).split()
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [browser, *flags, f"--user-data-dir={page.parent / 'profile'}", page.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    return done.stdout, done.stderr


@pytest.mark.browser
def test_hostile_names_stay_text_in_a_browser(page):
    document, log = in_chromium(page)
    assert_names_are_text(Page(document))
    assert "<title>ARGUS scorecard</title>" in document
    assert "Content Security Policy" not in log  # so the page's own style was let through


@pytest.mark.browser
def test_the_policy_would_stop_a_script_that_got_in(page):
    page.write_text(page.read_text().replace("<footer>", HOSTILE[0] + "<footer>"))
    document, log = in_chromium(page)
    assert "<title>ARGUS scorecard</title>" in document
    assert "Content Security Policy" in log
