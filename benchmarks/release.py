"""Where people wait, beside release 0.1.0, which is installed from this repository's history."""

import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.bench import Row, clustered_walk, peak_memory, scratch_database, settle, timed
from tests.generated import as_csv
from tests.processes import BIN, environment, serving
from tests.service import ok

COMMIT = "489751a"
ROOT = Path(__file__).parents[1]
TICKERS, BARS = 300, 9000


def installed_release():
    venv = ROOT / f".venv-{COMMIT}"
    if not (venv / "bin/tickcone").exists():
        script = (
            f"{BIN}/uv venv --quiet --clear --python {BIN}/python . && mkdir source && "
            f"git -C .. archive {COMMIT} | tar --extract --directory source && "
            f"{BIN}/uv pip install --quiet --compile-bytecode --python bin/python "
            "--constraint source/constraints.txt ./source"
        )
        venv.mkdir(exist_ok=True)
        subprocess.run(script, shell=True, cwd=venv, check=True)
    return venv / "bin/tickcone"


class Install:
    """One version, with a database of its own."""

    def __init__(self, program, stack):
        self.program = program
        self.folder, url = stack.enter_context(scratch_database("sqlite"))
        self.env = environment(url)
        if program.parent != BIN:
            self.env.pop("PYTHONPATH", None)

    def seconds(self, *arguments):
        options = {"env": self.env, "cwd": self.folder, "check": True, "capture_output": True}
        return timed(subprocess.run, [self.program, *map(str, arguments)], **options)

    def serving(self):
        return serving(env=self.env, log=self.folder / "log", program=self.program)

    def fill(self, panel):
        for symbol, bars in panel.items():
            (self.folder / f"{symbol}.csv").write_bytes(as_csv(bars))
        self.seconds("import", *self.folder.glob("*.csv"))


def commands(programs, panel):
    """Each command's seconds, by version. They take turns, so that both meet the same machine."""
    symbol = "KO" if "KO" in panel else next(iter(panel))
    with ExitStack() as stack:
        installs = [Install(program, stack) for program in programs]
        for install in installs:
            install.fill(panel)
        for what, repeats in (
            ("forecast", 1),
            (f"trend {symbol}", 7),
            ("backtest --start 2018-01-01", 1),
        ):
            rounds = [[one.seconds(*what.split()) for one in installs] for _ in range(repeats)]
            yield what, *map(median, zip(*rounds, strict=True))


def first_answers(program, panel):
    """Of servers that have just started, with a trained model: seconds, and MiB added."""
    with ExitStack() as stack:
        install = Install(program, stack)
        install.fill(panel)
        with install.serving() as client:
            ok(client.get("/forecast?wait=600"))
            settle(client)
        figures = {}
        for days in (7, 30, 250):
            with install.serving() as client:
                time.sleep(2)  # The start-up's own work ends.
                with peak_memory(client.process) as memory:
                    began = time.perf_counter()
                    answer = client.get(f"/forecast?days={days}")
                    seconds = time.perf_counter() - began
            forecasts = ok(answer)["forecasts"]
            assert len(forecasts) == len(panel)
            assert all(one["evidence"]["horizon"] == days for one in forecasts)
            assert sum(one["model"] == "lstm" for one in forecasts) > 0.9 * len(panel)
            figures[days] = seconds, memory.added
        return figures


def compared(what, ours, theirs, unit, most):
    both = (f"{value:.{2 if value < 10 else 0}f} {unit}" for value in (ours, theirs))
    ratio = ours / theirs
    return Row(f"{what}, beside 0.1.0", *both, f"{ratio:.2f}", f"at most {most}", ratio <= most)


def measure(bench):
    programs = BIN / "tickcone", installed_release()
    for what, *seconds in commands(programs, bench.panel()):
        yield compared(f"`tickcone {what}`", *seconds, "s", 0.6 if "backtest" in what else 0.5)
    panel = {f"T{seed}": clustered_walk(BARS, seed) for seed in range(TICKERS)}
    ours, theirs = (first_answers(program, panel) for program in programs)
    for days, most in ((7, 0.25), (30, 0.5), (250, 0.5)):
        what = f"Cold `/forecast?days={days}` for {TICKERS} tickers"
        yield compared(what, ours[days][0], theirs[days][0], "s", most)
    yield compared("The memory that 250 days add", ours[250][1], theirs[250][1], "MiB", 0.5)
