import math
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.conversation.results import ToolError
from aigo_desktop.tools.utility.calculator import calculator


def calculate(expression):
    return calculator.run(SimpleNamespace(check_stopped=lambda: None), expression)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1+0.2", "0.3"),
        ("2**200", str(2**200)),
        ("2^3^2", "512"),
        ("-2^2", "-4"),
        ("2^-2", "0.25"),
        ("1/3*3", "1"),
        ("15% of 80", "12"),
        ("80 * 15%", "12"),
        ("200 + 10%", "220"),
        ("200 - 10% - 10%", "162"),
        ("10% + 5%", "0.15"),
        ("1000 * (1 + 5%)^2", "1102.5"),
        ("17 % 5", "2"),
        ("17 mod 5 + 7 // 2", "5"),
        ("$1,234.50 × 2 =", "2469"),
        ("(1,000 + 500) ÷ 4", "375"),
        ("max(100,200,300)", "300"),
        ("3 x 4", "12"),
        ("2(3+4)", "14"),
        ("007 + 0x10 + 1e3", "1023"),
        ("５²−1½", "23.5"),
        ("25!", str(math.factorial(25))),
        ("comb(52, 5)", "2598960"),
        ("sqrt(2)^2 - 2", "0"),
        ("floor(sqrt(2)^2)", "2"),
        ("sqrt(3^200)", str(3**100)),
        ("√0.01", "0.1"),
        ("(-8)^(1/3)", "-2"),
        ("sin(pi)", "0"),
        ("math.cos(60°)", "0.5"),
        ("log(1000, 10) + log10(100) + ln(e) + log2(8)", "9"),
        ("round(2.5) + round(2.675, 2)", "5.68"),
        ("mean([1, 2, 6])", "3"),
        ("2pi", "6.2831853071795864769"),
        ("(1 + 1e-80)^1e80", "2.7182818284590452354"),
        ("1.0001^100000", "22015.456048552198646"),
        ("exp(100)", "2.6881171418161354484e+43"),
        ("1e6 * 100", "100000000"),
    ],
)
def test_results(expression, result):
    assert calculate(expression)["result"] == result


def test_rounding_is_declared():
    assert calculate("2/3") == {"result": "0.66666666666666666667", "rounded": True, "fraction": "2/3"}


def test_a_long_whole_number_is_given_in_full():
    assert calculate("10^10000 - 1")["result"] == "9" * 10_000


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9",
        "1e999999999",
        "100000!",
        "exp(1e9)",
        "0.1^1e9",
        "comb(1e9, 1e8)",
        "round(1, 1e9)",
        "(" * 999,
        "1" * 10_001,
    ],
    ids=lambda expression: expression[:15],
)
def test_the_enormous_is_refused(expression):
    with pytest.raises(ToolError) as refused:
        calculate(expression)
    assert refused.value.kind == "too_large"


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1/0", "zero"),
        ("0^-1", "zero"),
        ("sqrt(-1)", "not a real number"),
        ("tan(pi/2)", "not defined"),
        ("ln(0)", "not defined"),
        ("3,5 + 1", "point"),
        ("sum(1,200, 300)", "thousands"),
        ("2 +", "too early"),
        ("", "too early"),
        ("1 2", "not expected"),
        ("open('notes.txt')", "unknown"),
        ("sqrt(1, 2)", "2 values"),
    ],
)
def test_a_mistake_is_named(expression, cause):
    with pytest.raises(ToolError, match=cause):
        calculate(expression)


numbers = st.decimals(-999, 999, places=2).map(lambda number: (f"({number})", Fraction(number)))
operations = {"+": Fraction.__add__, "-": Fraction.__sub__, "*": Fraction.__mul__}


def combined(parts):
    return st.builds(
        lambda left, sign, right: (f"({left[0]}{sign}{right[0]})", operations[sign](left[1], right[1])),
        parts,
        st.sampled_from(list(operations)),
        parts,
    )


@given(st.recursive(numbers, combined, max_leaves=12))
def test_decimal_arithmetic_is_exact(case):
    assert Fraction(calculate(case[0])["result"]) == case[1]


@given(
    st.lists(st.sampled_from([*"0129.e_,()+-*/^%!°√ ½²", "sqrt(", "gamma(", "log(", "perm(", "pi", "0x", "٣"])).map(
        "".join
    )
)
def test_anything_gives_a_result_or_a_clear_refusal(expression):
    try:
        assert calculate(expression)["result"]
    except ToolError as error:
        assert error.kind in ("invalid_arguments", "too_large")
