"""The two products p = pi(x) phi(z) and q = pi(y) phi(-z), where y = x + z, along paths.

h is log(p / q). The flow of a step z from x is p where h < 0, and q elsewhere.
"""

from typing import NamedTuple

from flint import arb, fmpq, fmpz

from .chebyshev import (
    ApproximationPlan,
    ChebyshevPolynomial,
    get_chebyshev_points,
    plan_interpolation,
)
from .extrema import select_lower_bound, select_upper_bound
from .shape_sums import ShapeSum
from .shapes import LEFT, RIGHT, ZERO, ComplexBox


class FlowProducts(NamedTuple):
    """The factors pi(x), pi(y), phi(z) and phi(-z) on a region where each is one sum of shapes."""

    source: ShapeSum
    destination: ShapeSum
    forward: ShapeSum
    backward: ShapeSum
    min_scale: arb
    """The least length on which they vary."""

    def evaluate_log_ratio(self, x: arb, z: arb) -> arb:
        """h at (x, z)."""
        ratio = self.source.evaluate(x) / self.destination.evaluate(x + z)
        if self.forward is not self.backward:
            ratio *= self.forward.evaluate(z) / self.backward.evaluate(z)
        return ratio.log()

    def evaluate_with_gradient(self, x: arb, z: arb) -> tuple[arb, arb, arb]:
        """h at (x, z), and approximations of its derivatives in x and in z."""
        source, source_slope = self.source.evaluate_with_slope(x)
        destination, destination_slope = self.destination.evaluate_with_slope(x + z)
        ratio, z_slope = source / destination, -destination_slope / destination
        x_slope = source_slope / source + z_slope
        if self.forward is not self.backward:
            forward, forward_slope = self.forward.evaluate_with_slope(z)
            backward, backward_slope = self.backward.evaluate_with_slope(z)
            ratio *= forward / backward
            z_slope += forward_slope / forward - backward_slope / backward
        return ratio.log(), x_slope, z_slope

    def approximate_with_gradient(self, x: float, z: float) -> tuple[float, float, float]:
        """Like `evaluate_with_gradient` in floats, for proposals."""
        source, source_slope = self.source.approximate_log(x)
        destination, destination_slope = self.destination.approximate_log(x + z)
        h, z_slope = source - destination, -destination_slope
        if self.forward is not self.backward:
            forward, forward_slope = self.forward.approximate_log(z)
            backward, backward_slope = self.backward.approximate_log(z)
            h += forward - backward
            z_slope += forward_slope - backward_slope
        return h, source_slope - destination_slope, z_slope

    def bound_step_densities(self, z: ComplexBox) -> list[tuple[arb, arb]]:
        """Lower and upper bounds on phi(z), and on phi(-z)."""
        forward = self.forward.bound_values(z)
        is_symmetric = self.backward is self.forward
        return [forward, forward if is_symmetric else self.backward.bound_values(z)]

    def bound_products(self, x: ComplexBox, y: ComplexBox, z: ComplexBox) -> "ProductBounds":
        """Bounds on p and q over the real parts of the three boxes."""
        target = self.source.bound_values(x), self.destination.bound_values(y)
        return ProductBounds.from_factors(*target, *self.bound_step_densities(z))


class ProductBounds(NamedTuple):
    """Exact bounds on the products over a region."""

    min_larger: arb
    """A lower bound on max(p, q)."""
    max_forward: arb
    max_backward: arb
    """Upper bounds on p and on q."""

    @staticmethod
    def from_factors(*bounds: tuple[arb, arb]) -> "ProductBounds":
        """From lower and upper bounds on pi(x), pi(y), phi(z) and phi(-z)."""
        source, destination, forward, backward = bounds
        return ProductBounds(
            select_lower_bound(ZERO, source[0] * forward[0], destination[0] * backward[0]),
            (source[1] * forward[1]).upper(),
            (destination[1] * backward[1]).upper(),
        )

    @property
    def max_flow(self) -> arb:
        """An upper bound on min(p, q)."""
        return select_upper_bound(self.max_forward, self.max_backward)


