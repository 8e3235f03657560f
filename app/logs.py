"""Structured logs on standard error: readable on a terminal, one JSON object a line elsewhere."""

import logging
import sys
from typing import Any

import orjson
import structlog


def configure_logs(level: int = logging.INFO) -> None:
    render: Any = structlog.processors.JSONRenderer(
        lambda event, **_: orjson.dumps(event, default=repr).decode()
    )
    steps: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        # Plain tracebacks: the richer ones print local variables, and some hold secrets.
        structlog.processors.format_exc_info,
        structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else render,
    ]
    structlog.configure(
        processors=steps,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=steps[:-1],
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, steps[-1]],
        )
    )
    logging.basicConfig(handlers=[libraries], level=max(level, logging.WARNING), force=True)
    # These log failures that also reach us as exceptions, which we report in better words.
    for name in ("sqlalchemy.pool", "asyncmy", "apscheduler.scheduler"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
