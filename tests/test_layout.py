import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_subpackage_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join((package or "src", *module.parent.relative_to(ROOT / folder).parts))
        for package, folder in settings["package-dir"].items()
        for module in (ROOT / folder).rglob("*.py")
    }
    assert {name.removeprefix("src.") for name in found} == set(settings["packages"])
