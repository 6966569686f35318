from powerproof.verify.report.witnesses import Value, regrouped


def test_entries_are_put_together_as_declared():
    witness = {f"h[{n},{k},{j}]": f"{n}{k}{j}" for n in (0, 1) for k in (0, 1) for j in (0, 1)}
    assert regrouped({"x": "3/7", "p[1]": "0", "p[0]": "sqrt(2)"} | witness) == [
        Value("x", [["3/7"]], is_array=False, rounded=False),
        Value("p", [["sqrt(2)", "0"]], is_array=True, rounded=False),
        Value("h[0]", [["000", "001"], ["010", "011"]], is_array=True, rounded=False),
        Value("h[1]", [["100", "101"], ["110", "111"]], is_array=True, rounded=False),
    ]


def test_entries_that_the_statement_does_not_mention_are_left_open():
    assert regrouped({"g[0,1]": "1", "g[1,0]": "2", "p[3]": "0"}) == [
        Value("g", [["·", "1"], ["2", "·"]], is_array=True, rounded=False),
        Value("p[3]", [["0"]], is_array=False, rounded=False),
    ]


def test_a_long_fraction_is_rounded_and_marked():
    assert regrouped({"x": f"{10**30 + 1}/{3 * 10**30}"}) == [
        Value("x", [["0.3333333"]], is_array=False, rounded=True)
    ]
