import { type ErrorCode, LingrankError } from "../errors.js";

/** An error as plain data, to cross to another thread or machine. */
export interface Failure {
  message: string;
  /** Null for a bug. */
  code: ErrorCode | null;
  stack?: string;
}

export function toFailure(error: unknown): Failure {
  if (error instanceof LingrankError) return { message: error.message, code: error.code };
  if (error instanceof Error) return { message: error.message, code: null, stack: error.stack };
  return { message: String(error), code: null };
}

export function fromFailure({ message, code, stack }: Failure): Error {
  return code ? new LingrankError(code, message) : Object.assign(new Error(message), stack && { stack });
}
