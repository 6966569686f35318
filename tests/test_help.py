"""`help()` is of use on every public function and class."""

import inspect
from importlib import import_module

from powerproof.numerics import strategies

PACKAGES = ("audit", "duality", "files", "jobs", "learners", "networks", "solvers")
ALSO_IN_THE_MANUAL = {
    "duality.binned_capacity": ["capacity_gap"],
    "duality.levels": ["staircase", "two_user_interference"],
    "learners.scenarios": ["Draw", "Scenario"],
    "networks.initialisation": ["initial_conditions", "meeting_assumption_3"],
    "strategies": [
        "Problem",
        "powers",
        "problems",
        *(name for name in vars(strategies) if name.endswith("channels")),
    ],
    "symbolic": ["power_control", "small_network"],
}
KEYWORDS_ARE_THE_CALLERS_DATA = {"Job", "write_powers"}


def functions_and_classes(module_name, names=None):
    module = import_module(f"powerproof.{module_name}")
    things = {
        f"{module.__name__}.{name}": getattr(module, name) for name in names or module.__all__
    }
    return {
        name: thing
        for name, thing in things.items()
        if inspect.isroutine(thing) or isinstance(thing, type)
    }


PUBLIC = functions_and_classes("verify") | functions_and_classes("numerics")
for package, names in (dict.fromkeys(PACKAGES) | ALSO_IN_THE_MANUAL).items():
    PUBLIC |= functions_and_classes(f"numerics.{package}", names)


def test_each_has_a_docstring_of_its_own():
    def documented(thing):
        # A dataclass without a docstring is given its signature as one.
        return thing.__doc__ and not thing.__doc__.startswith(f"{thing.__name__}(")

    assert [name for name, thing in PUBLIC.items() if not documented(thing)] == []


def test_each_is_defined_under_its_name_and_lists_its_keywords():
    def hides_keywords(thing):
        function = thing if inspect.isroutine(thing) else thing.__init__
        return (
            inspect.isfunction(function)
            and function.__module__.startswith("powerproof.")
            and thing.__name__ not in KEYWORDS_ARE_THE_CALLERS_DATA
            and inspect.getfullargspec(function).varkw
        )

    assert [name for name, thing in PUBLIC.items() if not name.endswith(f".{thing.__name__}")] == []
    assert [name for name, thing in PUBLIC.items() if hides_keywords(thing)] == []
