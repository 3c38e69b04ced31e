export type ProgressEvent =
  /** `done` and `total` count bytes while downloading, and the phase's own measure of work otherwise. */
  | { type: "progress"; phase: "download" | "convert" | "check" | "score"; label: string; done: number; total: number }
  | { type: "notice" | "warning"; message: string };

/** How a caller watches and stops a long operation. The library itself prints nothing. */
export interface Control {
  signal?: AbortSignal;
  onProgress?: (event: ProgressEvent) => void;
}
