"""The hooks through which the kernel reaches complex numbers and matrices."""

import pytest

from powerproof.verify import claim
from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.domains import declare

assert claim  # Loading it fills in the hooks.


def test_a_complex_variable_is_two_real_ones_and_is_counted():
    before = Compound.complex_terms_made
    domain, variables = declare({"z": "complex"})
    assert list(domain.box) == ["Re z", "Im z"]
    assert variables["z"].imag.free == {"Im z"}
    assert Compound.complex_terms_made > before


def test_a_compound_is_no_term_unless_it_says_which():
    with pytest.raises(NotImplementedError):
        Compound().as_term()
