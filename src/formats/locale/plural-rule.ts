type Rule = (count: number) => number;

/** C's binary operators, the loosest first. */
const OPERATORS: Record<string, (a: number, b: number) => number | boolean>[] = [
  { "||": (a, b) => a !== 0 || b !== 0 },
  { "&&": (a, b) => a !== 0 && b !== 0 },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => Math.trunc(a / b), "%": (a, b) => a % b },
];

/** Several times the longest real rule. It bounds the parser's depth. */
const MOST_TOKENS = 500;

/** The expression of a `Plural-Forms` header, without running the file's code. Null if it is none. */
function parseRule(expression: string): Rule | null {
  const tokens = expression.match(/\d+|[<>=!]=|&&|\|\||\S/g) ?? [];
  if (tokens.length > MOST_TOKENS) return null;
  let isValid = true;
  const accept = (token: string) => tokens[0] === token && tokens.shift();
  function operand(): Rule {
    const token = tokens.shift() ?? "";
    if (token === "n") return (count) => count;
    if (token === "!" || token === "(") {
      const inner = token === "!" ? operand() : conditional();
      if (token === "(" && !accept(")")) isValid = false;
      return token === "!" ? (count) => Number(!inner(count)) : inner;
    }
    isValid &&= /^\d/.test(token);
    return () => Number(token);
  }
  function binary(level: number): Rule {
    const operators = OPERATORS[level];
    if (!operators) return operand();
    let rule = binary(level + 1);
    while (Object.hasOwn(operators, tokens[0] ?? "")) {
      const [left, apply, right] = [rule, operators[tokens.shift()!]!, binary(level + 1)];
      rule = (count) => Number(apply(left(count), right(count)));
    }
    return rule;
  }
  function conditional(): Rule {
    const test = binary(0);
    if (!accept("?")) return test;
    const yes = conditional();
    if (!accept(":")) isValid = false;
    const no = conditional();
    return (count) => (test(count) ? yes(count) : no(count));
  }
  const rule = conditional();
  return isValid && tokens.length === 0 ? rule : null;
}

/**
 * A name for each `msgstr[i]`: `zero`, `one` or `two` where it is for that count, `other` where only one form is left,
 * else its number. Without a usable header, as in a template, the forms are gettext's default two.
 */
export function formNames(header = ""): string[] {
  const [, count, expression = ""] = /nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]*)/.exec(header) ?? [];
  const rule = parseRule(expression);
  if (!rule) return ["one", "other"];
  const forms = Array.from({ length: Number(count) }, (_, form) => form);
  const exact = forms.map((form) =>
    rule(3) === form || rule(5) === form
      ? undefined
      : ["one", "zero", "two"].find((_, at) => rule([1, 0, 2][at]!) === form),
  );
  const left = exact.filter((name) => !name).length;
  return exact.map((name, form) => name ?? (left === 1 ? "other" : String(form)));
}
