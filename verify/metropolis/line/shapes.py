"""The four analytic functions from which every density is built.

Each is positive on the whole line and has at most one local maximum.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from .extrema import POSITIVE_INFINITY, clamp_exact, select_lower_bound

ZERO = arb(0)
ONE = arb(1)
HALF = arb(1) / 2
MINUS_ONE = arb(-1)
MINUS_HALF = -HALF
LEFT, RIGHT = 1, -1
# Past this df the closed form of Student's distribution function cancels too much in the tails.
MAX_CLOSED_FORM_DF = 8

FloatLog = Callable[[float], tuple[float, float]]


class ComplexBox(NamedTuple):
    """The complex numbers with real part in [low, high] and |imaginary part| <= height."""

    low: arb
    high: arb
    height: arb

    @staticmethod
    def from_interval(low: fmpq | arb, high: fmpq | arb) -> "ComplexBox":
        """The box of height 0 that contains [low, high]."""
        return ComplexBox(arb(low).lower(), arb(high).upper(), ZERO)

    @property
    def max_modulus(self) -> arb:
        """An upper bound on the modulus of every point."""
        return self.low.abs_upper().max(self.high.abs_upper()) + self.height

    def widen(self, margin: arb) -> "ComplexBox":
        """The box with `margin` added to both ends of the real part."""
        return ComplexBox((self.low - margin).lower(), (self.high + margin).upper(), self.height)


@dataclass(frozen=True)
class Shape(ABC):
    """A function c f(t) of t = (x - loc) / scale. Every method takes t, not x.

    The defaults are those of an even probability density with its mode at t = 0.
    """

    loc: fmpq
    scale: fmpq

    def reflect(self) -> "Shape":
        """The shape as a function of -x."""
        return replace(self, loc=-self.loc)

    def compute_constant(self) -> arb:
        """The normalising constant c."""
        return ONE

    @abstractmethod
    def evaluate_log(self, t: arb) -> arb:
        """log f(t)."""

    @abstractmethod
    def create_float_log(self) -> FloatLog:
        """log f and its derivative as a function in floats. It only proposes crossings."""

    @abstractmethod
    def evaluate_log_derivatives(self, t: arb) -> tuple[arb, arb]:
        """The first two derivatives of log f, for a narrow ball `t`."""

    @abstractmethod
    def enclose_log_derivatives(self, t: arb) -> tuple[arb, arb, arb]:
        """The first three derivatives of log f, in a form that stays tight on a wide ball `t`."""

    @abstractmethod
    def evaluate_primitive(self, t: arb) -> arb:
        """A primitive of c f: by default the distribution function."""

    @abstractmethod
    def bound_log_modulus(self, mode: arb, height: arb) -> arb:
        """An upper bound on log |f| over a box of this `height`; not finite if it has a pole.

        `mode` is the point of the box's real part at which f is greatest.
        """

    @abstractmethod
    def bound_tail_mass(self, distance: arb) -> arb:
        """An upper bound on the mass of c f on t > distance, for distance >= 1."""

    @abstractmethod
    def bound_sector_mass(self, slope: arb) -> arb:
        """An upper bound on the integral over x > 0 of |c f| / scale at x (1 + i slope).

        It covers all smaller slopes too, and is not finite unless f is analytic on that sector.
        """

    def find_mode(self, low: arb, high: arb) -> arb:
        """The point between the exact numbers `low` and `high` at which f is greatest."""
        return clamp_exact(ZERO, low, high)

    def find_minimiser(self, low: arb, high: arb) -> arb:
        """The point between the exact numbers `low` and `high` at which f is least."""
        return low if low + high < 0 else high

    def evaluate_tail_primitive(self, side: int, t: arb) -> arb:
        """The primitive of c f that vanishes in the tail on `side`, LEFT or RIGHT."""
        return self.evaluate_primitive(t) if side == LEFT else -self.evaluate_primitive(-t)

    def bound_tail_primitive(self, side: int, low: arb, high: arb) -> arb:
        """An upper bound on |evaluate_tail_primitive| between two exact numbers."""
        distance = -high if side == LEFT else low
        return self.bound_tail_mass(distance) if distance > 1 else ONE


class Gaussian(Shape):
    """f(t) = exp(-t^2 / 2)."""

    def compute_constant(self) -> arb:
        return (2 * arb.pi()).rsqrt()

    def evaluate_log(self, t: arb) -> arb:
        return t * t * MINUS_HALF

    def create_float_log(self) -> FloatLog:
        return lambda t: (-0.5 * t * t, -t)

    def evaluate_log_derivatives(self, t: arb) -> tuple[arb, arb]:
        return -t, MINUS_ONE

    def enclose_log_derivatives(self, t: arb) -> tuple[arb, arb, arb]:
        return -t, MINUS_ONE, ZERO

    def evaluate_primitive(self, t: arb) -> arb:
        return (-t * HALF.sqrt()).erfc() * HALF

    def bound_log_modulus(self, mode: arb, height: arb) -> arb:
        return (height * height - mode * mode) * HALF

    def bound_tail_mass(self, distance: arb) -> arb:
        return (distance * distance * MINUS_HALF).exp()

    def bound_sector_mass(self, slope: arb) -> arb:
        # The modulus is exp((slope^2 (t + offset)^2 - t^2) / 2), which is again a Gaussian.
        remainder, offset = 1 - slope * slope, slope * (self.loc / self.scale)
        return (offset * offset / (2 * remainder)).exp() * remainder.rsqrt()


class Logistic(Shape):
    """f(t) = 1 / (2 cosh(t / 2))^2."""

    def evaluate_log(self, t: arb) -> arb:
        exponent = -abs(t)
        return exponent - 2 * exponent.exp().log1p()

    def create_float_log(self) -> FloatLog:
        return lambda t: (-abs(t) - 2 * math.log1p(math.exp(-abs(t))), math.tanh(-0.5 * t))

    def evaluate_log_derivatives(self, t: arb) -> tuple[arb, arb]:
        decay = (-abs(t)).exp()
        total = ONE + decay
        return (t * MINUS_HALF).tanh(), -2 * decay / (total * total)

    def enclose_log_derivatives(self, t: arb) -> tuple[arb, arb, arb]:
        p, q = enclose_sigmoid(t)
        return q - p, -2 * p * q, 2 * p * q * (p - q)

    def evaluate_primitive(self, t: arb) -> arb:
        return ONE / (ONE + (-t).exp())

    def bound_log_modulus(self, mode: arb, height: arb) -> arb:
        # |cosh(x + iy)|^2 = sinh(x)^2 + cos(y)^2.
        sine, cosine = (mode * HALF).sinh(), (height * HALF).cos() if height < 3 else ZERO
        return -(4 * (sine * sine + cosine * cosine)).log()

    def bound_tail_mass(self, distance: arb) -> arb:
        return (-distance).exp()

    def bound_sector_mass(self, slope: arb) -> arb:
        # On the sector, |cosh|^2 is at least this multiple of its value at the real part.
        ratio = 1 - slope * slope * (1 + (self.loc / self.scale) ** 2 / 4)
        return 1 / ratio if ratio > 0 else POSITIVE_INFINITY


@dataclass(frozen=True)
class Student(Shape):
    """f(t) = (1 + t^2 / df)^(-(df + 1) / 2)."""

    df: fmpq
    _constants: dict[int, tuple[arb, arb, arb, arb]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def _get_constants(self) -> tuple[arb, arb, arb, arb]:
        """df, df + 1, -(df + 1) / 2 and sqrt(df). Fractions would be three times slower."""
        if (constants := self._constants.get(ctx.prec)) is None:
            df, power = arb(self.df), arb(self.df + 1)
            constants = self._constants[ctx.prec] = df, power, power * MINUS_HALF, df.sqrt()
        return constants

    def compute_constant(self) -> arb:
        half_df = arb(self.df) / 2
        return (half_df + HALF).gamma() / half_df.gamma() * (self.df * arb.pi()).rsqrt()

    def evaluate_log(self, t: arb) -> arb:
        df, _, exponent, _ = self._get_constants()
        return (t * t / df).log1p() * exponent

    def create_float_log(self) -> FloatLog:
        df, power = float(self.df), float(self.df + 1)
        return lambda t: (-0.5 * power * math.log1p(t * t / df), -power * t / (df + t * t))

    def evaluate_log_derivatives(self, t: arb) -> tuple[arb, arb]:
        df, power, _, _ = self._get_constants()
        square = t * t
        total = square + df
        ratio = power / total
        return -t * ratio, (square - df) * ratio / total

    def enclose_log_derivatives(self, t: arb) -> tuple[arb, arb, arb]:
        # Partial fractions stay tight on wide balls.
        _, power, _, root = self._get_constants()
        u = 1 / acb(t, -root)
        square = u * u
        return -power * u.real, power * square.real, -2 * power * (square * u).real

    def bound_log_modulus(self, mode: arb, height: arb) -> arb:
        # |df + t^2| is at least its real part, and is the product of the distances to the poles.
        df, _, exponent, _ = self._get_constants()
        total = mode * mode + df
        minimum = select_lower_bound(total - height * height, abs(mode) * total.sqrt())
        return (minimum / df).log() * exponent

    def bound_tail_mass(self, distance: arb) -> arb:
        # Twice the mass is an incomplete beta function I_x(df / 2, 1 / 2), at most x^(df / 2).
        df = self._get_constants()[0]
        return (df / (df + distance * distance)) ** (df * HALF)

    def bound_sector_mass(self, slope: arb) -> arb:
        # On the sector, Re(df + t^2) is at least this multiple of its value at the real part.
        ratio = 1 - slope * slope * (1 + (self.loc / self.scale) ** 2 / self.df)
        return ratio ** self._get_constants()[2] if ratio > 0 else POSITIVE_INFINITY

    def evaluate_primitive(self, t: arb) -> arb:
        df, _, _, root = self._get_constants()
        ratio = t * t / df
        if self.df.q == 1 and self.df <= MAX_CLOSED_FORM_DF and ratio < 9:
            return _evaluate_student_closed_form(int(self.df), t / root)
        if not (t > 0 or t < 0):
            # The density is below 1/2.
            return HALF + arb(0, t.abs_upper())
        if ratio < 1 and t * t < 9:
            tail = 1 - (ratio / (1 + ratio)).beta_lower(HALF, df * HALF, regularized=True)
        else:
            tail = (1 / (1 + ratio)).beta_lower(df * HALF, HALF, regularized=True)
        return tail * HALF if t < 0 else 1 - tail * HALF


def _evaluate_student_closed_form(df: int, tangent: arb) -> arb:
    """Student's distribution function, by Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    cosine_squared = 1 / (1 + tangent * tangent)
    series, term = ZERO, ONE
    for k in range(1 + df % 2, df, 2):
        series += term
        term *= cosine_squared * k / (k + 1)
    if df % 2:
        return HALF + (tangent.atan() + tangent * cosine_squared * series) / arb.pi()
    return HALF + tangent * cosine_squared.sqrt() * series * HALF


