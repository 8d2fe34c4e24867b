"""schemathesis sends what the OpenAPI description allows, and what it forbids."""

import httpx
import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from aigo_desktop.tools.tool import Category
from tests.support.rest import EXECUTE, aigo_serve

HEADERS = {"Authorization": "Bearer made-up-token"}
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture
def url(app, folder):
    """Generated text must reach no address, run as no code and download nothing. Files stay in this test's folders."""
    off = [tool.name for tool in app.registry.tools if tool.category in (Category.WEB, Category.CODE)]
    app.services.settings.set("tools.disabled", off)
    app.services.settings.set("models.speech_model", str(folder / "no model"))
    with aigo_serve("--folder", folder, AIGO_API_TOKEN="made-up-token") as (_, address):
        yield address


@pytest.fixture
def description(url):
    return httpx.get(f"{url}/openapi.json", headers=HEADERS, trust_env=False).json()


def exercise(operation, mode, url, examples):
    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=examples)
    def check(case):
        response = case.call_and_validate(base_url=url, headers=HEADERS, checks=CHECKS)
        assert response.status_code != 401 or mode is GenerationMode.NEGATIVE
        assert b"failed unexpectedly" not in response.content

    check()


def test_every_route_answers_as_described_and_never_with_a_5xx(url, description):
    operations = [each.ok() for each in schemathesis.openapi.from_dict(description).get_all_operations()]
    assert len(operations) == 4
    for operation in operations:
        for mode in GenerationMode if operation.body else [GenerationMode.POSITIVE]:
            exercise(operation, mode, url, examples=25)


def test_no_tool_fails_unexpectedly_on_arguments_that_its_schema_allows(url, description, app):
    content = description["paths"][EXECUTE]["post"]["requestBody"]["content"]["application/json"]
    callable_tools = [
        tool for tool in app.registry.tools if tool.available_in_headless and app.registry.is_enabled(tool)
    ]
    for tool in callable_tools:
        fields = {"name": {"const": tool.name}, "arguments": tool.parameters.schema | {"additionalProperties": False}}
        content["schema"] = {
            "type": "object",
            "properties": fields,
            "required": [*fields],
            "additionalProperties": False,
        }
        exercise(schemathesis.openapi.from_dict(description)[EXECUTE]["POST"], GenerationMode.POSITIVE, url, examples=8)
    assert {entry.tool for entry in app.activity.latest(1000)} == {tool.name for tool in callable_tools}
