"""The two search APIs. Their addresses come from us or the user, never from a model, so any host is fine."""

import asyncio
import html
import re
from http import HTTPStatus
from typing import Any

import httpx

from aigo_desktop.conversation.results import ErrorKind, Output, ToolError
from aigo_desktop.models.servers import checked_base_url, checked_key
from aigo_desktop.tools.call import Call
from aigo_desktop.tools.web.addresses import WEB_SETTINGS
from aigo_desktop.tools.web.exchange import connection_failure

BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
TIME_LIMIT = 20
BACK_OFF = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT = 15


async def search_brave(call: Call, key: str, query: str, count: int, freshness: str | None) -> list[Output]:
    parameters = {"q": query, "count": str(count), "result_filter": "web", "text_decorations": "false"}
    if freshness:
        parameters["freshness"] = f"p{freshness[0]}"
    response = await _get(call, "Brave Search", BRAVE_URL, parameters, {"X-Subscription-Token": checked_key(key)})
    if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or (
        response.is_error and "SUBSCRIPTION_TOKEN_INVALID" in response.text
    ):
        raise ToolError(ErrorKind.NOT_CONFIGURED, f"Brave Search refused the API key. Check it in {WEB_SETTINGS}.")
    # A search that finds nothing has no `web` at all.
    found = (_body("Brave Search", response).get("web") or {}).get("results") or []
    return _results([each | {"snippet": _without_markup(each.get("description"))} for each in found], "age")


async def search_searxng(call: Call, address: str, query: str, freshness: str | None) -> list[Output]:
    url = checked_base_url(address).partition("?")[0].removesuffix("/search") + "/search"
    parameters = {"q": query, "format": "json"} | ({"time_range": freshness} if freshness else {})
    response = await _get(call, "SearXNG", url, parameters, {})
    if response.status_code == HTTPStatus.FORBIDDEN:
        raise ToolError(
            ErrorKind.NOT_CONFIGURED, "SearXNG refused the search. Add json to search.formats in its settings.yml."
        )
    found = _body("SearXNG", response).get("results") or []
    return _results([each | {"snippet": each.get("content")} for each in found], "publishedDate")


async def _get(
    call: Call, engine: str, url: str, parameters: dict[str, str], headers: dict[str, str]
) -> httpx.Response:
    client = await call.services.http.client_for(url)
    for pause in (*BACK_OFF, None):
        try:
            async with asyncio.timeout(TIME_LIMIT):
                # A redirect would take a key along.
                response = await client.get(
                    url,
                    params=parameters,
                    headers={"Accept": "application/json"} | headers,
                    follow_redirects=not headers,
                )
        except TimeoutError as error:
            raise ToolError(ErrorKind.TIMEOUT, f"{engine} took too long to answer. Try again later.") from error
        except httpx.HTTPError as error:
            raise connection_failure(engine, error) from error
        if response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
            return response
        wait = _seconds_to_wait(response.headers)
        if wait > LONGEST_WAIT:
            raise ToolError(ErrorKind.UNAVAILABLE, f"The quota at {engine} is used up for now. Do not search again.")
        if pause is not None:
            call.progress(f"Waiting for {engine}'s rate limit", None)
            await asyncio.sleep(max(wait, pause))
    raise ToolError(ErrorKind.UNAVAILABLE, f"{engine} is getting too many searches (HTTP 429). Try again in a minute.")


def _seconds_to_wait(headers: httpx.Headers) -> int:
    """Brave gives one figure for each window (this second, this month). A limit of 0 means none."""

    def figures(name: str) -> list[int]:
        return [int(each) for each in headers.get_list(name, split_commas=True) if each.isdecimal()]

    windows = zip(*(figures(f"x-ratelimit-{name}") for name in ("limit", "remaining", "reset")), strict=False)
    return max([0, *figures("retry-after"), *(reset for limit, remaining, reset in windows if limit and not remaining)])


def _body(engine: str, response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.raise_for_status().json()
    except (httpx.HTTPStatusError, ValueError):
        body = None
    if not isinstance(body, dict):
        raise ToolError(
            ErrorKind.NETWORK,
            f"{engine} gave no search results (HTTP {response.status_code}). Try later, or check {WEB_SETTINGS}.",
        )
    return body


def _without_markup(text: str | None) -> str:
    return html.unescape(re.sub(r"</?strong>", "", text or ""))


def _results(found: list[dict[str, Any]], age_field: str) -> list[Output]:
    return [
        {"title": each.get("title") or "", "url": each["url"], "snippet": each["snippet"] or ""}
        | ({"age": each[age_field]} if each.get(age_field) else {})
        for each in found
        if str(each.get("url")).startswith(("http://", "https://"))
    ]
