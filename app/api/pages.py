"""The dashboard and Swagger UI, with every file served from here and none from a CDN."""

import json
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from app.api.openapi import describe
from tickcone.models.table import MODELS

STATIC = Path(__file__).with_name("static")
# Plotly and Swagger UI write style attributes, but no script runs unless it is one of our files.
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cache-Control": "no-cache",
}


class _Revalidated(StaticFiles):
    """Otherwise a browser could mix old and new modules after an upgrade."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _package_folder(name: str) -> Path:
    """Found without importing the package, which for Plotly would take long."""
    spec = find_spec(name)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent


def add_pages(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def dashboard() -> FileResponse:
        return FileResponse(STATIC / "index.html", headers=_PAGE_HEADERS)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html", headers=_PAGE_HEADERS)

    @app.get("/openapi.json", include_in_schema=False)
    def schema(request: Request) -> JSONResponse:
        prefix = request.scope["sub_path"]
        return JSONResponse(describe(app) | ({"servers": [{"url": prefix}]} if prefix else {}))

    @app.get("/static/js/model-table.js", include_in_schema=False)
    async def model_table() -> Response:
        """The table of models as a module, so that no script lists them."""
        models = [
            {
                "name": m.name,
                "title": m.title,
                "learnsFrom": m.learns_from,
                "isBaseline": m.is_baseline,
            }
            for m in MODELS.values()
        ]
        script = f"export const MODELS = {json.dumps(models)};\n"
        return Response(script, media_type="text/javascript", headers=_PAGE_HEADERS)

    app.mount(
        "/static/swagger", _Revalidated(directory=_package_folder("fastapi_swagger") / "resources")
    )
    app.mount("/static/plotly", _Revalidated(directory=_package_folder("plotly") / "package_data"))
    app.mount("/static", _Revalidated(directory=STATIC))
