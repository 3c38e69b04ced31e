import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { InferenceSession } from "onnxruntime-node";
import { chooseDevice, cudaProviderPath, listGpus } from "../../dist/engine/device/gpu.js";
import { prepareEngine } from "../../dist/engine/device/precision.js";
import { planWorkers } from "../../dist/engine/device/resources.js";
import { setEnvironment } from "../support/environment.js";
import { scratch } from "../support/scratch.js";
import { openTinyModel, runOnce, worstError } from "../support/tiny-models.js";

const canPretend = process.platform === "linux" && process.arch === "x64" && !existsSync(cudaProviderPath());

/** Puts a stand-in for nvidia-smi on the path. */
function pretendGpus(t, lines, environment = {}) {
  const folder = scratch({ "nvidia-smi": `#!/bin/sh\n${lines.map((line) => `echo '${line}'`).join("\n")}\n` });
  chmodSync(join(folder, "nvidia-smi"), 0o755);
  setEnvironment(t, { PATH: folder, ...environment });
}

const TWO_GPUS = ["0, GPU-aaaa, 80000, First", "1, GPU-bbbb, 100, Second"];

describe("choosing a device", { skip: !canPretend }, () => {
  test("without a GPU, auto is the CPU and cuda says what is missing", async (t) => {
    pretendGpus(t, []);
    assert.equal(await chooseDevice("auto", {}), "cpu");
    await assert.rejects(chooseDevice("cuda", {}), { code: "device", message: /lists no GPU.*driver/ });
  });

  test("without the provider, cuda fails and auto says why it uses the CPU", async (t) => {
    pretendGpus(t, TWO_GPUS);
    await assert.rejects(chooseDevice("cuda", {}), /CUDA provider is not installed/);
    const events = [];
    assert.equal(await chooseDevice("auto", { onProgress: (event) => events.push(event) }), "cpu");
    assert.match(events[0].message, /Running on the CPU.*CUDA provider is not installed/);
  });

  test("each visible GPU gets workers", async (t) => {
    pretendGpus(t, TWO_GPUS, { CUDA_VISIBLE_DEVICES: "GPU-bb,0", LINGRANK_THREADS: "2" });
    assert.deepEqual(
      (await listGpus()).map(({ name }) => name),
      ["Second", "First"],
    );
    const slots = await planWorkers((await openTinyModel("llama")).program, {
      device: "cuda",
      precision: "float16",
    });
    assert.deepEqual(
      slots.map(({ gpu }) => gpu),
      [0, 1],
    );
    assert.equal(process.env.CUDA_DEVICE_ORDER, "PCI_BUS_ID");
  });

  test("a GPU that does not tell its free memory gets a worker", async (t) => {
    pretendGpus(t, ["0, GPU-aaaa, [N/A], Unified"], { LINGRANK_MEMORY: "0.5" });
    const slots = await planWorkers((await openTinyModel("llama")).program, { device: "cuda", precision: "float16" });
    assert.deepEqual(slots, [{ threads: 1, gpu: 0, memoryBytes: 2 ** 29, staged: false }]);
  });
});

test("memory: on macOS most of the total, elsewhere what is free, and LINGRANK_MEMORY up to the total", async (t) => {
  const { program } = await openTinyModel("llama");
  const [GIB, { platform }] = [2 ** 30, process];
  t.mock.method(os, "freemem", () => GIB / 8);
  t.mock.method(os, "totalmem", () => 12 * GIB);
  t.mock.method(process.memoryUsage, "rss", () => 0);
  t.mock.method(process, "constrainedMemory", () => 0);
  syncBuiltinESMExports();
  setEnvironment(t, { LINGRANK_THREADS: "8", LINGRANK_MEMORY: "" });
  t.after(() => {
    Object.defineProperty(process, "platform", { value: platform });
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });
  for (const [system, asked, workers, gibibytes] of [
    ["darwin", "", 8, 8],
    ["linux", "", 1, 1 / 8],
    ["linux", "10", 8, 10],
    ["linux", "99", 8, 12],
  ]) {
    Object.defineProperty(process, "platform", { value: system });
    process.env.LINGRANK_MEMORY = asked;
    const slots = await planWorkers(program, { device: "cpu", precision: "int8" });
    assert.deepEqual([slots.length, (slots.length * slots[0].memoryBytes) / GIB], [workers, gibibytes]);
  }
});

test("a precision that the device lacks is refused", async () => {
  const { program } = await openTinyModel("llama");
  await assert.rejects(
    prepareEngine(program, {}, "", { device: "cpu", precision: "bfloat16" }),
    /no precision bfloat16/,
  );
});

test("running out of memory is retried with smaller batches, down to one text", async (t) => {
  const { model, program, ids, expected } = await openTinyModel("llama");
  const { run } = InferenceSession.prototype;
  let room = 60;
  t.mock.method(InferenceSession.prototype, "run", function (feeds, options) {
    const embeddings = Object.values(feeds).find(({ dims }) => dims[1] === model.width);
    if (embeddings.dims[0] > room) throw new Error("Failed to allocate memory for requested buffer of size 1");
    return run.call(this, feeds, options);
  });
  const target = { device: "cpu", precision: "float32" };
  room = Math.max(...ids.map(({ length }) => length));
  assert.ok(worstError(await runOnce(program, target, ids), expected, model.width) < 0.0001);
  room = 1;
  await assert.rejects(runOnce(program, target, ids), /too little memory for one text/);
});
