"""The elementary steps behind the bounds in verify/metropolis/line/tuning/, as proved claims.

Audit them with `verify all tests/metropolis/tuning_claims.py`.

These steps remain written argument, and no claim here checks them:
- That each formula below is the one that the code evaluates.
- Differentiation under the integral, Leibniz's rule at moving breakpoints, and the coarea formula
  that turns the concavity of `min` into the sum over crossings (steps 3 and 4 of `curvature`).
- That a density which has the same 2-jet or 3-jet as a polynomial has the same derivatives there.
- Integration of the pointwise bounds: over x and the tails, over the components of a mixture,
  along a ray, and by parts in `bound_tail_moment`.
- The formula for dM/dz in `overlap`, as an integral of pi' plus one term for each jump.
- In `analytic_search`: analyticity of J, Cauchy's estimate, Taylor's theorem, and the textbook
  facts on Chebyshev polynomials: decay and aliasing of coefficients, and Markov's inequalities.
- Theorem A.1 of Fill and Janson, which has its own claim in proofs/.
"""

from verify import PROVED, Mutant, Paper

paper = Paper("tuning", title="Bounds for tuning a Metropolis chain on the line")

REAL, POSITIVE, NONNEGATIVE = "(-oo, oo)", "(0, oo)", "[0, oo)"


def add_inequality(name, template, constant, mutant_constant, /, **ranges):
    """Claim `template` with `constant` at its {}. With `mutant_constant` it must be refuted."""
    formula, mutant = (template.format(value) for value in (constant, mutant_constant))
    paper.inequality(name, formula, mutant=mutant, **ranges)


@paper.claim("Lemma 1", expect=PROVED, mutants=[Mutant("3 for 4", factor=3)])
def prove_step_density_derivatives(proof, factor=4):
    """The first two derivatives of phi(z / s) / s in s, for a phi with any 2-jet."""
    phi, slope, curvature = "(a + b*(z/s) + c*(z/s)^2)", "(b + 2*c*(z/s))", "2*c"
    ranges = {"s": POSITIVE, "z": POSITIVE, "a": REAL, "b": REAL, "c": REAL}
    first = f"-({phi} + z/s*{slope})/s^2"
    second = f"(2*{phi} + {factor}*z/s*{slope} + (z/s)^2*{curvature})/s^3"
    proof.derivative(f"{phi}/s", "s", first, **ranges)
    proof.derivative(first, "s", second, **ranges)


@paper.claim("Lemma 2", expect=PROVED, mutants=[Mutant("3 for 4", factor=3)])
def prove_kappa_from_log_jet(proof, factor=4):
    """kappa and its derivative in `_enclose_kappa`, for a log density L with any 3-jet."""
    phi = "exp(a*u + b*u^2 + c*u^3)"
    first, second, third = "(a + 2*b*u + 3*c*u^2)", "(2*b + 6*c*u)", "6*c"
    ranges = {"u": POSITIVE, "a": REAL, "b": REAL, "c": REAL}
    kappa = f"(2 + u*{first}*({factor} + u*{first}) + u^2*{second})"
    slope = f"({first} + u*{second})*(4 + 2*u*{first}) + u*(2*{second} + u*{third})"
    proof.derivative(f"u^2*{phi}", "u", f"(2*u + u^2*{first})*{phi}", **ranges)
    proof.derivative(f"(2*u + u^2*{first})*{phi}", "u", f"{kappa}*{phi}", **ranges)
    proof.derivative(kappa, "u", slope, **ranges)


@paper.claim("Lemma 3", expect=PROVED, mutants=[Mutant("1 for 2", factor=1)])
def prove_breakpoint_term(proof, factor=2):
    """2 u dG/ds + u^2 dG/dz at z = s u, where dM/dz = d and u dM/du = w."""
    g = "z^2*(m + d*(z - t*u) + w/u*(z/s - u))/s"
    in_s, in_z = f"-({g})/s - w*z^3/(u*s^3)", f"2*({g})/z + z^2*(d + w/(u*s))/s"
    ranges = {"u": POSITIVE, "t": POSITIVE, "m": REAL, "d": REAL, "w": REAL}
    proof.derivative(g, "s", in_s, s=POSITIVE, z=POSITIVE, **ranges)
    proof.derivative(g, "z", in_z, s=POSITIVE, z=POSITIVE, **ranges)
    term = f"{factor}*u*({in_s}) + u^2*({in_z})".replace("z", "(t*u)").replace("s", "t")
    proof.identity(f"{term} = u^3*(t*u*d - w)", **ranges)