@dataclass(frozen=True)
class Exponential(Shape):
    """f(t) = exp(direction * t), where `direction` is -1, 0 or 1."""

    direction: int

    def reflect(self) -> "Exponential":
        return Exponential(-self.loc, self.scale, -self.direction)

    def evaluate_log(self, t: arb) -> arb:
        return t * self.direction

    def create_float_log(self) -> FloatLog:
        return lambda t: (t * self.direction, self.direction)

    def evaluate_log_derivatives(self, t: arb) -> tuple[arb, arb]:
        return arb(self.direction), ZERO

    def enclose_log_derivatives(self, t: arb) -> tuple[arb, arb, arb]:
        return arb(self.direction), ZERO, ZERO

    def evaluate_primitive(self, t: arb) -> arb:
        return (t * self.direction).exp() * self.direction if self.direction else t

    def bound_log_modulus(self, mode: arb, height: arb) -> arb:
        return mode * self.direction

    def bound_tail_mass(self, distance: arb) -> arb:
        return (-distance).exp() if self.direction < 0 else POSITIVE_INFINITY

    def bound_sector_mass(self, slope: arb) -> arb:
        return self.bound_tail_mass(arb(-self.loc / self.scale))

    def find_mode(self, low: arb, high: arb) -> arb:
        return high if self.direction > 0 else low

    def find_minimiser(self, low: arb, high: arb) -> arb:
        return low if self.direction > 0 else high

    def evaluate_tail_primitive(self, side: int, t: arb) -> arb:
        return self.evaluate_primitive(t)

    def bound_tail_primitive(self, side: int, low: arb, high: arb) -> arb:
        at_low, at_high = self.evaluate_primitive(low), self.evaluate_primitive(high)
        return at_low.abs_upper().max(at_high.abs_upper())


CONSTANT = Exponential(fmpq(0), fmpq(1), 0)


def enclose_sigmoid(t: arb) -> tuple[arb, arb]:
    """1 / (1 + exp(-t)) and its complement, each with a small relative error."""
    low, high = t.lower().exp(), t.upper().exp()
    maximum, minimum = ONE / (ONE + low), ONE / (ONE + high)
    return (low * maximum).union(high * minimum), minimum.union(maximum)
