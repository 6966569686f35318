"""Two kinds of contract for import-linter. pyproject.toml states the contracts themselves."""

import sys
from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, fields, output


class _Listing(Contract):
    def check(self, graph, verbose):
        breaches = list(self.breaches(graph))
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for breach in check.metadata["breaches"]:
            output.print_error(breach)


class AllowList(_Listing):
    """The package imports nothing but itself, the standard library and what is listed."""

    package = fields.StringField()
    allowed = fields.ListField(subfield=fields.StringField())

    def breaches(self, graph):
        prefixes = tuple(f"{n}." for n in (self.package, *self.allowed, *sys.stdlib_module_names))
        for module in sorted({self.package, *graph.find_descendants(self.package)}):
            for imported in sorted(graph.find_modules_directly_imported_by(module)):
                if not f"{imported}.".startswith(prefixes):
                    yield f"{module} imports {imported}"


class NoCircles(_Listing):
    """Imports inside functions count too."""

    def breaches(self, graph):
        imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            yield " -> ".join(reversed(error.args[1]))
