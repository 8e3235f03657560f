"""Puts the application together."""

from fastapi import FastAPI
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.types import ASGIApp

from app.api.answer_cache import AnswerCache
from app.api.guard import Guard
from app.api.mcp import add_mcp
from app.api.metrics import StoredGauges
from app.api.observe import Observe, latency_histogram
from app.api.pages import add_pages
from app.api.problems import handle_errors
from app.api.routes import add_routes
from app.api.sub_path import SubPath
from app.services.context import Context
from tickcone import __version__

DESCRIPTION = """Daily prices, quarterly trends, PCA, and forecast ranges with their evidence.

Start with `POST /tickers/{sym}/refresh`, then `GET /tickers/{sym}/trend` and `GET /forecast`.
Dates are local to the exchange, returns are fractions, and prices are split-adjusted, in the quoted
unit. This is not investment advice."""


class _Api(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        """Leaves crashes to Observe, which answers them as problem+json."""
        stack = super().build_middleware_stack()
        assert isinstance(stack, ServerErrorMiddleware)
        return stack.app


def create_app(ctx: Context, *, needs_key: bool) -> ASGIApp:
    app = _Api(title="tickcone", version=__version__, description=DESCRIPTION, openapi_url=None)
    app.state.context = ctx
    app.state.latency = latency_histogram()
    app.state.gauges = StoredGauges()
    handle_errors(app)
    add_routes(app)
    add_mcp(app)
    add_pages(app)
    guarded = Guard(AnswerCache(app, ctx), ctx, needs_key)
    return Observe(SubPath(guarded, ctx.settings.root_path), app.state.latency)
