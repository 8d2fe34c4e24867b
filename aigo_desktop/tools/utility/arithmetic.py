"""Arithmetic on fractions: exact where it can be, and to 60 digits elsewhere."""

import math
import statistics
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any

from aigo_desktop.conversation.results import ErrorKind, ToolError

MAX_DIGITS = 20_000
WORKING_DIGITS = 60
SHOWN_DIGITS = 20
MAX_EXACT_DECIMALS = 100
_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_MAX_FACTORIAL = 6000
_ROUNDING_NOISE = Fraction(1, 10**50)
_MAX_ANGLE = 10**25

CONSTANTS = ("pi", "e", "tau", "phi")
_PERIODIC = ("sin", "cos", "tan")
_GROWING = ("exp", "sinh", "cosh", "gamma")
_INVERSE = ("ln", "log", "log10", "asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh")


def refusal(message: str) -> ToolError:
    return ToolError(ErrorKind.INVALID_ARGUMENTS, message)


def too_large() -> ToolError:
    return ToolError(ErrorKind.TOO_LARGE, f"A number would have over {MAX_DIGITS:,} digits. Work with its log10.")


class Arithmetic:
    """One calculation, which remembers whether any step was rounded."""

    def __init__(self) -> None:
        self.exact = True
        self._context: Any = None
        self._functions: dict[str, Callable[..., Fraction | int]] = {
            "abs": abs,
            "floor": math.floor,
            "ceil": math.ceil,
            "trunc": math.trunc,
            "round": self._round,
            "min": lambda *values: min(values),
            "max": lambda *values: max(values),
            "sum": lambda *values: sum(values),
            "mean": lambda *values: statistics.mean(values),
            "median": lambda *values: statistics.median(values),
            "stdev": lambda *values: self.apply("sqrt", statistics.variance(values)),
            "sqrt": lambda value: self.power(value, Fraction(1, 2)),
            "cbrt": lambda value: self.power(value, Fraction(1, 3)),
            "pow": self.power,
            "mod": lambda value, divisor: value % divisor,
            "log2": lambda value: self.apply("log", value, Fraction(2)),
            "gcd": lambda *values: math.gcd(*map(_whole, values)),
            "lcm": lambda *values: math.lcm(*map(_whole, values)),
            "factorial": lambda value: _arrangements(value, value),
            "perm": _arrangements,
            "comb": _combinations,
        }

    @property
    def function_names(self) -> list[str]:
        return [*self._functions, *_PERIODIC, *_GROWING, *_INVERSE, "tanh", "hypot", "degrees", "radians"]

    def constant(self, name: str) -> Fraction:
        return 2 * self.constant("pi") if name == "tau" else self._fraction(+getattr(self._mpmath(), name))

    def apply(self, name: str, *values: Fraction) -> Fraction:
        try:
            if name in self._functions:
                return self.tidy(Fraction(self._functions[name](*values)))
            return self._approximate(name, values)
        except (TypeError, statistics.StatisticsError) as error:
            raise refusal(f"{name}() does not take {len(values)} values. Commas separate values.") from error
        except ValueError as error:
            raise refusal(f"{name}() is not defined for that value among the real numbers.") from error

    def add(self, left: Fraction, right: Fraction) -> Fraction:
        total = left + right
        return Fraction(0) if not self.exact and abs(total) < abs(left) * _ROUNDING_NOISE else total

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if base == 0:
            return base ** ((exponent > 0) - (exponent < 0))
        if base < 0:
            if exponent.denominator % 2 == 0:
                raise refusal("An even root of a negative number is not a real number.")
            return self.power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
        if base == 1 or (exponent.denominator == 1 and _bits(base) * abs(exponent) <= 2 * _MAX_BITS):
            return base**exponent.numerator
        if exponent.denominator == 2 and (root := _exact_square_root(base)):
            return self.power(root, exponent * 2)
        mpmath = self._mpmath()
        # log1p keeps a base such as 1 + 1e-80 apart from 1.
        logarithm = mpmath.log1p(self._real(base - 1)) if base > 0.5 else mpmath.ln(self._real(base))
        logarithm *= self._real(exponent)
        if abs(logarithm) > _MAX_BITS:
            raise too_large()
        return self._fraction(mpmath.exp(logarithm))

    def tidy(self, value: Fraction) -> Fraction:
        """Bounds a step's result, and clears the noise of rounding, so that sqrt(2)^2 is 2."""
        if abs(value.numerator.bit_length() - value.denominator.bit_length()) > _MAX_BITS:
            raise too_large()
        if _bits(value) > 2 * _MAX_BITS:
            self.exact = False
        if self.exact:
            return value
        short = Fraction(_rounded(value, WORKING_DIGITS // 2))
        near = abs(short - value) <= abs(value) * _ROUNDING_NOISE
        return short if near else Fraction(_rounded(value, WORKING_DIGITS))

    def show(self, value: Fraction) -> tuple[str, bool]:
        """The digits, and whether they are rounded."""
        whole_digits = _rounded(value, SHOWN_DIGITS).adjusted() + 1
        if self.exact and 10**MAX_EXACT_DECIMALS % value.denominator == 0:
            return f"{_rounded(value, max(whole_digits, 0) + MAX_EXACT_DECIMALS):f}", False
        digits = max(SHOWN_DIGITS, whole_digits + 6) if self.exact else SHOWN_DIGITS
        shown = _rounded(value, digits).normalize(Context(digits))
        return f"{shown:f}" if -10 < whole_digits <= digits else f"{shown:e}", Fraction(shown) != value

    def _approximate(self, name: str, values: tuple[Fraction, ...]) -> Fraction:
        if len(values) not in {"atan2": (2,), "hypot": (2,), "log": (1, 2)}.get(name, (1,)):
            raise TypeError
        if (name in _GROWING and abs(values[0]) > _MAX_BITS) or (name in _PERIODIC and abs(values[0]) > _MAX_ANGLE):
            raise too_large()
        result = self._fraction(getattr(self._mpmath(), name)(*map(self._real, values)))
        if name in _PERIODIC and abs(result) * _ROUNDING_NOISE > 1:
            raise ValueError
        return Fraction(0) if name in _PERIODIC and abs(result) < abs(values[0]) * _ROUNDING_NOISE else result

    def _round(self, value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
        """Halves go away from zero, as at school and in a spreadsheet."""
        scale = self.power(Fraction(10), Fraction(_whole(places)))
        return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)

    def _mpmath(self) -> Any:
        if self._context is None:
            import mpmath

            self._context = mpmath.MPContext()
            self._context.dps = WORKING_DIGITS
        return self._context

    def _real(self, value: Fraction) -> Any:
        return self._mpmath().mpf(value.numerator) / value.denominator

    def _fraction(self, real: Any) -> Fraction:
        mpmath = self._mpmath()
        if real.imag or not mpmath.isfinite(real):
            raise ValueError
        if real and abs(mpmath.mag(real)) > _MAX_BITS:
            raise too_large()
        self.exact = False
        return self.tidy(Fraction(Decimal(mpmath.nstr(real.real, WORKING_DIGITS))))


def _rounded(value: Fraction, digits: int) -> Decimal:
    return Context(digits, ROUND_HALF_UP).divide(value.numerator, value.denominator)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _whole(value: Fraction) -> int:
    if value.denominator != 1:
        raise ValueError
    return value.numerator


def _exact_square_root(value: Fraction) -> Fraction | None:
    root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
    return root if root * root == value else None


def _arrangements(total: Fraction, chosen: Fraction) -> int:
    if chosen > _MAX_FACTORIAL or chosen * _bits(total) > 2 * _MAX_BITS:
        raise too_large()
    return math.perm(_whole(total), _whole(chosen))


def _combinations(total: Fraction, chosen: Fraction) -> int:
    if min(chosen, total - chosen) * _bits(total) > 8 * _MAX_BITS:
        raise too_large()
    return math.comb(_whole(total), _whole(chosen))
