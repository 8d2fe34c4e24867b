"""The private-address rule as pure functions: no test here opens a connection."""

import ipaddress
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.tools.web.addresses import check_reach, is_allowed, is_public, parse_url

PRIVATE_RANGES = ["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"]
PRIVATE_RANGES += ["192.0.0.0/24", "192.168.0.0/16", "224.0.0.0/4", "240.0.0.0/4"]


@given(st.sampled_from(PRIVATE_RANGES).flatmap(lambda network: st.ip_addresses(network=network)))
def test_a_private_address_stays_private_however_ipv6_wraps_it(ip):
    six_to_four = ipaddress.IPv6Address(0x2002 << 112 | int(ip) << 80)
    assert not any(map(is_public, [str(ip), f"::ffff:{ip}", f"::{ip}", f"64:ff9b::{ip}", str(six_to_four)]))


@pytest.mark.parametrize("address", ["::", "::1", "fe80::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1"])
def test_local_ipv6_is_private(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800::1", "64:ff9b::93.184.216.34"])
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


def test_one_private_answer_among_public_ones_refuses_the_host():
    url = parse_url("https://example.com")
    check_reach(url, ["93.184.216.34"], [])
    with pytest.raises(ToolError, match="allowed_local_hosts") as refusal:
        check_reach(url, ["93.184.216.34", "10.0.0.1"], [])
    assert refusal.value.kind is ErrorKind.BLOCKED


@pytest.mark.parametrize("url", ["http://10.0.0.1", "http://[::1]:80", "localhost.", "http://a.localhost", "LOCALHOST"])
def test_a_plainly_local_address_is_refused_before_any_lookup(url):
    with pytest.raises(ToolError, match="private network"):
        check_reach(parse_url(url), [], [])


@pytest.mark.parametrize(
    ("entry", "url", "allowed"),
    [
        (" NAS.local ", "http://nas.local:5000/a", True),
        ("http://nas.local/", "https://nas.local.", True),
        ("nas.local:80", "http://nas.local", True),
        ("nas.local:5000", "http://nas.local:5001", False),
        ("nas.local", "http://x.nas.local", False),
        ("nas.local", "http://nas.local@example.com", False),
        ("::1", "http://[::1]:8", True),
        ("[::1]:8", "http://[::1]:8", True),
        ("*", "http://nas.local", False),
        ("", "http://nas.local", False),
    ],
)
def test_allowed_hosts_are_read_as_people_type_them(entry, url, allowed):
    assert is_allowed(parse_url(url), [entry]) is allowed


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" example.com/a b ", "https://example.com/a%20b"),
        ("example.com:8080/a", "https://example.com:8080/a"),
        ("HTTP://Example.com/A", "http://example.com/A"),
        ("https://bücher.example/", "https://xn--bcher-kva.example/"),
    ],
)
def test_addresses_are_read_as_people_type_them(written, meant):
    assert str(parse_url(written)) == meant


@pytest.mark.parametrize("written", ["file:///a.txt", "ftp://example.com", "data:text/plain,a", "javascript:a()"])
def test_only_http_is_taken(written):
    with pytest.raises(ToolError, match="Only http and https"):
        parse_url(written)


@pytest.mark.parametrize("written", ["", "https://", "two words", "http://a..b", "http://a:99999", "http://xn--a"])
def test_a_malformed_address_is_named(written):
    with pytest.raises(ToolError, match="is not a web address"):
        parse_url(written)


@given(st.sampled_from(["", "http://", "https://a.b/"]), st.text() | st.text("a1.:[]@%/\\-é"))
def test_any_text_is_an_http_address_or_a_clear_error(start, rest):
    with suppress(ToolError):
        url = parse_url(start + rest)
        assert url.scheme in ("http", "https")
        assert url.host
