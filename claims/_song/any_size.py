"""Formula (1), its gradient and a WMMSE step, for a number of users that may be a size.

`numerics` indexes with lists of users, which a size cannot give. So these are second copies, and
each claim that uses one also ties it to the code at a fixed size.
"""

from dataclasses import dataclass
from typing import Any

from powerproof.claims._ranges import NON_NEGATIVE, REAL
from powerproof.numerics.formulas import Array
from powerproof.verify import array, log1p, size, total


def any_problem(users: int | str = "K", least_noise: int = 0) -> dict[str, Any]:
    """A least noise of 1 only fixes the unit of the gains, and makes each division plainly safe."""
    g, per_user = array((users, users), NON_NEGATIVE), array(users, NON_NEGATIVE)
    sizes = {users: size(1)} if isinstance(users, str) else {}
    return sizes | {"g": g, "p": per_user, "w": per_user, "n": array(users, (least_noise, None))}


ANY_LINE = any_problem(least_noise=1) | {"d": array("K", REAL), "t": (0, 0)}
"""For derivatives of the powers p + t d at t = 0. Each partial derivative is one direction d."""


@dataclass(frozen=True)
class Links:
    """K users with gains g, powers p, weights w and noises n."""

    K: Any
    g: Array
    p: Array
    w: Array
    n: Array

    def signal(self, k: Any) -> Any:
        return self.g[k, k] * self.p[k]

    def interference(self, k: Any) -> Any:
        """With the noise."""
        return self.n[k] + total(lambda j: self.g[k, j] * self.p[j], self.K, without=k)

    def rate(self) -> Any:
        return total(lambda k: self.w[k] * log1p(self.signal(k) / self.interference(k)), self.K)

    def price(self, k: Any) -> Any:
        """The rate that user k loses for each unit of interference."""
        signal, interference = self.signal(k), self.interference(k)
        return self.w[k] * (signal / (signal + interference)) / interference

    def slope(self, j: Any) -> Any:
        """dR/dp_j in closed form."""
        gain = self.w[j] * self.g[j, j] / (self.signal(j) + self.interference(j))
        return gain - total(lambda k: self.price(k) * self.g[k, j], self.K, without=j)

    def benefit(self, j: Any) -> Any:
        return self.w[j] * self.g[j, j] / self.interference(j)

    def stepped(self, j: Any) -> Any:
        """User j's power after a step of WMMSE, before it is cut to the limit."""
        cost = total(lambda k: self.price(k) * self.g[k, j], self.K)
        return self.p[j] * (self.benefit(j) / cost) ** 2
