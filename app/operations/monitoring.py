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
        "get_metrics",
        "GET /metrics",
        "Read Prometheus metrics",
        service="app.services.monitoring:vitals",
        kind=Kind.PLAIN,
    ),
]
