"""Checks a model's arguments against the JSON Schema that a server gave for its tool."""

from typing import Any

from jsonschema import Draft202012Validator, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.permissions.folders import Access, Folders

MAX_PROBLEM_LENGTH = 300


class SchemaParameters:
    def __init__(self, tool: str, schema: dict[str, Any]) -> None:
        """Raises ValueError for a schema that would make a provider refuse the whole chat."""
        self._tool = tool
        self.schema: dict[str, Any] = {"type": "object", "properties": {}} | _self_contained(schema)
        dialect = validators.validator_for({"$schema": str(schema.get("$schema"))}, default=Draft202012Validator)
        if error := best_match(dialect(dialect.META_SCHEMA).iter_errors(self.schema)):
            raise ValueError(f"{error.json_path}: {error.message[:MAX_PROBLEM_LENGTH]}")
        # Patterns are left to the server: they are JavaScript's, and a slow one would freeze the whole app.
        without_patterns = validators.extend(dialect, {"pattern": lambda *_: None})  # type: ignore[no-untyped-call]
        self._validator = without_patterns(self.schema, registry=Registry())

    def bind(self, arguments: dict[str, Any], folders: Folders) -> tuple[dict[str, Any], tuple[Access, ...]]:
        required = self.schema.get("required", [])
        try:
            errors = list(self._validator.iter_errors(arguments))
            # Models send null for a parameter that they mean to leave out.
            left_out = {each.path[0] for each in errors if len(each.path) == 1 and each.instance is None} - {*required}
            arguments = {name: value for name, value in arguments.items() if name not in left_out}
            error = best_match(self._validator.iter_errors(arguments))
        except (Unresolvable, RecursionError):
            error = None  # The fault is the schema's, so the server judges the arguments.
        if error:
            where = ".".join(map(str, error.absolute_path))
            problem = (f"{where}: {error.message}" if where else error.message)[:MAX_PROBLEM_LENGTH]
            names = ", ".join(name if name in required else f"{name}?" for name in self.schema["properties"])
            raise ToolError(ErrorKind.INVALID_ARGUMENTS, f"{problem}. Call it as {self._tool}({names}).")
        return {"arguments": arguments}, ()


def _self_contained(schema: Any) -> Any:
    """Without addresses, so that neither we nor a model's engine ever fetch one that a server chose."""
    if isinstance(schema, list):
        return [_self_contained(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _self_contained(value)
        for key, value in schema.items()
        if not (key in ("$ref", "$dynamicRef", "$schema") and isinstance(value, str) and not value.startswith("#"))
    }
