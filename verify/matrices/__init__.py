"""Complex numbers and small matrices, written in real terms as a claim is stated.

The kernel sees only the result, so this package is trusted to state a claim, and not to prove it.

    labels      how an expression was written, for reports
    scalars     complex terms
    written     arrays that carry a label
    linear      det, inv and definiteness
    entrywise   formulas for arcsin, erfc and the like
    arrays      NumPy's operators and functions
    mending     NumPy's own arrays, where they hold complex terms
    functions   real, imag, and the complex side of exact and exp
"""

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.matrices import arrays, functions, mending, scalars

Compound.number = scalars.lifted
Compound.array = arrays.adopted
Compound.declared = functions.declared
mending.mend_numpy()
