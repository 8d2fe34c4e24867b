"""How a result that was cut short goes on: the arguments to change for the next part."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from aigo_desktop.conversation.results import Output

Skip = Annotated[int, Field(ge=0, le=1 << 40, json_schema_extra=lambda schema: schema.pop("maximum"))]
"""The type of an `offset` that counts items. Its ceiling is not worth a model's tokens."""


def page_of(field: str, items: Iterable[Any], offset: int, limit: int) -> Output:
    """Takes no more of `items` than the page needs."""
    page = list(islice(items, offset, offset + limit + 1))
    return paged(field, page[:limit], offset, more=len(page) > limit)


def paged(field: str, page: list[Any], offset: int, more: bool) -> Output:
    output: Output = {field: page, "truncated": more}
    if offset:
        output["offset"] = offset
    if more:
        output["next"] = {"offset": offset + len(page)}
    return output


def noticed(output: Output, *notices: str) -> Output:
    """Adds what both the user and the model must know about a result."""
    notice = " ".join(filter(None, notices))
    return {"notice": notice} | output if notice else output