class PlanePath:
    """A polynomial path (x, z) of a parameter tau in [-1, 1]."""

    def __init__(
        self, products: FlowProducts, x: ChebyshevPolynomial, z: ChebyshevPolynomial
    ) -> None:
        self.products, self.x, self.z = products, x, z
        self._coordinates = x, x + z, z
        self._boxes: dict[tuple[fmpz, fmpz], list[ComplexBox]] = {}
        self.initial_rho = products.min_scale / (abs(x.coefficients[1]) + abs(z.coefficients[1]))

    def enclose_ellipse(self, rho: arb) -> list[ComplexBox]:
        """Boxes that contain x, y and z on the Bernstein ellipse `rho`."""
        if (key := rho.man_exp()) not in self._boxes:
            self._boxes[key] = [axis.enclose_ellipse(rho) for axis in self._coordinates]
        return self._boxes[key]

    def bound_products(self, x_margin: arb = ZERO, z_margin: arb = ZERO) -> ProductBounds:
        """Bounds on p and q within `x_margin` and `z_margin` of the path."""
        x, y, z = (axis.enclose_ellipse() for axis in self._coordinates)
        boxes = x.widen(x_margin), y.widen(x_margin + z_margin), z.widen(z_margin)
        return self.products.bound_products(*boxes)

    def plan_difference(self, error: arb) -> ApproximationPlan | None:
        """A plan that interpolates p - q to within `error`, or None if its degree is too high."""
        source, destination, forward, backward, _ = self.products

        def bound_difference(rho: arb) -> tuple[arb, arb]:
            x, y, z = self.enclose_ellipse(rho)
            step = forward.bound_modulus(z)
            reverse_step = step if backward is forward else backward.bound_modulus(z)
            modulus = source.bound_modulus(x) * step + destination.bound_modulus(y) * reverse_step
            return modulus, error

        return plan_interpolation(bound_difference, self.initial_rho)

    def sample_difference(self, degree: int) -> list[arb]:
        """p - q at the Chebyshev points of `degree`."""
        source, destination, forward, backward, _ = self.products
        differences = []
        for tau in get_chebyshev_points(degree):
            x, z = self.x.evaluate(tau), self.z.evaluate(tau)
            step = forward.evaluate(z)
            reverse_step = step if backward is forward else backward.evaluate(z)
            differences.append(
                source.evaluate(x) * step - destination.evaluate(x + z) * reverse_step
            )
        return differences


class FluxIntegrand:
    """p_count times the primitive in x of p, plus q_count times that of q, along a path.

    By Green's theorem its integral around a region is that of p and q over the region. The flow is
    mostly p on the left and q on the right, so each primitive is the one that is small there.
    """

    def __init__(self, path: PlanePath, p_count: int, q_count: int) -> None:
        self._path, self._p_count, self._q_count = path, p_count, q_count
        self.z, self.initial_rho = path.z, path.initial_rho

    def evaluate(self, tau: arb, z: arb) -> arb:
        """The value at the parameter `tau`, where the step is `z`."""
        source, destination, forward, backward, _ = self._path.products
        x, total = self._path.x.evaluate(tau), ZERO
        if self._p_count:
            total += self._p_count * forward.evaluate(z) * source.evaluate_primitive(x, LEFT)
        if self._q_count:
            primitive = destination.evaluate_primitive(x + z, RIGHT)
            total += self._q_count * backward.evaluate(z) * primitive
        return total

    def bound_modulus(self, rho: arb) -> arb:
        """An upper bound on the modulus on the Bernstein ellipse `rho`."""
        source, destination, forward, backward, _ = self._path.products
        (x, y, z), total = self._path.enclose_ellipse(rho), ZERO
        if self._p_count:
            total += abs(self._p_count) * forward.bound_modulus(z) * source.bound_primitive(x, LEFT)
        if self._q_count:
            primitive = destination.bound_primitive(y, RIGHT)
            total += abs(self._q_count) * backward.bound_modulus(z) * primitive
        return total


def create_line_flux(
    products: FlowProducts,
    offset: fmpq,
    slope: fmpq,
    p_count: int,
    q_count: int,
    low: fmpq,
    high: fmpq,
) -> FluxIntegrand:
    """The flux along x = offset + slope * z, for z from `low` to `high`."""
    x = ChebyshevPolynomial.from_endpoints(arb(offset + slope * low), arb(offset + slope * high))
    z = ChebyshevPolynomial.from_endpoints(arb(low), arb(high))
    return FluxIntegrand(PlanePath(products, x, z), p_count, q_count)


def create_path_flux(
    path: PlanePath, p_count: int, q_count: int, low: fmpq, high: fmpq
) -> FluxIntegrand:
    """The flux along `path`, for its parameter from `low` to `high`."""
    if high - low < 2:
        path = PlanePath(path.products, path.x.restrict(low, high), path.z.restrict(low, high))
    return FluxIntegrand(path, p_count, q_count)
