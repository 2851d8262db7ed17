import tomllib
from pathlib import Path

from hemicycle.core.extras import EXTRAS


def test_install_hints_ask_for_what_the_extras_do():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert {extra: project["optional-dependencies"][extra] for extra in EXTRAS} == EXTRAS
