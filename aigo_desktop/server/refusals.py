"""Every refusal has one shape, `{"error": {"kind", "message"}}`, which OpenAI's clients read too."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.system.errors import AigoError
from aigo_desktop.system.plain_text import well_formed

MAX_PROBLEMS_NAMED = 5
_STATUS_OF = {
    ErrorKind.INVALID_ARGUMENTS: HTTPStatus.BAD_REQUEST,
    ErrorKind.BLOCKED: HTTPStatus.FORBIDDEN,
    ErrorKind.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    # Not 409 or 503, which clients retry: only the user can set a model up.
    ErrorKind.NOT_CONFIGURED: HTTPStatus.FAILED_DEPENDENCY,
    ErrorKind.UNAVAILABLE: HTTPStatus.FAILED_DEPENDENCY,
    ErrorKind.TIMEOUT: HTTPStatus.GATEWAY_TIMEOUT,
}


def refusal(status: int, kind: ErrorKind, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": {"kind": kind.value, "message": well_formed(message)}}, status, headers)


def explain_errors(api: FastAPI) -> None:
    @api.exception_handler(ToolError)
    async def model_failed(_request: Request, error: ToolError) -> JSONResponse:
        return refusal(_STATUS_OF.get(error.kind, HTTPStatus.BAD_GATEWAY), error.kind, error.message)

    @api.exception_handler(AigoError)
    async def app_failed(_request: Request, error: AigoError) -> JSONResponse:
        return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, ErrorKind.FAILED, str(error))

    @api.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        problems = [
            f"{'.'.join(map(str, problem['loc']))[:100] or 'body'}: {problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()[:MAX_PROBLEMS_NAMED]
        ]
        message = f"{'; '.join(problems)}. GET /openapi.json describes what this route takes."
        return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, ErrorKind.INVALID_ARGUMENTS, message)

    @api.exception_handler(HTTPException)
    async def refused(_request: Request, error: HTTPException) -> JSONResponse:
        kinds = {404: ErrorKind.NOT_FOUND, 413: ErrorKind.TOO_LARGE}
        message = f"{error.detail.removesuffix('.')}. GET /openapi.json describes the routes."
        kind = kinds.get(error.status_code, ErrorKind.INVALID_ARGUMENTS)
        return refusal(error.status_code, kind, message, error.headers)

    @api.exception_handler(ClientDisconnect)
    async def abandoned(_request: Request, _error: ClientDisconnect) -> JSONResponse:
        return refusal(HTTPStatus.BAD_REQUEST, ErrorKind.CANCELLED, "The client disconnected.")

    # Starlette raises the error again after this answer, so it reaches the log as well.
    @api.exception_handler(Exception)
    async def unexpected(_request: Request, _error: Exception) -> JSONResponse:
        message = "The server failed unexpectedly. The details are in its log; `aigo doctor` says where."
        return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, ErrorKind.FAILED, message)
