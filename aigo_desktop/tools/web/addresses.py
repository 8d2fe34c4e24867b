"""Which addresses the web tools may reach. Nothing here touches the network."""

import ipaddress
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.system.http import is_loopback

if TYPE_CHECKING:
    import httpx

MAX_URL_LENGTH = 8000
DEFAULT_PORTS = {"http": 80, "https": 443}
WEB_SETTINGS = "Settings → Tools & Extensions → Web"

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Python before 3.11.10 takes most of this block for public.
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")


def is_public(address: str) -> bool:
    """False for loopback, private, link-local and every other special range, however IPv6 wraps it."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
    inner = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
    return is_public(str(inner)) if inner else ip in _GLOBAL_UNICAST and ip.is_global


def is_allowed(url: "httpx.URL", allowed_local_hosts: Iterable[str]) -> bool:
    """An entry that names a port allows only that port."""
    host, port = url.host.rstrip("."), url.port or DEFAULT_PORTS[url.scheme]
    return any(host_and_port(entry) in ((host, None), (host, port)) for entry in allowed_local_hosts)


def host_and_port(entry: str) -> tuple[str, int | None] | None:
    """Reads an allowed host as people type it: `NAS.local`, `::1`, `localhost:3000` or a whole address."""
    entry = entry.strip()
    if _is_ip(entry):
        return entry.lower(), None
    try:
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        host = (parts.hostname or "").rstrip(".")
        return (host, parts.port) if re.fullmatch(r"[\w.:-]+", host) else None
    except ValueError:
        return None


def parse_url(written: str) -> "httpx.URL":
    """An address with no scheme is taken as https. Raises ToolError."""
    import httpx

    written = written.strip()
    if len(written) > MAX_URL_LENGTH:
        raise ToolError(ErrorKind.TOO_LARGE, f"The address is longer than {MAX_URL_LENGTH:,} characters.")
    try:
        url = httpx.URL(written if _HAS_SCHEME.match(written) else f"https://{written.removeprefix('//')}")
        check_form(url)
    except (httpx.InvalidURL, ValueError) as error:
        raise _malformed(written) from error
    return url


def check_form(url: "httpx.URL") -> None:
    if url.scheme not in DEFAULT_PORTS:
        advice = " Use read_file for a file." if url.scheme == "file" else ""
        raise ToolError(ErrorKind.BLOCKED, f"Only http and https addresses are opened, not {url.scheme}.{advice}")
    name = url.raw_host.decode()
    if not (_is_ip(name) or re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", name)) or not url.host:
        raise _malformed(str(url))
    if url.port is not None and not 0 < url.port < 2**16:
        raise _malformed(str(url))


def check_reach(url: "httpx.URL", addresses: Iterable[str], allowed_local_hosts: Iterable[str]) -> None:
    """Raises ToolError. `addresses` are what the host resolved to; one private address among them refuses it."""
    host = url.host.rstrip(".")
    known = [host, *addresses] if _is_ip(host) else addresses
    if (is_loopback(host) or not all(map(is_public, known))) and not is_allowed(url, allowed_local_hosts):
        raise ToolError(
            ErrorKind.BLOCKED,
            f"{host} is on this computer or a private network, so it is not opened. The user can allow it in "
            f"{WEB_SETTINGS} → Allowed local hosts (web.allowed_local_hosts).",
        )


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _malformed(written: str) -> ToolError:
    return ToolError(
        ErrorKind.INVALID_ARGUMENTS, f"{written[:200]!r} is not a web address. Write it like https://example.com/page."
    )
