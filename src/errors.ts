export const ERROR_CODES = [
  "bad-option",
  "bad-input",
  "unsupported-model",
  "not-found",
  "gated",
  "network",
  "disk-full",
  "device",
  "service",
  "queue",
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure that the user can act on. Its message names the cause and, where there is one, the fix. */
export class LingrankError extends Error {
  override readonly name = "LingrankError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The system's or a library's code for an error, such as ENOENT. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
