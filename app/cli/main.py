"""The entry point. Commands import what they need when they run, so `--help` is instant."""

import gc
import os


def run() -> None:
    # Set before NumPy loads: more BLAS threads only spin on matrices as small as ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector runs so often that it takes a fifth of a large import's time.
    gc.set_threshold(50_000)
    from app.cli import admin, analysis, data
    from app.cli.base import cli

    for commands in (admin, data, analysis):
        cli.add_typer(commands.commands)
    cli(prog_name="tickcone")
