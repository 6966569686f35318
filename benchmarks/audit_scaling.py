"""Time and memory of `powerproof audit`, from the command line.

    python benchmarks/audit_scaling.py [--skip-large-k]

The policy is twenty steps of WMMSE on Rayleigh channels. Each audit writes its page. At K = 10
the time limit is raised, so that a busy machine does the same work; K = 50 has the default.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

POWERPROOF = [sys.executable, "-m", "powerproof"]


def measure(users: int, samples: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        for line in (
            f"channels rayleigh --users {users} --samples {samples} -o h.npz",
            "solve h.npz --method wmmse --tol 0 --max-iter 20 -o p.npz",
        ):
            subprocess.run(
                [*POWERPROOF, *line.split()], cwd=folder, check=True, capture_output=True
            )
        start = time.monotonic()
        line = "audit h.npz p.npz --labels --out ." + " --time-limit 1000" * (users == 10)
        child = subprocess.Popen(
            [*POWERPROOF, *line.split()],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, _, usage = os.wait4(child.pid, 0)
        return {
            "wall": time.monotonic() - start,
            "cpu": usage.ru_utime + usage.ru_stime,
            "megabytes": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
            **json.loads(Path(folder, "audit.json").read_text(encoding="utf-8")),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-large-k", action="store_true")
    sizes = [(10, 1000), (10, 10_000), (10, 100_000)]
    if not parser.parse_args().skip_large_k:
        sizes.append((50, 1000))

    measure(2, 2)  # compiles the solvers, if this is their first use
    print("| K | Samples | Wall s | CPU s | Peak MB | CPU, memory ratios | Certified | Optimum |")
    print("|---" * 8 + "|")
    first = None
    for users, samples in sizes:
        run = measure(users, samples)
        first = first or run
        ratios = ", ".join(f"{run[name] / first[name]:.1f}" for name in ("cpu", "megabytes"))
        optimum = run["optimum"]
        print(
            f"| {users} | {samples:,} | {run['wall']:.1f} | {run['cpu']:.1f} "
            f"| {run['megabytes']:.0f} | {ratios} | {optimum['certified_samples']:,} "
            f"| {optimum['lower']:.3f} to {optimum['upper']:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