@paper.claim("Lemma 4", expect=PROVED, mutants=[Mutant("1 for 2", shift=1)])
def prove_student_kappa(proof, shift=2):
    """kappa for Student's law with n degrees of freedom, at u / scale = r t."""
    first, second = "(-(n + 1)*t/(n + t^2))", "(n + 1)*(t^2 - n)/(n + t^2)^2"
    ranges = {"n": POSITIVE, "t": POSITIVE}
    proof.derivative("-(n + 1)/2*log(1 + t^2/n)", "t", first, **ranges)
    proof.derivative(first, "t", second, **ranges)
    w = "(t^2/(n + t^2))"
    proof.identity(
        f"2 + r*t*{first}*(4 + r*t*{first}) + (r*t)^2*{second}"
        f" = 2 - 4*r*(n + 1)*{w} + r^2*(n + 1)*{w}*((n + {shift})*{w} - (1 - {w}))",
        r=POSITIVE,
        **ranges,
    )


# Past twice the extent of the steps, v = u / scale >= 2 and |loc| / scale <= v / 2, so the
# standardised step t lies in [v / 2, 3 v / 2]. These bound kappa there, for `_find_cutoff`.
add_inequality(
    "Lemma 5/range", "1/2 <= (v - m*v)/v <= {}", "3/2", "7/5", v="[2, oo)", m="[-1/2, 1/2]"
)
add_inequality(
    "Lemma 5/normal",
    "-15*v^4 <= 2 - 4*r*v^2 + v^2*(r^2*v^2 - 1) <= {}*v^4",
    15,
    2,
    v="[2, oo)",
    r="[1/2, 3/2]",
)
# For the logistic L' = -w with w = tanh(t / 2), and L'' = (w^2 - 1) / 2.
add_inequality(
    "Lemma 5/logistic",
    "-15*v^4 <= 2 - 4*v*w + v^2*(w^2 + (w^2 - 1)/2) <= {}*v^4",
    15,
    "1/2",
    v="[2, oo)",
    w="[-1, 1]",
)
add_inequality(
    "Lemma 5/exponential",
    "-15*v^4 <= 2 - 4*v*w + v^2*w^2 <= {}*v^4",
    15,
    "1/2",
    v="[2, oo)",
    w="[-1, 1]",
)
add_inequality(
    "Lemma 5/student",
    "-(2*n + 5)^2 <= 2 - 4*r*(n + 1)*w + r^2*(n + 1)*w*((n + 2)*w - (1 - w)) <= ({}*n + 5)^2",
    2,
    1,
    n=NONNEGATIVE,
    r="[0, 2]",
    w="[0, 1]",
)

# The tails in `MixtureComponent.bound_tail`: one side has at most half of the mass bound, and
# the bound at k times the distance is smaller by a power of k.
add_inequality("Lemma 6/normal", "erfc(t/sqrt(2))/2 <= exp(-t^2/{})", 2, 1, t="[1, oo)")
add_inequality("Lemma 6/logistic", "1/(1 + exp(t)) <= {}*exp(-t)", 1, "9/10", t="[1, oo)")
add_inequality("Lemma 6/student", "log(x) <= log(1 + x) - {}", 0, "1/10", x=POSITIVE)
add_inequality("Lemma 6/normal-power", "{}*log(k) <= k^2 - 1", 2, "21/10", k="[1, oo)")
add_inequality("Lemma 6/exponential-power", "{}*log(k) <= k - 1", 1, "11/10", k="[1, oo)")

# A second difference of min(p, q) is at most that of the product that is smaller in the middle.
add_inequality(
    "Lemma 7/concave",
    "min(a, b) + min(c, d) - 2*min(p, p + e) <= a + c - 2*p - {}",
    0,
    1,
    **dict.fromkeys("abcdep", NONNEGATIVE),
)
# The flow is at least p / e^H if h = log(p / q) <= H = h + d and H >= 0: here h >= 0.
add_inequality(
    "Lemma 7/flow", "{}*exp(-h - d) <= min(1, exp(-h))", 1, 2, h=NONNEGATIVE, d=NONNEGATIVE
)
# What a jump from a to a + j adds to dM/dz increases with the cap c.
add_inequality(
    "Lemma 7/jump",
    "min(c, a + j) - min(c, a) + {} <= min(c + d, a + j) - min(c + d, a)",
    0,
    1,
    **dict.fromkeys("acdj", NONNEGATIVE),
)
add_inequality("Lemma 7/mean", "min(a, b) <= (a + b)/{}", 2, 3, a=NONNEGATIVE, b=NONNEGATIVE)

# The moduli on a sector, for `Shape.bound_sector_mass`. m is loc / scale and k is the slope.
add_inequality("Lemma 8/sine", "sin(y)^2 <= {}*y^2", 1, "9/10", y=REAL)
add_inequality("Lemma 8/cosh", "1 + {}*x^2 <= cosh(x)^2", 1, "11/10", x=REAL)
add_inequality("Lemma 8/aliasing", "n + 1 + j <= (n + 1)*(j + {})", 1, 0, n="0..oo", j="0..oo")


@paper.claim("Lemma 9", expect=PROVED, mutants=[Mutant("2 for 1", one=2)])
def prove_sector_squares(proof, one=1):
    """The completed squares in the sector bounds of Student's, the logistic and the normal law."""
    proof.identity(
        f"(n + t^2)*({one} + m^2/n) - (t + m)^2 = (n - m*t)^2/n", n=POSITIVE, t=REAL, m=REAL
    )
    proof.identity(
        "k^2*(t + m)^2 - t^2 = (k*m)^2/(1 - k^2) - (1 - k^2)*(t - k^2*m/(1 - k^2))^2",
        k="[0, 1)",
        t=REAL,
        m=REAL,
    )


