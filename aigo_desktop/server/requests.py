"""What the routes share: reading a JSON body, and ending the work when its client leaves."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

T = TypeVar("T")
Body = TypeVar("Body", bound=BaseModel)


def takes_json(model: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI entry for a body that `read_json` reads."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": model.model_json_schema()}}}}


async def read_json(request: Request, model: type[Body]) -> Body:
    """Unlike FastAPI's, pydantic's parser bounds the nesting, and `curl -d` needs no Content-Type."""
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from error


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Once the body has been read, the only message left to receive is the disconnection."""
    working = asyncio.create_task(work)
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        leaving.cancel()
        working.cancel()
        await asyncio.wait([working])
    if working.cancelled():
        raise ClientDisconnect
    return working.result()
