"""The private-address rule, proxies and certificates, against the tests' own servers."""

import ssl

import pytest
import trustme

from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.tools.web import transport
from tests.support.web_site import WebSite

both_tools = pytest.mark.parametrize("tool", ["fetch_url", "http_request"])


@both_tools
async def test_loopback_is_refused_without_asking_the_user(harness, site, allow, tool):
    allow()
    assert (await harness.error(tool, url=site.serve("/", "private"))).kind is ErrorKind.BLOCKED
    assert not site.requests
    assert not harness.user.requests


@both_tools
async def test_a_name_that_resolves_to_loopback_is_refused(harness, site, tool):
    assert (await harness.error(tool, url=f"http://site.test:{site.port}/")).kind is ErrorKind.BLOCKED
    assert not site.requests


@both_tools
async def test_every_redirect_is_checked(harness, site, tool):
    site.redirect("/second", f"http://site.test:{site.port}/private")
    assert (await harness.error(tool, url=site.redirect("/first", "/second"))).kind is ErrorKind.BLOCKED
    assert [request.target for request in site.requests] == ["/first", "/second"]


async def test_a_redirect_cannot_leave_http(harness, site, folder):
    (folder / "a.txt").write_text("private")
    error = await harness.error("fetch_url", url=site.redirect("/", (folder / "a.txt").as_uri()))
    assert error.kind is ErrorKind.BLOCKED


async def test_the_connection_goes_to_the_address_that_was_checked(harness, site, allow, lookups):
    allow("site.test")
    site.serve("/", "hello")
    await harness.output("fetch_url", url=f"http://site.test:{site.port}/")
    assert lookups.count("site.test") == 1
    assert site.requests[0].headers["Host"] == f"site.test:{site.port}"


async def test_the_certificate_is_checked_against_the_name(harness, allow, monkeypatch):
    authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.test").configure_cert(serving)
    allow("site.test", "other.test")
    with WebSite(serving) as site:
        site.serve("/", "hello", "text/plain")
        untrusted = await harness.error("fetch_url", url=f"https://site.test:{site.port}/")
        assert "certificate" in untrusted.message

        trusting = transport.trusted_certificates()
        authority.configure_trust(trusting)
        monkeypatch.setattr(transport, "trusted_certificates", lambda: trusting)
        assert (await harness.output("fetch_url", url=f"https://site.test:{site.port}/"))["content"] == "hello"
        assert "certificate" in (await harness.error("fetch_url", url=f"https://other.test:{site.port}/")).message


@pytest.fixture
def proxy(monkeypatch):
    with WebSite() as running:
        running.serve("/", "from the proxy", "text/plain")
        monkeypatch.setenv("HTTP_PROXY", running.url)
        yield running


async def test_outside_names_go_through_the_proxy(harness, proxy):
    assert (await harness.output("fetch_url", url="http://outside.test/"))["content"] == "from the proxy"
    assert proxy.requests[0].target == "http://outside.test/"


async def test_local_hosts_bypass_the_proxy_and_keep_their_rule(harness, site, proxy, allow, monkeypatch):
    site.serve("/", "direct", "text/plain")
    assert (await harness.output("fetch_url", url=site.url))["content"] == "direct"
    named = f"http://site.test:{site.port}/"
    assert (await harness.error("fetch_url", url=named)).kind is ErrorKind.BLOCKED
    allow("site.test")
    assert (await harness.output("fetch_url", url=named))["content"] == "direct"
    monkeypatch.setenv("NO_PROXY", "outside.test")
    for url in ("http://outside.test/", "http://intranet/"):
        assert "not found" in (await harness.error("fetch_url", url=url)).message
    assert not proxy.requests
