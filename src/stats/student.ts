/** Stirling's series, after moving the argument up to where it is exact to double precision. */
function logGamma(x: number): number {
  if (x < 15) return logGamma(x + 1) - Math.log(x);
  const r = 1 / (x * x);
  const series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

const logBeta = (a: number, b: number): number => logGamma(a) + logGamma(b) - logGamma(a + b);

/** The regularised incomplete beta function, by its continued fraction. `rest` is 1 - x, free of cancellation. */
function incompleteBeta(x: number, rest: number, a: number, b: number): number {
  if (x > (a + 1) / (a + b + 2)) return 1 - betaFraction(rest, x, b, a);
  return betaFraction(x, rest, a, b);
}

function betaFraction(x: number, rest: number, a: number, b: number): number {
  let numerators = 1;
  let denominators = 0;
  let fraction = 1;
  for (let step = 1; step < 10_000; step++) {
    const m = Math.floor(step / 2);
    const factor = step % 2 === 0 ? m * (b - m) : -(a + m) * (a + b + m);
    const term = (factor * x) / ((a + step - 1) * (a + step));
    denominators = 1 / (1 + term * denominators);
    numerators = 1 + term / numerators;
    fraction *= numerators * denominators;
    if (Math.abs(numerators * denominators - 1) < 1e-15) break;
  }
  return Math.exp(a * Math.log(x) + b * Math.log(rest) - logBeta(a, b)) / (a * fraction);
}

/** The chance that Student's t lies further from 0 than `t`, on either side. */
export function tTwoSided(t: number, degrees: number): number {
  if (Math.abs(t) === Number.POSITIVE_INFINITY) return 0;
  const total = degrees + t * t;
  return incompleteBeta(degrees / total, (t * t) / total, degrees / 2, 0.5);
}

/** The t for which [-t, t] holds `level` of Student's distribution. */
export function tCritical(level: number, degrees: number): number {
  const scale = Math.exp(-logBeta(degrees / 2, 0.5)) / Math.sqrt(degrees);
  // The tail is convex, so Newton's steps from 0 rise to the root and never pass it.
  let t = 0;
  for (let step = 0; step < 100; step++) {
    const density = scale * (1 + (t * t) / degrees) ** (-(degrees + 1) / 2);
    const move = (tTwoSided(t, degrees) - (1 - level)) / (2 * density);
    t += move;
    if (move <= 1e-12 * t) break;
  }
  return t;
}