def add_statement(name, template, constant, mutant_constant, /, assume=(), **ranges):
    """Like `add_inequality`, for any statement under the hypotheses `assume`."""
    statement, mutant = (template.format(value) for value in (constant, mutant_constant))
    mutants = [Mutant(f"{mutant_constant} for {constant}", statement=mutant)]

    @paper.claim(
        name, statement=statement, ranges=ranges, assume=assume, expect=PROVED, mutants=mutants
    )
    def prove_statement(proof):
        """The search needs no intermediate fact."""


# The assembled sector bounds, at the point t + i k (t + m) of a ray.
add_statement(
    "Lemma 10/student",
    "n + t^2 - k^2*(t + m)^2 >= (n + t^2)*(1 - k^2*({} + m^2/n))",
    1,
    "1/2",
    n=POSITIVE,
    t=REAL,
    m=REAL,
    k=REAL,
)
add_statement(
    "Lemma 10/logistic",
    "c - w >= c*(1 - k^2*({} + m^2/4))",
    1,
    "1/2",
    assume=["c >= 1 + x^2", "w <= k^2*(x + m/2)^2"],
    c=POSITIVE,
    w=REAL,
    x=REAL,
    m=REAL,
    k=REAL,
)
add_inequality("Lemma 10/ray", "cos(atan(k))*sqrt(1 + k^2) >= {}", 1, "11/10", k=REAL)

# `scale_range`. M is at most the mass u of p left of the centre plus the mass v of q right of it.
add_statement(
    "Lemma 11/overlap",
    "a*u + b*v <= (a + b)*mass/{}",
    2,
    3,
    assume=["2*u <= mass", "2*v <= mass"],
    **dict.fromkeys(["a", "b", "u", "v", "mass"], NONNEGATIVE),
)
# `bound_overlap_tail` holds at k times the distance, and so does the standardised distance.
add_inequality("Lemma 11/power", "k^2/k^p <= {}", 1, "9/10", k="[1, oo)", p="[2, oo)")
add_inequality(
    "Lemma 11/distance",
    "k*d - m >= k*(d - m) + {}",
    0,
    "1/10",
    k="[1, oo)",
    d=POSITIVE,
    m=NONNEGATIVE,
)
# `_bound_mean`: e is the envelope, and P(k) is the probability that a step is at most point k.
add_statement(
    "Lemma 11/parts",
    "e(0)*P(0) + sum(e(k)*(P(k) - P(k - 1)), k, 1, n) + e(n + 1)*(1 - P(n))"
    " == {}*e(n + 1) + sum((e(k) - e(k + 1))*P(k), k, 0, n)",
    1,
    2,
    n="0..oo",
    e="0..oo -> [0, oo)",
    P="0..oo -> [0, 1]",
)

# `AnalyticStrip`. The ellipse rho has the height (rho - 1 / rho) / 2.
add_statement(
    "Lemma 12/ellipse",
    "(r - 1/r)/2 <= {}*h",
    1,
    "9/10",
    assume=["r <= exp(asinh(h))"],
    r="[1, oo)",
    h=POSITIVE,
)
add_statement(
    "Lemma 12/value",
    "sum(q^k, k, n + 1, oo) <= q^(n + {})/(1 - q)",
    1,
    2,
    q="(0, 1)",
    n="0..oo",
)
add_statement(
    "Lemma 12/slope",
    "sum((j + 1)^2*q^j, j, 0, oo) <= ({} + q)/(1 - q)^3",
    1,
    "1/2",
    q="(0, 1)",
)
# `find_candidates`: Taylor's theorem at u times the radius, for a slope a and a curvature v c.
add_inequality(
    "Lemma 12/taylor",
    "a*u + c*v*u^2/2 <= a + c/{}",
    2,
    3,
    a=NONNEGATIVE,
    c=NONNEGATIVE,
    u="[-1, 1]",
    v="[-1, 1]",
)

# `concave_search`: g = f - c s^2 / 2 is concave, so its chords' slopes decrease.
add_statement(
    "Lemma 13/parabola",
    "z <= y + ((y - x)/h + c*h/{})*d + c*d^2/2",
    2,
    3,
    assume=["(z - c*d^2/2 - y)/d <= (y - (x - c*h^2/2))/h"],
    x=REAL,
    y=REAL,
    z=REAL,
    c=REAL,
    h=POSITIVE,
    d=POSITIVE,
)
add_statement(
    "Lemma 13/roots",
    "v + m*d + c*d^2/2 - b == c/2*((d + m/c)^2 - (m^2 - {}*c*(v - b))/c^2)",
    2,
    1,
    assume=["c != 0"],
    v=REAL,
    m=REAL,
    d=REAL,
    c=REAL,
    b=REAL,
)
