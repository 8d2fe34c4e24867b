"""Tools that reach the web."""

from aigo_desktop.tools.web.fetch import fetch_url
from aigo_desktop.tools.web.request import http_request
from aigo_desktop.tools.web.search import web_search

TOOLS = [fetch_url, web_search, http_request]
