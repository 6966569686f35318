"""The trusted core: it reads statements, checks evidence against them, and derives verdicts.

Read it in this order.

    Statements   terms, compounds, literals (with floats/), calculus, domains, statements, stating
    As JSON      encoding, carrying
    Arithmetic   intervals, algebra, truth, germs
    Evidence     goals, rules, lemmas, signs, series, models, sites, coverage
    Any size     binders, indices, instances, sized_rules, sized
    Averages     averages/
    Verdicts     verdicts, universal, sampled, theorems, judgement, certificates
"""
