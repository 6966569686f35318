"""How many of the lemmas in a folder can be stated and settled, and in how much CPU time.

Usage: python benchmarks/corpus.py [--folder held_out] [NAME ...]
A lemma that takes more than `--limit` CPU seconds is stopped, and counts as unsettled.
"""

import argparse
import importlib
import pkgutil
import signal
import statistics
import time
from typing import NamedTuple

from powerproof.verify import Claim, Run, check


class Outcome(NamedTuple):
    expected: str
    verdict: str
    seconds: float


class OutOfTime(BaseException):
    """Not an Exception, which the engine would report as the lemma's own error."""


def corpus(folder: str) -> dict[str, Claim]:
    found = pkgutil.iter_modules(importlib.import_module(folder).__path__)
    modules = (importlib.import_module(f"{folder}.{module.name}") for module in found)
    return {n: c for module in modules for n, c in vars(module).items() if isinstance(c, Claim)}


def can_be_stated(lemma: Claim) -> bool:
    try:
        return bool(lemma.statements(Run()))
    except Exception:
        return False


def stop(*_):
    raise OutOfTime


def settle(name: str, lemma: Claim, limit: float) -> Outcome:
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, limit, 1)
    try:
        result = check(lemma)
        verdict, summary = str(result.verdict), result.summary
    except OutOfTime:
        verdict, summary = "stopped", ""
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    outcome = Outcome(str(lemma.expected(Run())[0]), verdict, time.process_time() - start)
    note = "" if verdict == outcome.expected else f"  UNSETTLED {summary[:200]}"
    print(f"{outcome.seconds:5.1f} s  {verdict:9}  {name}{note}", flush=True)
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--folder", choices=["lemmas", "held_out"], default="lemmas")
    parser.add_argument("--limit", type=float, default=15)
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, stop)
    lemmas = corpus(options.folder)
    chosen = {name: each for name, each in lemmas.items() if name in (options.names or [name])}
    outcomes = [settle(name, lemma, options.limit) for name, lemma in chosen.items()]

    print(f"stated: {sum(map(can_be_stated, chosen.values()))} of {len(outcomes)}")
    for expected in ("proved", "refuted"):
        verdicts = [each.verdict for each in outcomes if each.expected == expected]
        print(f"{expected}: {verdicts.count(expected)} of {len(verdicts)}")
    seconds = [each.seconds for each in outcomes]
    print(f"CPU time: median {statistics.median(seconds):.2f} s, total {sum(seconds):.0f} s")


if __name__ == "__main__":
    main()
