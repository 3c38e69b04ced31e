import { median } from "../../stats/descriptive.js";
import { derive, type Matrix } from "../matrix.js";

/** A channel that lay quiet in the few measured texts may not in others. Each gets this share of the median on top. */
const FLOOR = 0.1;

/**
 * What to divide each input channel by, and multiply its weights by: √(its deviation / its weights' norm).
 * That makes the rounding errors of both sides as small as a scaling of channels can.
 */
export function smoothing(variances: Matrix, weightSquares: Matrix): { factors: Matrix; inverses: Matrix } {
  const factors = derive(`smooth ${FLOOR}`, [variances, weightSquares], (spreads, squares) => {
    const [leastSpread, leastSquare] = [floorOf(spreads), floorOf(squares)];
    return spreads.map((spread, channel) => ((spread + leastSpread) / (squares[channel]! + leastSquare)) ** 0.25);
  });
  return { factors, inverses: derive("invert", [factors], (values) => values.map((value) => 1 / value)) };
}

function floorOf(values: Float32Array): number {
  return FLOOR * median(values) + 1e-12;
}
