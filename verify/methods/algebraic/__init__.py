"""Proofs by algebra, which the kernel checks as an identity and the rule of signs.

A goal is read as a ratio of polynomials, in its variables and the values of its functions. The
search then writes that ratio as a term whose sign is evident, such as a sum of squares.

    polynomials   small operations on FLINT's polynomials
    setting       what each unknown stands for, and what is known
    sampling      floats that tell when a polynomial is not worth trying
    squares       sums of squares, found in floats and made exact
    search        the moves, and the order in which they are tried
    changes       moves that change the unknowns
    symmetry      moves that scale the unknowns, or put them in order
    splits        moves that take a polynomial apart
    pairs         squares with two terms, found by a linear program
    roots         moves that remove roots
    monomials     a move that removes roots of monomials
    reading       from a goal to a setting, and from the result to a proof
    logs          goals with logs and exponentials in them
    bounding      goals with roots on both sides, or in denominators
    norms         Minkowski's inequality
    strategies    what the prover calls
"""
