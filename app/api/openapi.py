"""Completes the OpenAPI schema with what FastAPI can't see: key, errors, sources and examples."""

import json
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from app.providers.table import PROVIDERS
from app.schemas.common import Problem
from app.schemas.tickers import FROM_EQUATION, FROM_FILE

# Real answers on simulated data, written by `python -m tests.record_examples`.
EXAMPLES = Path(__file__).with_name("examples.json")


def describe(app: FastAPI) -> dict[str, Any]:
    schema = app.openapi()
    components = schema["components"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= problem.pop("$defs") | {"Problem": problem}
    sources = [*PROVIDERS, FROM_FILE, FROM_EQUATION]
    components["schemas"]["Ticker"]["properties"]["source"]["enum"] = sources
    for path in ("/tickers/{sym}/refresh", "/prices/refresh"):
        for option in schema["paths"][path]["post"]["parameters"]:
            if option["name"] == "source":
                option["schema"] = {"type": "string", "enum": list(PROVIDERS)}
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{}, {"key": []}]
    for call, example in json.loads(EXAMPLES.read_text(encoding="utf-8")).items():
        method, path = call.split()
        for status, response in schema["paths"][path][method.lower()]["responses"].items():
            if status in ("200", "201"):
                next(iter(response["content"].values()))["example"] = example
    return schema
