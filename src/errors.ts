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
