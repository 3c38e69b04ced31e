/** What the caller lets a pickle refer to. Nothing else in a pickle can run. */
export interface PickleScope {
  /** The value of a dotted Python name. Throws for a name that is not allowed. */
  global(name: string): unknown;
  persistent(id: unknown): unknown;
}

/** Tensor constructors take at most seven arguments; the cap keeps each opcode's cost constant. */
const MOST_ARGUMENTS = 8;

/**
 * Reads the opcodes that `torch.save` writes (protocol 2, and 4 on request), in time and memory linear in the input.
 * Dictionaries become Maps and tuples arrays. General unpicklers can be made to loop or to build huge strings.
 */
export class Unpickler {
  /** The first byte not yet read. Old checkpoints hold several pickles in a row. */
  position = 0;
  private stack: unknown[] = [];
  private readonly marks: unknown[][] = [];
  private readonly memo = new Map<number, unknown>();

  constructor(
    private readonly bytes: Buffer,
    private readonly scope: PickleScope,
  ) {}

  load(): unknown {
    for (let code = this.unsigned(1); code !== STOP; code = this.unsigned(1)) {
      const step = this.steps[String.fromCharCode(code)];
      if (!step) throw new Error(`its pickle uses the opcode 0x${code.toString(16)}, which checkpoints do not need`);
      step();
    }
    return this.pop();
  }

  private readonly steps: Record<string, () => unknown> = {
    "\x80": () => this.take(1), // PROTO
    "\x95": () => this.take(8), // FRAME
    "(": () => this.mark(),
    q: () => this.memo.set(this.unsigned(1), this.top()),
    r: () => this.memo.set(this.unsigned(4), this.top()),
    "\x94": () => this.memo.set(this.memo.size, this.top()),
    h: () => this.push(this.memo.get(this.unsigned(1))),
    j: () => this.push(this.memo.get(this.unsigned(4))),
    // Scalars
    N: () => this.push(null),
    "\x88": () => this.push(true),
    "\x89": () => this.push(false),
    K: () => this.push(this.unsigned(1)),
    M: () => this.push(this.unsigned(2)),
    J: () => this.push(this.take(4).readInt32LE()),
    "\x8a": () => this.push(signedInteger(this.take(this.unsigned(1)))),
    G: () => this.push(this.take(8).readDoubleBE()),
    X: () => this.push(this.take(this.unsigned(4)).toString()),
    "\x8c": () => this.push(this.take(this.unsigned(1)).toString()),
    // Tuples and lists
    ")": () => this.push([]),
    "\x85": () => this.push(this.popMany(1)),
    "\x86": () => this.push(this.popMany(2)),
    "\x87": () => this.push(this.popMany(3)),
    t: () => this.push(this.popToMark()),
    "]": () => this.push([]),
    a: () => this.append(this.popMany(1)),
    e: () => this.append(this.popToMark()),
    // Dictionaries
    "}": () => this.push(new Map()),
    s: () => this.setItems(this.popMany(2)),
    u: () => this.setItems(this.popToMark()),
    // Objects
    c: () => this.global([this.line(), this.line()]),
    "\x93": () => this.global(this.popMany(2)),
    Q: () => this.push(this.scope.persistent(this.pop())),
    R: () => this.call(),
    "\x81": () => this.call(), // NEWOBJ
    b: () => this.pop(), // BUILD sets attributes, such as a state dictionary's `_metadata`; none matters here.
  };

  private take(count: number): Buffer {
    if (this.position + count > this.bytes.length) throw new Error("its pickle ends too early");
    this.position += count;
    return this.bytes.subarray(this.position - count, this.position);
  }

  private unsigned(size: number): number {
    return this.take(size).readUIntLE(0, size);
  }

  private line(): string {
    const end = this.bytes.indexOf("\n", this.position);
    return this.take((end < 0 ? this.bytes.length : end) + 1 - this.position)
      .toString()
      .trimEnd();
  }

  private push(value: unknown): void {
    this.stack.push(value);
  }

  private top(): unknown {
    return this.stack.at(-1);
  }

  private pop(): unknown {
    return this.popMany(1)[0];
  }

  private popMany(count: number): unknown[] {
    if (this.stack.length < count) throw malformed();
    return this.stack.splice(-count);
  }

  private mark(): void {
    this.marks.push(this.stack);
    this.stack = [];
  }

  private popToMark(): unknown[] {
    const items = this.stack;
    const outer = this.marks.pop();
    if (!outer) throw malformed();
    this.stack = outer;
    return items;
  }

  private append(items: unknown[]): void {
    const list = this.top();
    if (!Array.isArray(list)) throw malformed();
    for (const item of items) list.push(item);
  }

  private setItems(items: unknown[]): void {
    const dictionary = this.top();
    if (!(dictionary instanceof Map)) throw malformed();
    for (let at = 0; at < items.length; at += 2) dictionary.set(items[at], items[at + 1]);
  }

  private global(parts: unknown[]): void {
    if (!parts.every((part) => typeof part === "string" && part.length < 200)) throw malformed();
    this.push(this.scope.global(parts.join(".")));
  }

  /** The only functions on the stack are those that the scope put there. */
  private call(): void {
    const [callable, args] = this.popMany(2);
    if (typeof callable !== "function" || !Array.isArray(args) || args.length > MOST_ARGUMENTS) throw malformed();
    this.push(callable(...args));
  }
}

const STOP = 0x2e;

const malformed = () => new Error("its pickle is malformed");

function signedInteger(littleEndian: Buffer): number {
  const digits = Buffer.from(littleEndian).reverse().toString("hex");
  return Number(BigInt.asIntN(littleEndian.length * 8, BigInt(`0x0${digits}`)));
}
