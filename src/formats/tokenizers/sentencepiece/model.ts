import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { isSoundCharacterMap } from "./character-map.js";

export const PieceType = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 } as const;

export interface Piece {
  text: string;
  score: number;
  type: number;
}

/** The parts of `sentencepiece_model.proto` that decide how text is cut. */
export interface SentencePieceModel {
  pieces: Piece[];
  algorithm: "Unigram" | "BPE";
  characterMap: Buffer;
  addsLeadingSpace: boolean;
  collapsesSpaces: boolean;
}

type Field = number | Buffer;

export function parseSentencePieceModel(bytes: Buffer): SentencePieceModel {
  const pieces: Piece[] = [];
  let trainer = new Map<number, Field>();
  let normalizer = new Map<number, Field>();
  for (const [number, value] of fields(bytes)) {
    if (number === 1) pieces.push(parsePiece(new Map(fields(value))));
    if (number === 2) trainer = new Map(fields(value));
    if (number === 3) normalizer = new Map(fields(value));
  }
  if (!pieces.some(({ type }) => type === PieceType.unknown)) throw new Error("it has no vocabulary");
  const algorithm = ([undefined, "Unigram", "BPE"] as const)[Number(trainer.get(3) ?? 1)];
  if (!algorithm) throw new Error("it is neither a unigram nor a BPE model");
  const characterMap = asBytes(normalizer.get(2));
  if (characterMap.length > 0 && !isSoundCharacterMap(characterMap)) throw new Error("its character map is damaged");
  return {
    pieces,
    algorithm,
    characterMap,
    addsLeadingSpace: normalizer.get(3) !== 0,
    collapsesSpaces: normalizer.get(4) !== 0,
  };
}

/** SentencePiece's trainer stops at 512 characters. */
const LONGEST_PIECE_BYTES = 2048;

function parsePiece(piece: Map<number, Field>): Piece {
  const text = asBytes(piece.get(1));
  if (text.length === 0 || text.length > LONGEST_PIECE_BYTES) throw new Error(`a piece is ${text.length} bytes long`);
  const score = piece.get(2) ?? 0;
  if (typeof score !== "number" || !Number.isFinite(score)) throw new Error("a piece has no usable score");
  return {
    text: text.toString(),
    score,
    type: Number(piece.get(3) ?? PieceType.normal),
  };
}

const asBytes = (field?: Field): Buffer => (Buffer.isBuffer(field) ? field : Buffer.alloc(0));

function* fields(message: Field): Generator<[number, Field]> {
  const reader = new BinaryReader(asBytes(message));
  while (reader.pos < reader.len) {
    const [number, wireType] = reader.tag();
    if (wireType === WireType.Varint) yield [number, reader.int32()];
    else if (wireType === WireType.Bit32) yield [number, reader.float()];
    else if (wireType === WireType.LengthDelimited) yield [number, reader.bytes() as Buffer];
    else reader.skip(wireType, number);
  }
}
