"""The definitions under the report's Coq statements, each printed once."""

import re
from dataclasses import dataclass, field

from powerproof.verify.report.records import Record

_NAME = re.compile(r"(?:(?:Record|Inductive|Variant|CoInductive)\s+)?@?([\w.']*)")
_WORD = re.compile(r"[\w']+(?:\.[\w']+)*")


@dataclass(eq=False)
class Definition:
    name: str
    text: str
    anchor: str
    uses: list["Definition"] = field(default_factory=list)


class Glossary:
    def __init__(self, records: list[Record]) -> None:
        # Two proofs may give one name, and even one text, to different things.
        self._known: dict[tuple[str, frozenset[str]], Definition] = {}
        for record in records:
            for part in record["parts"]:
                self.under(part)

    @property
    def definitions(self) -> list[Definition]:
        return sorted(self._known.values(), key=lambda definition: definition.name)

    def under(self, part: Record) -> list[Definition]:
        """Those that the part's statement names, from which all its others can be reached."""
        if part["form"] != "Coq theorem":
            return []
        texts = [definition["text"] for definition in part["definitions"]]
        names = {text: _name(text) for text in texts}
        mentions = {}
        for text in [part["statement"], *texts]:
            words = set(_WORD.findall(text))
            mentions[text] = [other for other in texts if other != text and names[other] in words]

        shared = {}
        for text in texts:
            new = Definition(names[text], text, f"coq-{len(self._known) + 1}")
            shared[text] = self._known.setdefault((text, _reached(text, mentions)), new)
        for text in texts:
            shared[text].uses = [shared[other] for other in mentions[text]]
        reached = _reached(part["statement"], mentions)
        direct = [*mentions[part["statement"]], *(text for text in texts if text not in reached)]
        return [shared[text] for text in direct]


def _name(text: str) -> str:
    found = _NAME.match(text)
    return (found and found[1]) or "a definition"


def _reached(start: str, mentions: dict[str, list[str]]) -> frozenset[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        new = set(mentions[waiting.pop()]) - found
        found |= new
        waiting += new
    return frozenset(found)
