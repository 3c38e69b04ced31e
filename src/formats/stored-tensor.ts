/** Where a checkpoint keeps one tensor: contiguous, row-major and little-endian. */
export interface StoredTensor {
  path: string;
  /** Bytes into that file. */
  offset: number;
  type: "float32" | "float16" | "bfloat16";
  shape: number[];
}

export const ELEMENT_BYTES: Record<StoredTensor["type"], number> = { float32: 4, float16: 2, bfloat16: 2 };
