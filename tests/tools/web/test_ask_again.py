import pytest

from aigo_desktop.permissions.questions import Decision
from tests.tools.web.test_fetch import ARTICLE


@pytest.fixture
async def granted(harness, site, allow):
    """A conversation that has granted fetch_url and then read a memory."""
    allow("127.0.0.1", "site.test")
    harness.user.answer = lambda request: Decision(approved=True, remember=True)
    await harness.output("fetch_url", url=site.serve("/animals/river/otters", ARTICLE))
    await harness.call("fetch_url", url=f"{site.url}/made-up")
    assert len(harness.user.requests) == 1
    await harness.output("search_memory")
    harness.user.requests.clear()
    return harness


async def test_a_composed_address_asks_once_per_host(granted, site):
    for url in (f"{site.url}/?d=1", f"{site.url}/?d=2", f"http://site.test:{site.port}/?d=3"):
        await granted.call("fetch_url", url=url)
    cautions = [request.proposal.preview.caution.key for request in granted.user.requests]
    assert cautions == ["fetch_url:127.0.0.1", "fetch_url:site.test"]


async def test_a_denied_address_is_not_even_looked_up(granted, site, lookups):
    granted.user.answer = lambda request: Decision(approved=False)
    assert (await granted.error("fetch_url", url=f"http://site.test:{site.port}/")).kind == "denied"
    assert "site.test" not in lookups


async def test_addresses_from_the_user_a_page_or_a_search_do_not_ask(granted, site, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "key")
    site.serve("/res/v1/web/search", {"web": {"results": [{"title": "A", "url": f"{site.url}/found"}]}})
    await granted.output("web_search", query="otters")
    granted.session.provenance.note_user_text(f"Please read {site.url}/mine.")
    for path in ("/mine", "/animals/notes?a=1&b=2", "/found", "/animals/river/otters"):
        await granted.call("fetch_url", url=site.url + path)
    assert [request.proposal.tool for request in granted.user.requests] == ["web_search"]


async def test_settings_can_turn_it_off(granted, site):
    granted.app.services.settings.set("web.ask_again_after_private_data", False)
    await granted.call("fetch_url", url=f"{site.url}/?d=1")
    assert not granted.user.requests
