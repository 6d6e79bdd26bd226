"""The Hastings ratio of the steps, with enclosures of its logarithm."""

from dataclasses import replace

from flint import arb

from .extrema import select_enclosure, select_lower_bound, select_upper_bound
from .law import reflect_weights
from .shape_sums import ZERO_JET, LogJet, ShapeSum, ShapeWeights, add_log_jets
from .shapes import HALF, ZERO, ComplexBox


class HastingsRatio:
    """phi(z) / phi(-z) on an interval of z where phi has the weights `right` and `left`."""

    def __init__(self, right: ShapeWeights, left: ShapeWeights) -> None:
        reflected = reflect_weights(left)
        self.forward = ShapeSum(right)
        self.backward = self.forward if reflected == right else ShapeSum(reflected)
        ratios = {right[shape] / reflected[shape] for shape in right if shape in reflected}
        # A constant ratio must be detected: its enclosures would never reach radius 0.
        constant = right.keys() == reflected.keys() and len(ratios) == 1
        self._constant = ZERO_JET._replace(value=arb(ratios.pop()).log()) if constant else None
        # Whether phi(-z) is phi(z + shift).
        shift = min(shape.loc for shape in right) - min(shape.loc for shape in reflected)
        shifted = {replace(shape, loc=shape.loc - shift): weight for shape, weight in right.items()}
        self._shift = arb(shift) if shifted == reflected else None
        shared = {
            shape: weight for shape, weight in right.items() if reflected.get(shape) == weight
        }
        remainders = [
            {s: w for s, w in side.items() if s not in shared} for side in (right, reflected)
        ]
        self._shared = ShapeSum(shared) if shared else None
        self._remainders = [ShapeSum(remainder) if remainder else None for remainder in remainders]

    def evaluate(self, x: arb) -> arb:
        """The ratio at the step `x`."""
        if self._constant is not None:
            return self._constant.value.exp()
        return self.forward.evaluate(x) / self.backward.evaluate(x)

    def compute_jet(self, centre: arb, spread: arb) -> LogJet:
        """The jet of the logarithm over centre + spread, where `spread` is a ball around 0."""
        if self._constant is not None:
            return self._constant
        direct = self.forward.compute_jet(centre, spread).subtract(
            self.backward.compute_jet(centre, spread)
        )
        if self._shift is not None:
            # In the tails the two nearly cancel, and the mean value theorem is tighter.
            middle = self._shift * HALF
            mean = self.forward.compute_jet(centre + middle, spread + arb(0, middle.abs_upper()))
            first, second = -self._shift * mean.second, -self._shift * mean.third
            return direct._replace(
                first=select_enclosure(direct.first, first),
                second=select_enclosure(direct.second, second),
            )
        if self._shared is None:
            return direct
        # Where the shared terms dominate, dividing them out first is far tighter.
        shared = self._shared.compute_jet(centre, spread)
        forward, backward = (
            add_log_jets(ZERO_JET, remainder.compute_jet(centre, spread).subtract(shared), spread)
            if remainder
            else ZERO_JET
            for remainder in self._remainders
        )
        return LogJet(*map(select_enclosure, direct, forward.subtract(backward)))

    def bound_values(self, box: ComplexBox) -> tuple[arb, arb]:
        """Exact lower and upper bounds on the real part of `box`."""
        min_forward, max_forward = self.forward.bound_values(box)
        min_backward, max_backward = self.backward.bound_values(box)
        minimum = (min_forward / max_backward).lower()
        maximum = (max_forward / min_backward).upper()
        if self._shared and (shared := self._shared.bound_values(box)[0]) > 0:
            forward_remainder, backward_remainder = (
                remainder.bound_values(box)[1] if remainder else ZERO
                for remainder in self._remainders
            )
            minimum = select_lower_bound(1 / (1 + backward_remainder / shared), minimum)
            maximum = select_upper_bound(1 + forward_remainder / shared, maximum)
        return minimum, maximum
