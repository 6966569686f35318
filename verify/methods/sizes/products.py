"""Statements about products, as statements about sums of logs."""

from collections.abc import Sequence
from functools import partial

from powerproof.verify.kernel.terms import ZERO, Formula, Node, Term, all_of, implies
from powerproof.verify.methods.sizes import facts
from powerproof.verify.methods.sizes.arguments import Argument, by_scalars, proving
from powerproof.verify.methods.sizes.bounds import ORDERS
from powerproof.verify.methods.sizes.expansions import sides, term_of
from powerproof.verify.methods.sizes.scalars import Effort
from powerproof.verify.methods.sizes.sums import series_in


def with_logs(argument: Argument) -> bool:
    """Turn products into sums of logs. Where a product may be 0, that case is taken apart."""
    products = [each for each in facts.in_play(argument) if each.op == "product"]
    if doubtful := [each for each in products if not argument.shows(each > 0)]:
        lemma = implies(all_of(each > 0 for each in doubtful), argument.goal)
        proved = argument.have(lemma, partial(_if_positive, doubtful))
        return proved and argument.by_scalars(Effort.USUAL)
    for product in products:
        if not facts.take_logs(argument, product):
            return False
        facts.normalise(argument, Term("total", product.args[0].log(), *product.args[1:]))

    given, argument.given = argument.given, tuple(h for h in argument.given if not _has_product(h))
    for relation in (h for h in given if h.op in ORDERS and _has_product(h)):
        forms = _without_products(argument, relation)[::-1]
        if all(argument.have(form, by_scalars(Effort.USUAL)) for form in forms):
            argument.given += (forms[-1],)
    lemma, *others = _without_products(argument, argument.goal)
    return (
        not _has_product(lemma)
        and argument.have(lemma, proving(Effort.ARGUED))
        and all(argument.have(form, by_scalars(Effort.USUAL)) for form in others)
        and argument.by_scalars(Effort.USUAL)
    )


def _without_products(argument: Argument, relation: Formula) -> list[Formula]:
    """The comparison in sums of logs; then, if it takes that, between the logs of its sides."""
    gap = argument.expand(relation.args[1] - relation.args[0])
    if not _has_product(term_of(gap)):
        return [Formula(relation.op, ZERO, term_of(gap))]
    small, large = (side.log() for side in sides(gap))
    in_sums = Formula(relation.op, ZERO, argument.expand.tidied(large - small))
    return [in_sums, Formula(relation.op, small, large)]


def _has_product(node: Node) -> bool:
    return node.op != "every" and any(each.op == "product" for each in series_in(node))


def _if_positive(products: Sequence[Term], argument: Argument) -> bool:
    """A product that is not 0 has no factor that is."""
    argument.step("assume")
    for product in products:

        def factor(inner: Argument, product: Term = product) -> bool:
            inner.step("any index")
            facts.instantiate(inner)
            inner.use("single out", product, inner.indices[-1], by=facts.plainly)
            return inner.by_scalars(Effort.SLIGHT)

        positive = Formula("every", product.args[0] > 0, *product.args[1:])
        if not argument.have(positive, factor):
            return False
        argument.given += (positive,)
    argument.forget_attempts()
    for each in facts.in_play(argument):
        facts.find_sign(argument, each)
    return with_logs(argument)
