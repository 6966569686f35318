"""The trusted core: it reads statements, checks evidence against them, and derives verdicts.

Read it in this order.

    Statements   terms, literals (with floats/), calculus, domains, statements, stating
    As JSON      encoding, carrying
    Arithmetic   intervals, algebra, truth, germs
    Averages     averages/
    Evidence     goals, rules, lemmas, signs, series, models, sites, coverage
    Verdicts     verdicts, universal, sampled, theorems, judgement, certificates
"""
