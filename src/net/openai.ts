// https://platform.openai.com/docs/api-reference/chat/create, and the servers that copy it.

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import { type Api, ApiClient, addressOf, RefusedError, withoutKeys } from "./api.js";

const PREFIX = "openai:";
const ADDRESS = { variable: "OPENAI_BASE_URL", usual: "https://api.openai.com/v1" };

export const isServed = (name: string): boolean => name.startsWith(PREFIX);

export interface ServedModel {
  /** With its prefix. */
  name: string;
  model: string;
  address: string;
  /** All of the address that is shown or stored, since some gateways keep a secret in the path. */
  host: string;
}

export function servedModel(name: string): ServedModel {
  const model = isServed(name) ? name.slice(PREFIX.length).trim() : "";
  if (!model) throw new LingrankError("bad-option", `Expected openai:<model>, not ${JSON.stringify(name)}.`);
  const address = addressOf(ADDRESS);
  return { name: PREFIX + model, model, address, host: new URL(address).host };
}

export interface ChatPrompt {
  instructions: string;
  /** The user's and the model's in turn, starting and ending with the user's. */
  turns: string[];
  /** Room for the answer. It is lifted for a model that reasons first. */
  maxTokens: number;
  /** The JSON Schema of the answer, for servers that can enforce one. */
  schema?: object;
}

/** As it came, so that a better way to read it costs nothing. */
export interface ChatReply {
  content: string;
  refusal: string;
  finish: string;
  inputTokens: number | null;
  outputTokens: number | null;
  seconds: number;
}

/** What some models reject, and how their errors name it. Such a setting is left out from then on. */
const SETTINGS = {
  temperature: /temperature/,
  limit: /max_(completion_)?tokens/,
  schema: /response_format|json.schema|structured.output/i,
  system: /system.{0,20}\brole|\brole.{0,40}system|developer instruction/i,
};
type Setting = keyof typeof SETTINGS;

const TOO_LONG = /context.(length|size|window)|too long|string_above_max_length/i;
const FILTERED = /content.(filter|policy|management)|invalid_prompt|moderation/i;

const countSchema = z.int().nullable().catch(null);
const textSchema = z.string().catch("");
const replySchema = z.object({
  choices: z
    .array(
      z.object({
        finish_reason: textSchema.refine((reason) => reason !== "error"),
        message: z.object({
          content: z.union([z.string(), z.array(z.object({ text: textSchema }))]).nullish(),
          refusal: textSchema,
          reasoning: textSchema,
          reasoning_content: textSchema,
        }),
      }),
    )
    .min(1),
  usage: z.object({ prompt_tokens: countSchema, completion_tokens: countSchema }).nullable().catch(null),
});

/** Asks one model, at temperature 0 where it allows that. */
export function openChat({ name, model, address }: ServedModel, control: Control) {
  const dropped = new Set<string>();
  const api: Api = {
    name,
    goods: "Replies",
    address: ADDRESS,
    key: {
      variable: "OPENAI_API_KEY",
      header: "authorization",
      prefix: "Bearer ",
      isOptional: address !== ADDRESS.usual,
      advice: `For another server than OpenAI's, set ${ADDRESS.variable}.`,
    },
    diagnose(status, said) {
      if (status === 402 || /insufficient_quota/.test(said)) return "quota";
      if (![400, 403, 422].includes(status)) return undefined;
      if (FILTERED.test(said)) return "text";
      const rejected = Object.entries(SETTINGS).filter(([, words]) => words.test(said));
      for (const [setting] of rejected) drop(setting);
      if (TOO_LONG.test(said)) return "length";
      return rejected.length > 0 ? "setting" : undefined;
    },
  };
  const client = new ApiClient(api, control);

  function drop(setting: string): void {
    const message = `${name} takes no temperature, so its replies are sampled and may differ when asked again.`;
    if (setting === "temperature" && !dropped.has(setting)) control.onProgress?.({ type: "notice", message });
    dropped.add(setting);
  }

  function requestOf({ instructions, turns, maxTokens, schema }: ChatPrompt) {
    const takes = (setting: Setting) => !dropped.has(setting);
    const messages = turns.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
    if (takes("system")) messages.unshift({ role: "system", content: instructions });
    else messages[0]!.content = `${instructions}\n\n${turns[0]}`;
    const format = schema && { type: "json_schema", json_schema: { name: "answer", strict: true, schema } };
    return {
      model,
      messages,
      ...(takes("temperature") && { temperature: 0 }),
      ...(takes("limit") && { max_tokens: maxTokens }),
      ...(takes("schema") && { response_format: format }),
    };
  }

  async function ask(prompt: ChatPrompt): Promise<ChatReply> {
    const json = requestOf(prompt);
    const isOutdated = () => !isDeepStrictEqual(json, requestOf(prompt));
    try {
      const { reply: body, seconds } = await client.post({
        path: "/chat/completions",
        json,
        read: (body) => replySchema.safeParse(body).data,
        expected: "a chat message",
      });
      const { message, finish_reason: finish } = body.choices[0]!;
      const parts = typeof message.content === "string" ? [{ text: message.content }] : (message.content ?? []);
      const reply = {
        ...{ content: parts.map(({ text }) => text).join(""), refusal: message.refusal, finish, seconds },
        ...{ inputTokens: body.usage?.prompt_tokens ?? null, outputTokens: body.usage?.completion_tokens ?? null },
      };
      const hasReasoned = message.reasoning || message.reasoning_content || OPENING.test(reply.content);
      if (finish !== "length" || !(hasReasoned || reply.content === "")) return reply;
      drop("limit");
      if (!isOutdated()) return reply;
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      if (!isOutdated()) throw error.refused === "setting" ? new LingrankError("service", error.message) : error;
    }
    return ask(prompt);
  }
  return { ask, concurrency: client.concurrency };
}

const OPENING = /^\s*(<(think|thinking|thought)>|\[THINK\])/;
const CLOSING = /<\/(think|thinking|thought)>|\[\/THINK\]/;

/** What follows a reply's reasoning. Some templates open that themselves, so a closing tag alone counts too. */
export function answerIn({ content }: ChatReply, { turns }: ChatPrompt): string {
  const [isOpened, end] = [OPENING.test(content), CLOSING.exec(content)];
  if (!end) return isOpened ? "" : content.trim();
  const isQuoted = !isOpened && turns.at(-1)!.includes(end[0]);
  return content.slice(isQuoted ? 0 : end.index + end[0].length).trim();
}

/** Why a reply is no whole answer, if the server says so. */
export function flawOf({ refusal, finish }: ChatReply): string | undefined {
  if (refusal) return `The model refused (${withoutKeys(refusal, [])}).`;
  if (finish === "content_filter") return "The server's content filter stopped the reply.";
  return finish === "length" ? "The reply was cut off at the limit on tokens." : undefined;
}
