"""The package works outside the checkout, from a wheel and from a git URL of the last commit."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def pip(*args):
    subprocess.run([sys.executable, "-m", "pip", "-q", *args], check=True)


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """A new environment that borrows this one's libraries, but not its editable powerproof."""
    home = tmp_path_factory.mktemp(request.param)
    source = f"git+{ROOT.resolve().as_uri()}"
    if request.param == "wheel":
        # Without the symbolic links, as on a system that has none.
        subprocess.run(
            ["git", "clone", "-qc", "core.symlinks=false", ROOT, home / "src"], check=True
        )
        pip("wheel", "--no-deps", "-w", home, home / "src")
        (source,) = home.glob("*.whl")
    venv.create(home / "env")
    paths = sysconfig.get_paths("venv", {"base": home / "env", "platbase": home / "env"})
    pip("--python", home / "env", "install", "--no-deps", source)
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"])


def test_it_checks_reports_and_audits_beside_a_users_own_modules(installed, tmp_path):
    shutil.copy(ROOT / "examples/for_all.py", tmp_path / "claims.py")
    (tmp_path / "verify.py").write_text("raise SystemExit('the wrong verify')")

    def run(line):
        command = [installed / "python", "-m", "powerproof", *line.split()]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")

    where = [installed / "python", "-c", "import powerproof.verify as v; print(v.__file__)"]
    assert str(installed.parent) in subprocess.check_output(where, cwd=tmp_path, encoding="utf-8")

    report = json.loads(run("check local_minimum claims.py --out report --json"))
    verdicts = {claim["id"]: claim["verdict"] for claim in report["claims"]}
    assert (
        verdicts["local_minimum.bad_local_minimum"] == verdicts["claims.silence_wins"] == "proved"
    )
    page = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("<math", "<svg", "<style", "<script"))
    run("replay report --claims claims.py")

    run("channels rayleigh-weak --users 4 --samples 50 --seed 0 -o channels.npz")
    run("solve channels.npz --method wmmse -o powers.npz")
    assert json.loads(run("audit channels.npz powers.npz --out audit --json"))["feasible"]
