"""The API against its own OpenAPI schema."""

import io
import os
import subprocess

import jsonschema_rs
import pandas as pd

from tests.processes import BIN
from tests.showcase import fill, reads


def test_every_call_has_a_summary_errors_and_a_valid_example(lite):
    schema = lite.read("/openapi.json")
    for path, methods in schema["paths"].items():
        for call in methods.values():
            assert call["summary"]
            assert "application/problem+json" in call["responses"]["422"]["content"], path
            for status in call["responses"].keys() & {"200", "201"}:
                content = call["responses"][status]["content"]
                shown = content.get("application/json") or content["text/plain"]
                jsonschema_rs.validate(
                    shown["schema"] | {"components": schema["components"]}, shown["example"]
                )


def test_tables_read_into_pandas_and_schemathesis_finds_nothing(start, yahoo, tmp_path):
    api = start()
    fill(api, yahoo)
    for path, address, query in reads(api):
        if path not in ("/health", "/metrics", "/jobs/{id}", "/activity"):
            table = pd.read_csv(
                io.StringIO(api.get(address, params=query | {"format": "csv"}).text)
            )
            assert "ticker" in table, path
            assert len(table), path

    # Without a worker, and without waiting for one, generated jobs cost nothing.
    api.stop()
    api = start(worker=False)
    api.ctx.stopping = True
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.symbols]\nvalues = ["ACME", "BOLT"]\n'
        '[parameters]\n"path.sym" = { dictionary = "symbols", probability = 0.8 }\n'
    )
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    command = [
        BIN / "schemathesis",
        "run",
        f"{api.url}/openapi.json",
        "--checks",
        checks,
        "--seed",
        "1",
    ]
    command += ["--max-examples", os.environ.get("SCHEMATHESIS_EXAMPLES", "10")]
    command += ["--phases", "examples,fuzzing", "--exclude-operation-id-regex", "^remove_ticker"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr
