"""The kernel cannot check the notation that a report prints for real terms."""

from powerproof.pool import Limits
from powerproof.verify import Run
from powerproof.verify.run import storage
from powerproof.verify.run.replay import replay
from powerproof.verify.run.runner import check_all

CLAIM = """
from powerproof.verify import array, claim, det

@claim(over={"A": array((2, 2), (0, 1)), "B": array((2, 2), (0, 1))})
def small(A, B):
    return det(A) <= 1 + B[0, 0]
"""


def test_notation_is_confirmed_only_by_the_source(tmp_path):
    source = tmp_path / "mine.py"
    source.write_text(CLAIM)
    storage.save(*check_all([str(source)], Run(), Limits(600, 2)), tmp_path)
    assert len(replay(tmp_path, [str(source)]).replayed) == 1
    assert "notation" in str(replay(tmp_path).not_replayed)

    for path in (tmp_path / "report.json", *tmp_path.glob("certificates/*.json")):
        forged = path.read_text().replace(r"[\"det\", ", r"[\"tr\", ").replace("det(A)", "tr(A)")
        path.write_text(forged.replace("operatorname{det}", "operatorname{tr}"))
    found = replay(tmp_path, [str(source)])
    assert not found.replayed
    assert "notation" in str(found.not_replayed)
