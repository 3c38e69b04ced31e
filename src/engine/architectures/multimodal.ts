import { z } from "zod";
import { type Decoder, decoderNetwork } from "./decoder.js";
import type { Architecture, ConfigReader } from "./network.js";

export type TextModel = (readConfig: ConfigReader) => Decoder;

export const textOnly =
  (text: TextModel): Architecture =>
  (readConfig) =>
    decoderNetwork(text(readConfig));

/** The text part of a checkpoint that also reads images or sound. `tied` is the default of the whole's class. */
export const textPart =
  (text: TextModel, { tied }: { tied: boolean }): Architecture =>
  (readConfig) => {
    const decoder = text((schema) => readConfig(z.object({ text_config: schema })).text_config);
    const whole = readConfig(z.object({ tie_word_embeddings: z.boolean().nullish() }));
    return decoderNetwork({ ...decoder, tied: decoder.tied || (whole.tie_word_embeddings ?? tied) });
  };
