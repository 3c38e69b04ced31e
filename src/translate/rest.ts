import type { z } from "zod";
import { type Api, ApiClient, addressOf } from "../net/api.js";
import { type BatchReply, type BatchService, batchTranslator } from "./batches.js";
import { shield } from "./shield.js";
import type { Translator } from "./translator.js";

interface RestService extends Pick<BatchService<object>, "service" | "size" | "settings"> {
  api: Api;
  path: string;
  /** The field of a request that holds its texts. */
  field: string;
  reply: z.ZodType<BatchReply["reply"]>;
}

/** A translation service that takes a list of marked-up texts as JSON. */
export function restTranslator({ api, path, field, reply, ...rest }: RestService): Translator {
  const address = addressOf(api.address);
  return batchTranslator({
    ...rest,
    name: rest.service,
    label: api.name,
    signature: new URL(address).host,
    identity: [address],
    shield,
    open(control) {
      const client = new ApiClient(api, control);
      return {
        concurrency: client.concurrency,
        send: ({ texts, settings }) =>
          client.post({
            path,
            json: { [field]: texts, ...settings },
            read: (body) => reply.refine(({ length }) => length === texts.length).safeParse(body).data,
            expected: "one translation for each text sent",
          }),
      };
    },
  });
}
