"""What an operator watches."""

from app.operations.declaration import Kind, Operation

OPERATIONS = [
    Operation(
        "get_health",
        "GET /health",
        "Check the database, and report on the worker",
        service="app.services.monitoring:health",
        report="app.schemas.monitoring:Health",
        kind=Kind.PLAIN,
        command="health",
    ),
    Operation(
        "check_sources",
        "POST /check",
        "Try each source of data once, and store nothing",
        service="app.services.check:check_sources",
        report="app.schemas.sources:SourceChecks",
        kind=Kind.PLAIN,
        errors=(413,),
        command="check",
    ),
    Operation(
        "get_metrics",
        "GET /metrics",
        "Read Prometheus metrics",
        service="app.services.monitoring:vitals",
        kind=Kind.PLAIN,
    ),
]
