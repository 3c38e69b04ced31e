import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";

/** Runs a command. Returns any JSON that it printed last, its wall time and, on Linux, its peak resident memory. */
export async function measure([program, ...args], env = {}) {
  const started = performance.now();
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let peakBytes = null;
  const watch = setInterval(async () => {
    const status = await readFile(`/proc/${child.pid}/status`, "utf8").catch(() => "");
    peakBytes = 1024 * /VmHWM:\s*(\d+)/.exec(status)?.[1] || peakBytes;
  }, 50);
  const [output, errors, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]).finally(() => clearInterval(watch));
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code}:\n${errors.slice(-2000)}`);
  const wholeSeconds = (performance.now() - started) / 1000;
  const json = output.slice(output.lastIndexOf("\n{") + 1);
  return { result: output.trimEnd().endsWith("}") ? JSON.parse(json) : null, wholeSeconds, peakBytes };
}
