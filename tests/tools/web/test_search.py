import time

import pytest

from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.tools.web import engines

BRAVE = "/res/v1/web/search"
OTTERS = {"title": "List<T>", "url": "https://example.com/", "description": "<strong>Otters</strong> &amp; more"}


@pytest.fixture(autouse=True)
def brave_key(app, monkeypatch):
    app.services.secrets.set("brave", "stored-key")
    monkeypatch.setattr(engines, "BACK_OFF", (0, 0))


def limited(site, limit, remaining, reset):
    site.serve(BRAVE, status=429, x_ratelimit_limit=limit, x_ratelimit_remaining=remaining, x_ratelimit_reset=reset)


async def test_brave_results_are_plain_text_with_web_links(harness, site):
    site.serve(BRAVE, {"web": {"results": [OTTERS | {"age": "2 days ago"}, OTTERS | {"url": "javascript:a()"}]}})
    found = await harness.output("web_search", query=" 수달 & otters\n", count=20, freshness="week")
    assert found["results"] == [
        {"title": "List<T>", "url": "https://example.com/", "snippet": "Otters & more", "age": "2 days ago"}
    ]
    (sent,) = site.requests
    assert sent.query.items() >= {"q": "수달 & otters", "count": "20", "freshness": "pw"}.items()
    assert sent.headers["X-Subscription-Token"] == "stored-key"


async def test_the_environment_key_wins_and_braves_own_periods_are_taken(harness, site, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "environment-key\n")
    site.serve(BRAVE, {"type": "search"})
    assert await harness.output("web_search", query="a", freshness="pd") == {"results": []}
    assert site.requests[0].headers["X-Subscription-Token"] == "environment-key"
    assert site.requests[0].query["freshness"] == "pd"


@pytest.mark.parametrize("change", [{"query": " "}, {"query": "a" * 401}, {"query": "a " * 51}, {"count": 21}])
async def test_braves_limits_are_checked_before_sending(harness, site, change):
    assert (await harness.error("web_search", **{"query": "a"} | change)).kind is ErrorKind.INVALID_ARGUMENTS
    assert not site.requests


@pytest.mark.parametrize(("limit", "remaining"), [("1, 2000", "0, 5"), ("50, 0", "0, 0")], ids=["quota", "unlimited"])
async def test_a_rate_limit_is_waited_out(harness, site, limit, remaining):
    limited(site, limit, remaining, "1, 1419704")
    site.serve(BRAVE, {"web": {"results": [OTTERS]}})
    started = time.monotonic()
    assert len((await harness.output("web_search", query="a"))["results"]) == 1
    assert time.monotonic() - started >= 1


async def test_a_spent_monthly_quota_is_not_retried(harness, site):
    limited(site, "1, 2000", "1, 0", "1, 1419704")
    assert "quota" in (await harness.error("web_search", query="a")).message
    assert len(site.requests) == 1


async def test_retries_end(harness, site):
    site.serve(BRAVE, status=429)
    assert "429" in (await harness.error("web_search", query="a")).message
    assert len(site.requests) == 3


async def test_a_wrong_key_says_where_to_change_it(harness, site):
    site.serve(BRAVE, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, status=422)
    error = await harness.error("web_search", query="a")
    assert error.kind is ErrorKind.NOT_CONFIGURED
    assert "stored-key" not in error.message


async def test_only_a_search_without_a_key_follows_a_redirect(harness, app, site):
    moved = site.serve("/moved", {"results": []})
    site.redirect(BRAVE, moved)
    await harness.error("web_search", query="a")
    assert len(site.requests) == 1
    app.services.settings.set("web.searxng_url", site.redirect("/search", moved))
    assert await harness.output("web_search", query="a") == {"results": []}


async def test_with_no_engine_it_says_where_to_set_one_and_asks_nobody(harness, app):
    app.services.secrets.set("brave", "")
    error = await harness.error("web_search", query="a")
    assert error.kind is ErrorKind.NOT_CONFIGURED
    assert "Settings → Tools & Extensions → Web" in error.message
    assert not harness.user.requests


@pytest.mark.parametrize("typed", ["http://{}", "{}/", " http://{}/search?q=test "])
async def test_searxng_is_used_when_set(harness, app, site, allow, typed):
    allow()
    app.services.settings.set("web.searxng_url", typed.format(f"127.0.0.1:{site.port}"))
    site.serve("/search", {"results": [{"title": "A", "url": "https://example.com/", "content": "a < b"}] * 9})
    found = await harness.output("web_search", query="otters", count=2, freshness="month")
    assert found["results"] == [{"title": "A", "url": "https://example.com/", "snippet": "a < b"}] * 2
    assert site.requests[0].query == {"q": "otters", "format": "json", "time_range": "month"}
    assert "X-Subscription-Token" not in site.requests[0].headers


@pytest.mark.parametrize(("status", "named"), [(403, "search.formats"), (200, "no search results"), (502, "502")])
async def test_searxng_failures_name_the_cause(harness, app, site, status, named):
    app.services.settings.set("web.searxng_url", site.serve("/search", "<html>", status=status))
    assert named in (await harness.error("web_search", query="a")).message
