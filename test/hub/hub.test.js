import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import { openRepository, reopenRepository } from "../../dist/hub/repository.js";
import { startScript, until } from "../support/child.js";
import { mockHub, serve } from "../support/mock-hub.js";
import { scratch } from "../support/scratch.js";

const WEIGHTS = Buffer.from(Uint32Array.from({ length: 100_000 }, (_, i) => i * 2654435761).buffer);
const WEIGHTS_HASH = createHash("sha256").update(WEIGHTS).digest("hex");
const FETCH_WEIGHTS = `await (await (await dist("hub/repository.js")).openRepository("org/tiny")).fetch("model.safetensors")`;
let hub;
let home;
const cached = (...path) => join(home, "hub/models--org--tiny", ...path);
const fetchWeights = async (options) =>
  readFileSync(await (await openRepository("org/tiny", options)).fetch("model.safetensors"));
const refuse = (status, headers) => (_request, response) => response.writeHead(status, headers).end();

beforeEach(async () => {
  for (const name of Object.keys(process.env)) {
    if (/^(HF_|HUGGING|TRANSFORMERS_)|_proxy$/i.test(name)) delete process.env[name];
  }
  hub = await mockHub({ "config.json": "hello\n", "model.safetensors": WEIGHTS, "a b/empty.txt": "" });
  home = scratch();
  Object.assign(process.env, { HF_ENDPOINT: hub.url, HF_HOME: home });
});
afterEach(() => hub.close());

test("downloads only what is asked for, into huggingface_hub's layout", async () => {
  const repository = await openRepository("org/tiny");
  assert.deepEqual(repository.source, { name: "org/tiny", revision: hub.commit() });
  assert.equal(await repository.missingBytes(["config.json", "model.safetensors"]), 400_006);
  const [config, empty] = await repository.fetchAll(["config.json", "a b/empty.txt"]);
  assert.equal(config, cached("snapshots", hub.commit(), "config.json"));
  // From `echo hello | git hash-object --stdin`.
  assert.equal(readlinkSync(config), "../../blobs/ce013625030ba8dba906f756967f9e9ca394464a");
  assert.equal(readFileSync(empty, "utf8"), "");
  assert.equal(readFileSync(cached("refs/main"), "utf8"), hub.commit());
  assert.equal(hub.downloads().length, 1);
  assert.equal(await repository.missingBytes(["config.json", "model.safetensors"]), 400_000);
  await assert.rejects(repository.fetch("absent.json"), { code: "not-found" });
});

