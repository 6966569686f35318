"""The statements of the two papers, one module or package for each result."""

from powerproof.claims.coverage import eisen, song
from powerproof.verify import Paper, Section

OUR_COPY = "(a machine-read copy, without its figures)"

SONG = Paper(
    "Song",
    f"Song, Sun, Pu, Liu and Hong, “To Supervise or Not To Supervise” {OUR_COPY}",
    sections=(
        Section("rates", "The rate model", "Song, (1)"),
        Section(
            "local_minimum", "A bad local minimum of unsupervised training", "Song, Claim 1", 1
        ),
        Section("stationary_inclusion", "Stationary-point inclusion", "Song, Claim 2", 2),
        Section("pyramidal_convergence", "Convergence of pyramidal networks", "Song, Claim 3", 3),
        Section("label_consistency", "Consistent labels and training speed", "Song, Claim 4", 4),
        Section("experiments", "The published experiments", "Song, Tables I-II, Figures 1 and 3-5"),
    ),
    coverage=song.COVERAGE,
)
EISEN = Paper(
    "Eisen",
    "Eisen, Zhang, Chamon, Lee and Ribeiro, "
    f"“Dual Domain Learning of Optimal Resource Allocations in Wireless Systems” {OUR_COPY}",
    sections=(
        Section("duality_gap", "The duality gap of a parameterised policy", "Eisen, Theorem 1", 5),
        Section("primal_dual", "Model-free primal-dual learning", "Eisen, (12)-(15) and Figure 1"),
    ),
    coverage=eisen.COVERAGE,
)
