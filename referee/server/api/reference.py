"""The OpenAPI schema as a page that needs no script and no other host."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader

router = APIRouter(include_in_schema=False)

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


@router.get("/api")
def reference(request: Request) -> HTMLResponse:
    schema, groups = request.app.openapi(), defaultdict[str, list[Any]](list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            for tag in operation.get("tags", ()):
                groups[tag].append(operation | {"method": method.upper(), "path": path})
    page = _TEMPLATES.get_template("reference.html").render(
        groups=groups, shapes=schema["components"]["schemas"], source=request.app.openapi_url
    )
    return HTMLResponse(page)


@router.get("/docs")
def where_fastapi_has_it() -> RedirectResponse:
    return RedirectResponse("/api")