test("data sets, revisions and paged listings", async () => {
  hub.intercept = ({ url }, response) => {
    if (!url.includes("/tree/")) return false;
    if (url.includes("cursor")) return response.end(JSON.stringify(hub.tree().slice(1)));
    return response
      .writeHead(200, { link: `<${hub.url}${url}&cursor=1>; rel="next"` })
      .end(JSON.stringify([hub.tree()[0]]));
  };
  const repository = await openRepository("org/tiny@refs/pr/1", { kind: "dataset" });
  assert.equal(repository.files.size, 3);
  assert.match(await repository.fetch("config.json"), /datasets--org--tiny/);
  assert.equal(hub.requests[0].url, "/api/datasets/org/tiny/revision/refs%2Fpr%2F1");
  assert.match(hub.downloads()[0].url, /^\/datasets\/org\/tiny\/resolve\//);
});

test("a cached model opens with no network, and follows its branch with one", async () => {
  await fetchWeights();
  const source = { name: "org/tiny", revision: hub.commit() };
  const asked = hub.requests.length;
  await (await reopenRepository(source)).fetch("model.safetensors");
  process.env.HF_HUB_OFFLINE = "1";
  assert.deepEqual(await fetchWeights(), WEIGHTS);
  await assert.rejects((await openRepository("org/tiny")).fetch("config.json"), /HF_HUB_OFFLINE/);
  await assert.rejects(openRepository("org/other"), /HF_HUB_OFFLINE/);
  assert.equal(hub.requests.length, asked);

  delete process.env.HF_HUB_OFFLINE;
  hub.files["config.json"] = "changed";
  assert.notEqual((await openRepository("org/tiny")).source.revision, source.revision);
  assert.equal(readFileSync(cached("refs/main"), "utf8"), source.revision, "the ref moves only with a download");

  hub.intercept = () => true;
  const events = [];
  assert.deepEqual(await fetchWeights({ onProgress: (event) => events.push(event) }), WEIGHTS);
  assert.match(events[0].message, /using the cached commit/);
  hub.close();
  rmSync(cached("trees"), { recursive: true });
  assert.deepEqual(await fetchWeights(), WEIGHTS, "a cache without listings, as older huggingface_hub leaves it");
});

test("a new commit reuses the files that did not change, and a truncated file is fetched again", async () => {
  await fetchWeights();
  hub.files["config.json"] = "changed";
  await fetchWeights();
  assert.equal(hub.downloads().length, 1);
  writeFileSync(cached("blobs", WEIGHTS_HASH), "cut");
  assert.deepEqual(await fetchWeights(), WEIGHTS);
});

test("resumes after dropped connections", async () => {
  hub.send = (response, bytes) =>
    bytes.length <= 150_000
      ? response.end(bytes)
      : response.write(bytes.subarray(0, 150_000), () => setTimeout(() => response.destroy(), 50));
  assert.deepEqual(await fetchWeights(), WEIGHTS);
  assert.match(hub.downloads().at(-1).headers.range, /^bytes=[1-9]/);
});

test("resumes a killed download, even from a server that ignores ranges, and discards damaged bytes", async () => {
  const partial = cached("blobs", `${WEIGHTS_HASH}.lingrank.incomplete`);
  const { send } = hub;
  hub.send = (response, bytes) => response.write(bytes.subarray(0, 1000));
  const child = startScript(FETCH_WEIGHTS);
  await until(() => existsSync(partial) && readFileSync(partial).length === 1000);
  await child.kill();
  hub.send = send;
  assert.equal(await (await openRepository("org/tiny")).missingBytes(["model.safetensors"]), 399_000);
  assert.deepEqual(await fetchWeights(), WEIGHTS);
  assert.equal(hub.downloads().at(-1).headers.range, "bytes=1000-");

  for (const kept of [Buffer.from("damaged"), Buffer.alloc(500_000), WEIGHTS.subarray(0, 10)]) {
    rmSync(cached("blobs", WEIGHTS_HASH));
    writeFileSync(partial, kept);
    if (kept.length === 10) hub.intercept = (request) => void delete request.headers.range;
    assert.deepEqual(await fetchWeights(), WEIGHTS);
  }
});

test("a file with the wrong checksum is never kept", async () => {
  hub.send = (response, bytes) => response.end(Buffer.alloc(bytes.length));
  await assert.rejects(fetchWeights(), { code: "network", message: /wrong checksum/ });
  assert.deepEqual(readdirSync(cached("blobs")), []);
});

test("processes that want the same file download it once", async () => {
  hub.send = (response, bytes) =>
    until(() => hub.requests.filter(({ url }) => url.includes("/revision/")).length === 2).then(() =>
      setTimeout(() => response.end(bytes), 200),
    );
  const runs = await Promise.all([startScript(FETCH_WEIGHTS).ended, startScript(FETCH_WEIGHTS).ended]);
  assert.deepEqual(
    runs.map(({ status, stderr }) => [status, stderr]),
    [
      [0, ""],
      [0, ""],
    ],
  );
  assert.equal(hub.downloads().length, 1);
});

test("an abort stops a download with the caller's reason", async () => {
  const stop = new AbortController();
  hub.send = (response, bytes) => response.write(bytes.subarray(0, 1000));
  await assert.rejects(
    fetchWeights({ signal: stop.signal, onProgress: () => stop.abort(new Error("enough")) }),
    /enough/,
  );
});

test("the token goes to the hub alone, and into no message", async () => {
  const storage = await serve((_request, response) => response.end(WEIGHTS));
  hub.intercept = ({ url }, response) =>
    url.includes("/resolve/") && response.writeHead(302, { location: storage.url }).end();
  writeFileSync(join(home, "token"), "hf_saved\n");
  await fetchWeights();
  storage.close();
  assert.equal(hub.downloads()[0].headers.authorization, "Bearer hf_saved");
  assert.equal(storage.requests[0].headers.authorization, undefined);

  process.env.HF_TOKEN = "hf_variable";
  await openRepository("org/tiny");
  assert.equal(hub.requests.at(-1).headers.authorization, "Bearer hf_variable");
  process.env.HF_TOKEN = "hf_two\nlines";
  await assert.rejects(
    openRepository("org/tiny"),
    ({ message }) => /HF_TOKEN/.test(message) && !/hf_two/.test(message),
  );
});

test("a token that the hub rejects does not block a public model, and is named as the cause for another", async () => {
  const rejected = refuse(401, { "x-error-message": "Invalid credentials in Authorization header: hf_stale" });
  let anonymous;
  hub.intercept = (request, response) => (request.headers.authorization ? rejected : anonymous)?.(request, response);
  writeFileSync(join(home, "token"), "hf_stale");
  assert.deepEqual(await fetchWeights(), WEIGHTS);

  anonymous = refuse(401, { "x-error-code": "GatedRepo" });
  await assert.rejects(openRepository("org/gated"), {
    code: "gated",
    message: /did not accept the token in .*token, .*Authorization header: \[token\].*hf auth login/,
  });
  anonymous = refuse(401);
  process.env.HF_TOKEN = "hf_stale";
  await assert.rejects(openRepository("org/private"), /did not accept the token in HF_TOKEN.*Set HF_TOKEN to a new/);
});

test("HF_PROFILE chooses among the stored logins, before HF_TOKEN", async () => {
  const logins = "[oauth-ann-2]\nhf_token = hf_other\n\n[oauth-ann]\nrefresh_token = r\nhf_token = hf_ann\n";
  writeFileSync(join(home, "stored_tokens"), logins);
  Object.assign(process.env, { HF_TOKEN: "hf_variable", HF_PROFILE: "ann" });
  await openRepository("org/tiny");
  assert.equal(hub.requests.at(-1).headers.authorization, "Bearer hf_ann");
  process.env.HF_PROFILE = "bob";
  await assert.rejects(openRepository("org/tiny"), { code: "bad-option", message: /no profile "bob"/ });
});

test("a refusal by the host that stores the files names that host", async (t) => {
  const storage = await serve(refuse(403));
  t.after(storage.close);
  hub.intercept = (request, response) =>
    request.url.includes("/resolve/") && refuse(302, { location: storage.url })(request, response);
  await assert.rejects(fetchWeights(), { code: "network", message: new RegExp(`access to ${storage.url.slice(7)}`) });
});

test("goes through a proxy, except for NO_PROXY", async () => {
  const proxy = await mockHub(hub.files);
  process.env.HTTP_PROXY = proxy.url;
  assert.deepEqual(await fetchWeights(), WEIGHTS);
  assert.ok(proxy.requests[0].url.startsWith(hub.url));
  assert.equal(hub.requests.length, 0);
  process.env.NO_PROXY = "127.0.0.1";
  await openRepository("org/tiny");
  assert.equal(hub.requests.length, 1);
  proxy.close();
});

test("each kind of failure has its own message", async () => {
  for (const [intercept, code, message] of [
    [refuse(401, { "x-error-code": "GatedRepo" }), "gated", /accept the terms at .*org\/tiny/],
    [refuse(403, { "x-error-message": "Enable access to gated repositories" }), "gated", /HF_TOKEN.*"Enable access/],
    [refuse(403, { "x-error-message": "Access is disabled" }), "network", /answered 403 .*"Access is disabled"/],
    [refuse(403), "network", /answered 403 .* proxy/],
    [refuse(402, { "x-error-message": "Egress limit reached" }), "network", /answered 402 .*"Egress limit reached"/],
    [refuse(400, { "x-error-message": "Bad cursor" }), "service", /answered 400 .*"Bad cursor"/],
    [refuse(401), "not-found", /has no model org\/tiny.*Check the spelling/],
    [refuse(404, { "x-error-code": "RevisionNotFound" }), "not-found", /no branch, tag or commit "main"/],
    [(_request, response) => response.end("<html>Log in</html>"), "network", /HF_ENDPOINT/],
  ]) {
    hub.intercept = intercept;
    await assert.rejects(openRepository("org/tiny"), { code, message });
  }
  hub.intercept = ({ socket }) => socket.destroy();
  await assert.rejects(openRepository("org/tiny"), { code: "network", message: /connection to 127.0.0.1:\d+ failed/ });
  hub.intercept = (request, response) => {
    hub.intercept = undefined;
    return refuse(503)(request, response);
  };
  assert.deepEqual(await fetchWeights(), WEIGHTS);
});

test("a listing is refused if it is masked, would leave the cache, or cannot fit on the disk", async () => {
  const [file] = hub.tree();
  hub.commit = () => "a".repeat(40);
  for (const path of ["../x", "a/../../x", "/x", "a\\..\\x", "C:x", "a\0b", ".. /x"]) {
    hub.tree = () => [{ ...file, path }];
    await assert.rejects(openRepository("org/tiny"), /would leave the cache/);
  }
  hub.tree = () => [{ ...file, oid: "../../x" }];
  await assert.rejects(openRepository("org/tiny"), /invalid size or checksum/);
  hub.tree = () => [{ ...file, lfs: { oid: "*".repeat(64), size: 1 } }];
  await assert.rejects(openRepository("org/tiny"), { code: "gated" });
  hub.tree = () => [{ ...file, size: 2 ** 52 }];
  await assert.rejects((await openRepository("org/tiny")).fetch(file.path), {
    code: "disk-full",
    message: /needs .* free/,
  });
  hub.commit = () => "../../x";
  await assert.rejects(openRepository("org/tiny"), /did not answer as/);
  assert.deepEqual(readdirSync(home), []);
});

test("what cannot be a hub name is taken for a folder, and the hub is not asked", async () => {
  for (const name of ["./no-such", "../no-such", "/no/such", "~/no-such-lingrank", "a/b/c", "org/tiny@a/../../b"]) {
    await assert.rejects(openRepository(name), { code: "not-found", message: /There is no folder \/[^~]/ });
  }
  await assert.rejects(openRepository(join(scratch({ "a.bin": "" }), "a.bin")), /is a file/);
  assert.equal(hub.requests.length, 0);
});

test("the wait that the hub's RateLimit header asks for is announced", async () => {
  hub.intercept = refuse(429, { ratelimit: '"api";r=0;t=55' });
  const stop = new AbortController();
  const onProgress = ({ message }) => stop.abort(new Error(message));
  await assert.rejects(
    fetchWeights({ signal: stop.signal, onProgress }),
    /answered 429 .*HF_TOKEN.* Trying again in 56 s\./,
  );

  hub.intercept = (request, response) => {
    hub.intercept = undefined;
    return refuse(429, { ratelimit: '"api";r=7;t=55' })(request, response);
  };
  assert.deepEqual(await fetchWeights({ onProgress: ({ message }) => assert.equal(message, undefined) }), WEIGHTS);
});
