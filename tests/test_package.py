import subprocess
import sys
import zipfile
from pathlib import Path

from tests.processes import environment, serving
from tests.service import ok


def test_the_wheel_serves_the_demo_from_outside_the_checkout(sqlite_url, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    env = environment(sqlite_url) | {"PYTHONPATH": str(tmp_path / "site")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    with serving("--demo", env=env, log=tmp_path / "log") as client:
        forecasts = ok(client.get("/forecast?days=10&model=lstm&wait=300"))["forecasts"]
        assert [len(forecast["points"]) for forecast in forecasts] == [10] * 5
        for path in ("/", "/docs", "/openapi.json"):
            assert client.get(path).status_code == 200
    assert list((tmp_path / "site/app/_migrations").rglob("*.pyc")), "The checkout was used instead"
    assert (tmp_path / "site/tickcone/py.typed").exists()
