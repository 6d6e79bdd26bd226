import random
import subprocess
import sys

import pytest
import sympy

from verify.errors import InputError
from verify.prover import prove
from verify.prover.notation import (
    list_defined_names,
    translate_declaration,
    translate_definition,
    translate_formula,
    translate_limit,
    translate_name,
    translate_range,
)

VARIABLES = (
    "a b c d n p q r s x y z N x_1 x_2 p2 t_mix x_prime p_hat "
    "alpha beta gamma lambda epsilon sigma Delta"
).split()
FUNCTIONS = ["f", "w", "lambda_c"]

# Each line is "source ⟼ plain syntax".
TRANSLATIONS = r"""
\frac{x}{1+x} \le \ln(1+x) \leq x ⟼ x/(1 + x) <= log(1 + x) <= x
$e^{-x^2/2} \ge 1 - \tfrac{1}{2}x^2$ ⟼ exp(-x^2/2) >= 1 - 1/2*x^2
\sum_{k=1}^{n} \frac{1}{k^2} < 2 ⟼ sum(1/k^2, k, 1, n) < 2
\binom{2n}{n} \le 4^n ⟼ binomial(2*n, n) <= 4^n
\left(1 - \frac{1}{\Delta}\right)^{\Delta} < e^{-1} ⟼ (1 - 1/Delta)^Delta < exp(-1)
\int_0^1 x^r \, dx = \frac{1}{r+1} ⟼ integral(x^r, x, 0, 1) == 1/(r + 1)
\sin^2 x \le \sqrt[3]{x} ⟼ sin(x)^2 <= x^(1/3)
2x ≤ 1 + x² ⟼ 2*x <= 1 + x^2
|sin(x)| ≤ √x ⟼ abs(sin(x)) <= sqrt(x)
n! ≥ (n/e)^n ⟼ factorial(n) >= (n/exp(1))^n
tanh(β) − β ≥ 0 ⟼ tanh(beta) - beta >= 0
Max(Abs(x - 1), 1) <= E**x ⟼ max(abs(x - 1), 1) <= exp(x)
\gamma(1-\gamma) \le \frac14 ⟼ gamma*(1 - gamma) <= 1/4
gamma(γ) ≥ Γ(x) ⟼ gamma(gamma) >= gamma(x)
(\Delta-1)\tanh\beta < 1 ⟼ (Delta - 1)*tanh(beta) < 1
\lambda < \lambda_c(\Delta) ⟼ lambda < lambda_c(Delta)
\frac{(\Delta-1)^{\Delta-1}}{(\Delta-2)^\Delta} ⟼ (Delta - 1)^(Delta - 1)/(Delta - 2)^Delta
t_{\mathrm{mix}} \leqslant \lceil n\log n + cn \rceil ⟼ t_mix <= ceil(n*log(n) + c*n)
t_{\rm mix} \geq \frac{1}{\gamma}\log\frac{1}{2\varepsilon} ⟼ t_mix >= 1/gamma*log(1/(2*epsilon))
p\log\frac pq + (1-p)\log\frac{1-p}{1-q} ⟼ p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))
\[ 1 - x \le \mathrm{e}^{-x}. \] ⟼ 1 - x <= exp(-x)
\begin{equation}\label{eq:a} x^2 \ge 0, \end{equation} ⟼ x^2 >= 0
\begin{align*} x &\le y \\ &< z \end{align*} ⟼ x <= y < z
\min\left\{1, \frac{f(y)}{f(x)}\right\} ⟼ min(1, f(y)/f(x))
1 \wedge e^{-x} \le 1 ⟼ min(1, exp(-x)) <= 1
x > 0 ∧ y > 0 ⇒ xy > 0 ⟼ x > 0 and y > 0 implies x*y > 0
(x - y)^+ \le |x| + |y| ⟼ max(x - y, 0) <= abs(x) + abs(y)
\bigl| |x| - |y| \bigr| \le \lvert x-y \rvert ⟼ abs(abs(x) - abs(y)) <= abs(x - y)
\left||x| - 2|y|\right| ⟼ abs(abs(x) - 2*abs(y))
|x||y| ⟼ abs(x)*abs(y)
2\Phi(-s/2) ⟼ 2*Phi(-s/2)
\int_{-\infty}^\infty e^{-t^2}\,\mathrm{d}t = \sqrt\pi ⟼ integral(exp(-t^2), t, -oo, oo) == sqrt(pi)
\int_0^\infty \frac{dt}{1+t^2} = \frac\pi2 ⟼ integral(1/(1 + t^2), t, 0, oo) == pi/2
\int_0^1 t(1-t) + 1 dt ⟼ integral(t*(1 - t) + 1, t, 0, 1)
\int_0^1 d t^{d-1} dt ⟼ integral(d*t^(d - 1), t, 0, 1)
\int_0^1\int_0^u uv\,dv\,du ⟼ integral(integral(u*v, v, 0, u), u, 0, 1)
\int_0^{\pi} \sin\theta \, d\theta ⟼ integral(sin(theta), theta, 0, pi)
∫₀¹ t² dt ⟼ integral(t^2, t, 0, 1)
\sum_{k \ge 0} kx^k ⟼ sum(k*x^k, k, 0, oo)
\sum_{1 \le k \le n} k(k+1) + 1 ⟼ sum(k*(k + 1), k, 1, n) + 1
\sum\limits_{i=1}^n\sum_{j=1}^i ij ⟼ sum(sum(i*j, j, 1, i), i, 1, n)
\sum_{k=0}^n w_k w_{k+1}^2 ⟼ sum(w(k)*w(k + 1)^2, k, 0, n)
\prod_{k=1}^n k / \prod_{k=1}^n (k+1) ⟼ product(k, k, 1, n)/product(k + 1, k, 1, n)
\lim_{m\to\infty} (1+x/m)^m = e^x ⟼ limit((1 + x/m)^m, m, oo) == exp(x)
\lim_{t \to 0^+} t\ln t ⟼ limit(t*log(t), t, 0+)
\lim_{t \downarrow 0} t^t ⟼ limit(t^t, t, 0+)
\log_2 n \le \log\log N ⟼ log(n, 2) <= log(log(N))
\log n / \log 2 ⟼ log(n)/log(2)
\sin 2x = 2\sin x\cos x ⟼ sin(2*x) == 2*sin(x)*cos(x)
\operatorname{artanh}(x) \ge \coth x ⟼ atanh(x) >= 1/tanh(x)
\exp\left[-\frac{x^2}{2\sigma^2}\right] ⟼ exp(-x^2/(2*sigma^2))
\exp\{-2n\epsilon^2\} ⟼ exp(-2*n*epsilon^2)
{n \choose 2} = {n(n-1) \over 2} ⟼ binomial(n, 2) == n*(n - 1)/2
x₁x₂ ≤ ½(x_1^2 + x_{2}^2) ⟼ x_1*x_2 <= 1/2*(x_1^2 + x_2^2)
a^2b + 3abc ⟼ a^2*b + 3*a*b*c
p_2 + \hat p + x' ⟼ p2 + p_hat + x_prime
1.5 \times 10^{-3} < 10{,}000 ⟼ 1.5*10^(-3) < 10000
2^-x^2 ≤ 2^3^n ⟼ 2^(-x^2) <= 2^(3^n)
f(n) = e/n + \mathcal{O}(n^{-2}) ⟼ f(n) == exp(1)/n + O(n^(-2))
\begin{cases} x, & \text{if } x>0, \\ 0 & \text{otherwise} \end{cases} ⟼ piecewise(x, x > 0, 0)
\begin{cases} 1 & x>0 \\ 2 & x<0 \end{cases} ⟼ piecewise(1, x > 0, 2, x < 0, 0/0)
x\mathbf{1}\{x > 0\} ⟼ x*piecewise(1, x > 0, 0)
\forall k \in \{1, \dots, n\}: k \le n ⟼ forall k in 1..n: k <= n
\ln t \le t - 1 \quad \text{for all } t > 0 ⟼ forall t in (0, oo): log(t) <= t - 1
x^2 \le x, \quad \forall x \in [0,1] ⟼ x in [0, 1] implies x^2 <= x
Eq(Sum(k**(-2), (k, 1, oo)), pi**2/6) ⟼ sum(k^(-2), k, 1, oo) == pi^2/6
Piecewise((x, (x > 0) & (y > 0)), (0, True)) ⟼ piecewise(x, x > 0 and y > 0, 0)
(x > 1) | (x < 0) ⟼ x > 1 or x < 0
f(n) = O(1/n) \quad \text{as } n \to \infty ⟼ f(n) == O(1/n) as n -> oo
x^2 \le 1 \iff |x| \le 1 ⟼ x^2 <= 1 iff abs(x) <= 1
x > 1 iff sup(k, k, 1, n) > 1 ⟼ x > 1 iff sup(k, k, 1, n) > 1
Limit(sin(t)/t, t, 0, dir='-') ⟼ limit(sin(t)/t, t, 0-)
\frac{x}{x} + 0\cdot\frac1x ⟼ x/x + 0*(1/x)
"""


