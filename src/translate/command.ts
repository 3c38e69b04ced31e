// A user's program as a solution: lines in, as many lines out, and the languages in its environment.

import { isUtf8 } from "node:buffer";
import { spawn } from "node:child_process";
import { LingrankError } from "../errors.js";
import { RefusedError, withoutKeys } from "../net/api.js";
import { counted, formatDuration } from "../present/format.js";
import { shortHash } from "../store/content-hash.js";
import { type BatchReply, batchTranslator } from "./batches.js";
import { type Locale, localeTag } from "./locale.js";
import type { Translator } from "./translator.js";

/** Enough to repay a slow start. A kill loses no more, since lines can be trusted only once all have been counted. */
const SEGMENTS_PER_START = 500;
const REFUSES_LANGUAGE = 3;
const SECRET = /KEY|TOKEN|SECRET|PASSWORD/i;

/** All that some program takes for the end of a line, with the spaces around it. */
const LINE_BREAK = /(\s*(?!\t)[\p{Cc}\u2028\u2029][\s\p{Cc}]*)/u;

type Variables = Record<string, string>;

const variablesOf = (side: string, locale: Locale | null): Variables => ({
  [`LINGRANK_${side}`]: locale ? localeTag(locale.language, locale.script, locale.region) : "",
  [`LINGRANK_${side}_NAME`]: locale?.name ?? "",
});

export function commandTranslator(name: string, line: string, silentSeconds: number): Translator {
  return batchTranslator({
    service: "command",
    name: `command:${name}`,
    label: name,
    signature: shortHash(line),
    identity: [line, process.cwd()],
    size: { texts: SEGMENTS_PER_START },
    shield: (sent) => ({ sent, restore: (reply) => reply }),
    settings: (from, into) => ({ ...variablesOf("FROM", from), ...variablesOf("INTO", into) }),
    open: ({ signal }) => ({
      // Each start may load a model.
      concurrency: () => 1,
      send: ({ texts, settings }) =>
        lineByLine(texts, (lines) => runCommand({ line, silentSeconds, signal }, lines, settings)),
    }),
  });
}

/** A text with line breaks goes as several lines. An empty line in reply refuses the whole text. */
async function lineByLine(texts: string[], run: (lines: string[]) => Promise<string[]>): Promise<BatchReply> {
  const pieces = texts.map((text) => text.split(LINE_BREAK));
  const isLine = (piece: string, at: number) => at % 2 === 0 && piece !== "";
  const started = performance.now();
  const lines = (await run(pieces.flatMap((own) => own.filter(isLine)))).values();
  const reply = pieces.map((own) => {
    const translated = own.map((piece, at): string => (isLine(piece, at) ? lines.next().value!.trim() : piece));
    return { text: own.some((piece, at) => piece && !translated[at]) ? "" : translated.join("") };
  });
  return { reply, seconds: (performance.now() - started) / 1000 };
}

interface Command {
  line: string;
  silentSeconds: number;
  signal: AbortSignal | undefined;
}

function runCommand(
  { line, silentSeconds, signal }: Command,
  lines: string[],
  variables: Variables,
): Promise<string[]> {
  signal?.throwIfAborted();
  // In a group of its own, the shell can be ended together with all that it started.
  const detached = process.platform !== "win32";
  const child = spawn(line, { shell: true, detached, env: { ...process.env, ...variables } });
  const chunks: Buffer[] = [];
  let [size, errors] = [0, ""];
  const mostBytes = 2 ** 20 + 100 * lines.join("").length;
  const sent = counted(lines.length, "line");

  function said(what: string): string {
    const keys = Object.entries(process.env).flatMap(([name, value]) => (SECRET.test(name) ? (value ?? []) : []));
    const words = withoutKeys(errors.trim().split("\n").slice(-3).join(" "), keys);
    return `The command ${what}${words && ` (${words})`}.`;
  }
  const failure = (what: string, advice = "") => new LingrankError("service", `${said(what)} ${advice}`.trim());

  return new Promise((resolve, reject) => {
    const abort = () => stop(signal?.reason);
    const silence = setTimeout(() => {
      const advice = "It must read its standard input to the end. If it is only slow, raise --command-timeout.";
      stop(failure(`wrote nothing for ${formatDuration(silentSeconds)}`, advice));
    }, 1000 * silentSeconds);
    function release(): void {
      clearTimeout(silence);
      signal?.removeEventListener("abort", abort);
    }
    function stop(error: unknown): void {
      release();
      reject(error);
      for (const stream of child.stdio) stream?.destroy();
      try {
        process.kill(detached ? -child.pid! : child.pid!, "SIGKILL");
      } catch {
        // It has ended already.
      }
    }
    signal?.addEventListener("abort", abort);
    child.on("error", ({ message }) => stop(failure(`could not be started: ${message}`)));
    child.stderr.setEncoding("utf8").on("data", (text) => (errors = (errors + text).slice(-65_536)));
    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > mostBytes) stop(failure(`wrote without end for ${sent}`));
      else silence.refresh();
    });
    child.on("close", (status, killer) => {
      release();
      const bytes = Buffer.concat(chunks);
      const written = size === 0 ? [] : bytes.toString().replace(/\n$/, "").split("\n");
      const into = variables.LINGRANK_INTO_NAME;
      if (status === REFUSES_LANGUAGE) reject(new RefusedError("language", said("refused the language")));
      else if (status !== 0) reject(failure(`ended with ${killer ?? `status ${status}`} for ${into}`));
      else if (written.length !== lines.length) {
        const advice = "It must write one line for each, and any messages to standard error.";
        reject(failure(`wrote ${counted(written.length, "line")} for ${sent}`, advice));
      } else if (!isUtf8(bytes)) {
        reject(failure("wrote text that is not UTF-8"));
      } else resolve(written);
    });
    // A command that does not read its input is judged by what it writes.
    child.stdin.on("error", () => {}).end(lines.map((text) => `${text}\n`).join(""));
  });
}
