import assert from "node:assert/strict";
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openRepository, reopenRepository } from "../../dist/hub/repository.js";
import { scratch } from "../support/scratch.js";

const MODEL = { "config.json": "{}", "model.safetensors": "weights", "2_Dense/model.safetensors": "dense" };
const revisionOf = async (folder) => (await openRepository(folder)).source.revision;

test("a folder's revision follows its weights and configuration, and nothing else", async () => {
  const revision = await revisionOf(scratch(MODEL));
  const others = { "README.md": "", "log.txt": "", "optimizer.pt": "", "checkpoint-5/model.safetensors": "" };
  assert.equal(await revisionOf(scratch({ ...MODEL, ...others })), revision);
  for (const path of [...Object.keys(MODEL), "tokenizer.json", "checkpoints/model.ckpt"]) {
    assert.notEqual(await revisionOf(scratch({ ...MODEL, [path]: "other" })), revision, path);
  }
});

test("a large file's hash is remembered until the file changes, even at the same size and time", async () => {
  const folder = scratch();
  const write = (byte) => {
    writeFileSync(join(folder, "model.safetensors"), Buffer.alloc(2 ** 21, byte));
    utimesSync(join(folder, "model.safetensors"), 1, 1);
  };
  write(1);
  const { source } = await openRepository(folder);
  assert.deepEqual((await reopenRepository(source)).source, source);

  const notes = join(process.env.LINGRANK_CACHE, "file-hashes");
  const note = join(notes, readdirSync(notes)[0]);
  writeFileSync(note, readFileSync(note, "utf8").replace(/\w{64}$/, "0".repeat(64)));
  const fromNote = await revisionOf(folder);
  assert.notEqual(fromNote, source.revision, "the note is read, not the file");

  write(2);
  assert.notEqual(await revisionOf(folder), fromNote);
  await assert.rejects(reopenRepository(source), /not what this run started with/);
});

test("~ is the home folder", async () => {
  process.env.HOME = scratch({ "model/config.json": "{}" });
  const repository = await openRepository("~/model");
  assert.equal(await repository.fetch("config.json"), join(process.env.HOME, "model/config.json"));
});
