import { isUtf8 } from "node:buffer";

/** A search may step to any of the 256 units of a node's block. */
const BLOCK_BYTES = 256 * 4;

/**
 * A model's character map is a double-array trie, after its size, and then the replacement texts.
 * The tokenizers library follows its pointers unchecked, and a wrong one would abort the whole process.
 */
export function isSoundCharacterMap(map: Buffer): boolean {
  const trieBytes = map.length >= 4 ? map.readUInt32LE() : 0;
  const texts = map.subarray(4 + trieBytes);
  if (trieBytes === 0 || trieBytes % BLOCK_BYTES !== 0 || texts.length === 0 || !isUtf8(texts)) return false;

  const unitAt = (index: number) => map.readUInt32LE(4 + 4 * index);
  const startsCharacter = (at: number) => at < texts.length && texts[at]! >> 6 !== 0b10;
  for (let index = 0; index < trieBytes / 4; index++) {
    const unit = unitAt(index);
    const isValue = index > 0 && unit >>> 31 === 1;
    if (isValue) continue;
    const children = (index ^ ((unit >>> 10) << (unit & 0x200 ? 8 : 0))) >>> 0;
    if (children >= trieBytes / 4) return false;
    const hasLeaf = unit & 0x100;
    if (hasLeaf && !startsCharacter(unitAt(children) & 0x7fffffff)) return false;
  }
  return true;
}
