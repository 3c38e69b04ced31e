import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

const running = new Set();
process.on("exit", killChildren);

export function killChildren() {
  for (const child of running) child.kill("SIGKILL");
}

/** Starts a program. Its output gathers in `stdout` and `stderr`, and `ended` resolves to the same object. */
export function start(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  const run = { stdout: "", stderr: "", over: false };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (run[stream] += text));
  run.ended = once(child, "close").then(([status, signal]) => {
    running.delete(child);
    return Object.assign(run, { status, signal, over: true });
  });
  run.kill = (signal = "SIGKILL") => {
    child.kill(signal);
    return run.ended;
  };
  run.says = (pattern) =>
    until(() => {
      if (pattern.test(run.stdout + run.stderr)) return true;
      if (run.over) throw new Error(`It ended without saying ${pattern}:\n${run.stdout}${run.stderr}`);
    });
  return run;
}

export const startNode = (args, env) => start(process.execPath, args, env);

/** Runs module code in a new process, in which `dist(path)` imports from the build. */
export function startScript(code, env) {
  const dist = `const dist = (path) => import(${JSON.stringify(new URL("../../dist/", import.meta.url))} + path);`;
  return startNode(["--input-type=module", "--eval", dist + code], env);
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(5)) {
    if (Date.now() > deadline) throw new Error(`Still waiting for ${condition}`);
  }
}
