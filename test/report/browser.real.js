import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { saveReport } from "../../dist/index.js";
import { CHROMIUM, needs } from "../support/needs.js";
import { KINDS, MARKUP, manyLanguages, manySolutions, stored, storedWith } from "../support/records.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, run } from "../support/translation-tables.js";

const BROWSER = needs("chromium");
const browser = BROWSER.skip ? null : await chromium.launch({ executablePath: CHROMIUM });
after(() => browser?.close());

/** Opens the runs' report. The test fails on any console message, error, dialog or request that follows. */
async function open(t, records, options = {}) {
  const path = join(scratch(), "report.html");
  await saveReport(records, path);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  const url = pathToFileURL(path).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

const section = (page, title) => page.locator("section", { has: page.locator(`h2:text-is("${title}")`) });
const firstCells = (table) => table.locator("tbody tr:visible td:first-child bdi").allTextContents();

test("users' text is shown literally in every kind of report, and fits a phone", BROWSER, async (t) => {
  const page = await open(
    t,
    KINDS.map((kind) => storedWith(kind, MARKUP)),
    { viewport: { width: 360, height: 740 } },
  );
  assert.equal(await page.locator("article").count(), KINDS.length);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await section(page, "Best in each language").locator(".leader bdi").first().innerText(), `${MARKUP}a`);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("tables sort by number and by text, with the unmeasured last", BROWSER, async (t) => {
  const record = stored("languages");
  const values = { German: 10, French: null, Thai: 9, Swahili: -1 };
  for (const language of record.languages) language.mexa = values[language.name.split(" ")[0]];
  const table = section(await open(t, [record]), "All scores");
  const sorted = async (name) => {
    await table.getByRole("button", { name }).click();
    return (await firstCells(table)).map((text) => text.split(" ")[0]).join(" ");
  };
  assert.equal(await sorted("MEXA"), "Swahili Thai German French");
  assert.equal(await sorted("MEXA"), "German Thai Swahili French");
  assert.equal(await sorted("Language"), "French German Swahili Thai");
  assert.equal(await table.locator("[aria-sort]").count(), 1);
});

test("400 languages filter, fold and print in full", BROWSER, async (t) => {
  const record = manyLanguages(400);
  record.languages[7].name = "Yorùbá";
  const page = await open(t, [record]);
  const table = section(page, "All scores");
  await table.getByRole("searchbox").fill("YORUBA x7");
  assert.deepEqual(await firstCells(table), ["Yorùbá"]);
  assert.equal(await table.locator("output").textContent(), "1 of 400 rows");

  const hiddenHeight = (title) =>
    section(page, title)
      .locator(".frame")
      .last()
      .evaluate((e) => e.scrollHeight - e.clientHeight);
  assert.ok((await hiddenHeight("Ranking")) > 100);
  await section(page, "Ranking").locator(".unfold").click();
  assert.equal(await hiddenHeight("Ranking"), 0);
  await page.emulateMedia({ media: "print" });
  assert.equal(await hiddenHeight("Geometry"), 0);
});

test("100 languages by 70 solutions fill the grid, and a language opens", BROWSER, async (t) => {
  const page = await open(t, [manySolutions(100, 70)]);
  assert.equal(await page.locator(".cell").count(), 7000);
  await page.locator(".language > summary").first().click();
  assert.equal(await page.locator(".language[open] .row").count(), 70);
});

test("right-to-left text runs from the right, and an unmeasurable language says so", BROWSER, async (t) => {
  const arabic = madeUpRows({ language: "ar", noise: 9 }).map((row) => ({
    ...row,
    translation: `PDF ملف جديد تمامًا ${row.solution}`,
  }));
  const page = await open(t, [await run([...madeUpRows(), ...arabic], { evidence: "none" })]);
  const directions = await page
    .locator(".segment", { hasText: "ملف" })
    .first()
    .locator("blockquote")
    .evaluateAll((quotes) => quotes.map((quote) => getComputedStyle(quote).direction));
  assert.deepEqual(directions, ["ltr", "rtl", "rtl"]);
  assert.match(await section(page, "Solutions by language").textContent(), /Arabic.*Cannot tell/);
});

test("a saved chart is an SVG file that draws its marks where the page does", BROWSER, async (t) => {
  const page = await open(t, [storedWith("languages", "<&\x01>")]);
  const figure = section(page, "Ranking").locator("figure");
  const [download] = await Promise.all([page.waitForEvent("download"), figure.getByRole("button").click()]);
  const path = join(scratch(), download.suggestedFilename());
  await download.saveAs(path);
  assert.match(readFileSync(path, "utf8"), /Alignment, with 95% intervals/);

  const marks = (paths) =>
    paths.map((path) => [
      Math.round(path.getBoundingClientRect().x - paths[0].getBoundingClientRect().x),
      getComputedStyle(path).fill,
    ]);
  const picture = await browser.newPage();
  await picture.goto(pathToFileURL(path).href);
  assert.equal(await picture.locator("parsererror").count(), 0);
  assert.deepEqual(
    await picture.locator("g path").evaluateAll(marks),
    await figure.locator("g path").evaluateAll(marks),
  );
});

test("dark mode is dark on screen and white on paper, and the page reads without scripts", BROWSER, async (t) => {
  const page = await open(t, [stored("languages")], { colorScheme: "dark", javaScriptEnabled: false });
  const paper = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await paper()) < 40);
  assert.equal((await firstCells(section(page, "All scores"))).length, 4);
  await page.emulateMedia({ media: "print" });
  assert.equal(await paper(), 255);
});