@pytest.mark.parametrize("line", TRANSLATIONS.strip().splitlines())
def test_translate_formula(line):
    source, expected = line.split(" ⟼ ")
    assert translate_formula(source, VARIABLES, FUNCTIONS) == expected


@pytest.mark.parametrize(
    ("source", "first", "second"),
    [
        ("1/2x <= x", "1*x/2", "1/(2*x)"),
        ("a/b(1+c)", "a*(1 + c)/b", "a/(b*(1 + c))"),
        (r"\log n/n", "log(n)/n", "log(n/n)"),
        (r"\log x (1+x)", "log(x*(1 + x))", "log(x)*(1 + x)"),
        (r"\sin^{-1} x", "asin(x)", "1/sin(x)"),
        ("e^2x", "e^(2*x)", "e^(2)*x"),
        ("√2x", "sqrt(2*x)", "sqrt(2)*x"),
        (r"2\frac12", "2*(1/2)", "2 + 1/2"),
        ("2^n!", "factorial(2^n)", "2^factorial(n)"),
        ("|a|b|c|", "abs(...)*b*abs(...)", "abs(...*abs(b)*...)"),
        (r"0 \le 1 \wedge x \le 1", "1 and x", "min(1, x)"),
        (r"x \le y, x > 0", "x <= y and x > 0", "x <= y for x > 0"),
    ],
)
def test_ambiguous_notation_reports_both_readings(source, first, second):
    with pytest.raises(InputError, match="ambiguous") as error:
        translate_formula(source, VARIABLES)
    assert first in str(error.value)
    assert second in str(error.value)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"x \approx y", "unsupported symbol"),
        (r"x \le y \quad x > 0", "expected an operator"),
        (r"\frac{x}{", "ends early"),
        (r"\int_0^1 x", "no differential"),
        (r"\sum_k k", "index range"),
        (r"\left( x \right] \le 1", "mismatched brackets"),
        (r"1 + \dots + n", "expected a term"),
        (r"\max_{x} x", "unsupported script"),
        ("2 3x", "expected an operator"),
        ("__import__('os').getcwd()", "unsupported symbol"),
        ("{" * 101 + "x" + "}" * 101, "nested at most 100"),
        ("x²" * 10_000, "at most 20,000 symbols"),
        ("β" * 100_001, "at most 100,000 characters"),
        (r"\cot" * 40 + " x", "at most 100,000 characters"),
        (True, "sympy.Eq"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_notation_names_the_cause(source, message):
    with pytest.raises(InputError, match=message):
        translate_formula(source, VARIABLES)


def test_random_symbol_sequences_raise_only_input_errors():
    symbols = " ".join(line.split(" ⟼ ")[0] for line in TRANSLATIONS.splitlines()).split()
    generator = random.Random(0)
    translated_count = 0
    for _ in range(3000):
        source = " ".join(generator.choices(symbols, k=generator.randint(1, 4)))
        try:
            translated_count += bool(translate_formula(source, VARIABLES, FUNCTIONS))
        except InputError:
            continue
    assert translated_count > 100


def test_plain_syntax_is_unchanged_and_loads_no_parser():
    code = (
        "import sys; from verify.prover.notation import *\n"
        "for text in ['gamma*(1 - gamma) <= 1/4', 'forall k in 1..n: e^k >= limit(t**2, t, 0+)']:\n"
        "    assert translate_formula(text, ['gamma', 'n']) == text\n"
        "assert translate_declaration('x, y in [0, pi/2)') == 'x, y in [0, pi/2)'\n"
        "assert not {'lark', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_sympy_objects():
    x, k, beta = sympy.symbols(r"x k \beta")
    quotient = sympy.Mul(x, sympy.Pow(x, -1, evaluate=False), evaluate=False)
    assert translate_formula(quotient) == "x/x"
    assert translate_formula(sympy.tanh(beta) <= 0.5 * beta) == "tanh(beta) <= 0.5*beta"
    assert translate_formula(sympy.Eq(sympy.Sum(k, (k, 1, x)), sympy.E)) == (
        "sum(k, k, 1, x) == exp(1)"
    )
    assert translate_formula(sympy.Symbol("E") * sympy.Abs(x)) == "E*abs(x)"
    assert translate_range(sympy.Interval.Lopen(0, 1)) == "(0, 1]"
    assert translate_range(sympy.Range(1, 5)) == "1..4"
    assert translate_definition(sympy.Eq(sympy.Function("f")(x), x + 1)) == "f(x) = 1 + x"
    for source in (sympy.I * x, sympy.Symbol("a+b"), sympy.true, x + sympy.Dummy("x")):
        with pytest.raises(InputError):
            translate_formula(source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\beta \in (0, \infty)", "beta in (0, oo)"),
        ("β, γ ∈ ]0, ½]", "beta, gamma in (0, 1/2]"),
        (r"$x \in \left[0, \frac{\pi}{2}\right)$", "x in [0, pi/2)"),
        (r"x \in \mathbb{R}", "x in (-oo, oo)"),
        (r"x \in \mathbb{R}_{>0}", "x in (0, oo)"),
        (r"\Delta \in \mathbb{Z}_{\ge 3}", "Delta in 3..oo"),
        ("n ∈ ℕ₀", "n in 0..oo"),
        (r"k \in \{1, 2, \ldots\}", "k in 1..oo"),
        (r"k \in \{0, 1\}", "k in 0..1"),
        (r"k = 1, \dots, 10", "k in 1..10"),
        (r"0 < x \le 1", "x in (0, 1]"),
        (r"w \in \mathbb{N}_0 \to [0, 1]", "w in 0..oo -> [0, 1]"),
        ("a, b > 0", "a, b in (0, oo)"),
        ("x IN [0, Infinity)", "x in [0, oo)"),
    ],
)
def test_translate_declaration(source, expected):
    assert translate_declaration(source) == expected


@pytest.mark.parametrize("source", ["ℕ", r"\mathbb{R}_+", r"\{1, 3, \dots\}", r"\{0, 2\}"])
def test_translate_range_rejects_ambiguous_or_gapped_sets(source):
    with pytest.raises(InputError):
        translate_range(source)


def test_translate_name_definition_and_limit():
    assert {translate_name(name) for name in ("β", r"\beta", "beta")} == {"beta"}
    definition = r"\lambda_c(\Delta) := \frac{\Delta}{2a}"
    assert list_defined_names([definition, "L = 2"]) == (["L"], ["lambda_c"])
    assert translate_definition(definition, ["a"]) == "lambda_c(Delta) = Delta/(2*a)"
    assert translate_limit(r"\Delta \to +\infty") == "Delta -> oo"
    assert translate_limit("x ↓ 0") == translate_limit(r"x \to 0^{+}") == "x -> 0+"


@pytest.mark.parametrize(
    ("claim", "ranges", "define", "expected"),
    [
        ("2L ≥ 2x", {"x": "ℝ"}, ["L = x + 1"], "proved"),
        ("a(2) == 4", {}, ["a(0) = 1", "a(n + 1) = 2*a(n)"], "proved"),
        ("a_3 = 8", {}, ["a_0 = 1", "a_{n+1} = 2a_n"], "proved"),
        (r"f(\beta) \le 1", {"β": "[0, 1]"}, ["f(βc) = βc²"], "proved"),
        (r"\psi(2) = 4", {}, [r"\psi(t) = t^2"], "proved"),
        ("W_0 ≥ 1", {"W": "0..oo -> [1, oo)"}, [], "proved"),
        (r"x \le 1", {"x": r"[0, \Gamma(2)]"}, [r"\Gamma(t) = t"], "refuted"),
        (r"x \le 1", {"x": r"[0, W(1)]", "W": "0..oo -> [1, oo)"}, [], "refuted"),
        (r"\frac{x}{x} \ge 1", {"x": "[0, 1]"}, [], "undefined"),
    ],
)
def test_prove_reads_notation_in_each_part(claim, ranges, define, expected):
    assert prove(claim, ranges, define=define).verdict == expected


def test_witness_uses_the_spelling_of_ranges():
    assert list(prove("tanh(β) − β ≥ 0", {"β": "(0, 1]"}).witness) == ["β"]
