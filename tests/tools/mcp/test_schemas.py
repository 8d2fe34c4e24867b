import pytest

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.tools.mcp.schemas import SchemaParameters


def bound(properties, arguments, **more):
    values, accesses = SchemaParameters("s__t", {"properties": properties, **more}).bind(arguments, None)
    assert accesses == ()
    return values["arguments"]


def test_local_references_are_followed():
    with pytest.raises(ToolError, match=r"a: 'x' is not of type 'integer'. Call it as s__t\(a\?\)") as raised:
        bound({"a": {"$ref": "#/$defs/n"}}, {"a": "x"}, **{"$defs": {"n": {"type": "integer"}}})
    assert raised.value.kind is ErrorKind.INVALID_ARGUMENTS


def test_other_references_are_neither_followed_nor_passed_on(tmp_path):
    (tmp_path / "n.json").write_text('{"type": "integer"}')
    properties = {"a": {"$ref": (tmp_path / "n.json").as_uri(), "description": "A"}, "$ref": {"type": "string"}}
    assert bound(properties, {"a": "x"}) == {"a": "x"}
    offered = SchemaParameters("s__t", {"properties": properties}).schema
    assert offered == {"type": "object", "properties": {"a": {"description": "A"}, "$ref": {"type": "string"}}}


@pytest.mark.parametrize(
    "schema", [{"$ref": "#/nowhere"}, {"$ref": "#/properties/a"}, {"pattern": r"^\p{L}$"}, {"pattern": "^(a+)+$"}]
)
def test_what_cannot_be_checked_here_is_left_to_the_server(schema):
    assert bound({"a": schema}, {"a": "a" * 50 + "!"}) == {"a": "a" * 50 + "!"}


def test_null_leaves_a_parameter_out_unless_the_schema_takes_it():
    properties = {"a": {"type": "string"}, "b": {"type": ["string", "null"]}}
    assert bound(properties, {"a": None, "b": None}) == {"b": None}
    with pytest.raises(ToolError, match="None is not of type"):
        bound(properties, {"a": None}, required=["a"])


def test_an_older_dialect_is_honoured():
    pair = {"a": {"type": "array", "items": [{"type": "integer"}]}}
    with pytest.raises(ToolError, match=r"a\.0"):
        bound(pair, {"a": ["x"]}, **{"$schema": "http://json-schema.org/draft-07/schema#"})
