"""A short way from a valid request to its handler, for the busiest routes.

FastAPI works out afresh on each request what every parameter is, which takes longer than a page's queries.
Here that is done once. Whatever is not plainly valid is left to FastAPI, so errors have one source.
"""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import cache, partial
from typing import Annotated, Any, get_args, get_origin

from fastapi import Request, params
from pydantic import BaseModel, ValidationError, create_model
from pydantic.fields import FieldInfo
from starlette.responses import Response

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_Bound = Callable[[], Awaitable[Any]]
_BODY = "request body"


def directly(endpoint: Callable[..., Any], otherwise: Handler) -> Handler:
    try:
        plan = _plan(endpoint)
    except _Unsupported:
        return otherwise

    async def handle(request: Request) -> Response:
        is_json = plan.takes_body and request.headers.get("content-type") == "application/json"
        values = {
            **request.query_params,
            **request.path_params,
            _BODY: await request.json() if is_json else None,
        }
        try:
            bound = plan.bind(request, values)
        except ValidationError:
            return await otherwise(request)
        response: Response = await bound()
        return response

    return handle


class _Unsupported(Exception):
    """Only FastAPI knows how to call this function."""


class _Plan:
    """An async handler or dependency that takes the request, other such dependencies, single values from the
    path and the query, and a model as its body. A dependency that is named twice runs twice.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        if not any(map(inspect.iscoroutinefunction, (function, type(function).__call__))):
            raise _Unsupported
        self._function = function
        self._request_names: list[str] = []
        self._dependencies: dict[str, _Plan] = {}
        self.takes_body = False
        fields: dict[str, Any] = {}
        for name, parameter in inspect.signature(function).parameters.items():
            hint = parameter.annotation
            kind, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
            match marks:
                case _ if isinstance(parameter.default, params.Depends | FieldInfo):
                    raise _Unsupported  # or the query could supply what should come from elsewhere
                case [] if kind is Request:
                    self._request_names.append(name)
                case [] if inspect.isclass(kind) and issubclass(kind, BaseModel):
                    fields[name] = kind, params.Body(alias=_BODY)
                    self.takes_body = True
                case [params.Depends(dependency=dependency)] if dependency:
                    self._dependencies[name] = _plan(dependency)
                    self.takes_body |= self._dependencies[name].takes_body
                case [] | [params.Query() | params.Path()] if get_origin(kind) is not list:
                    fields[name] = hint, ... if parameter.default is parameter.empty else parameter.default
                case _:
                    raise _Unsupported
        self._model = create_model("Arguments", **fields) if fields else None

    def bind(self, request: Request, values: dict[str, Any]) -> _Bound:
        """Raises `ValidationError`. Nothing runs until the result is called, so FastAPI may take over."""
        arguments = dict.fromkeys(self._request_names, request)
        if self._model:
            arguments |= vars(self._model.model_validate(values))
        needed = {name: each.bind(request, values) for name, each in self._dependencies.items()}
        return partial(self._run, arguments, needed)

    async def _run(self, arguments: dict[str, Any], needed: dict[str, _Bound]) -> Any:
        for name, dependency in needed.items():
            arguments[name] = await dependency()
        return await self._function(**arguments)


_plan = cache(_Plan)
