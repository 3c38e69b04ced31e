import assert from "node:assert/strict";
import { test } from "node:test";
import { protectedSpans } from "../../dist/formats/translations/markup.js";
import { readTranslations } from "../../dist/formats/translations/read.js";

/** Each of `cases` is a language, a translation, and the faults that it has. */
async function check(source, cases, segment = "1") {
  for (const [language, translation, expected] of cases) {
    const [table] = (await readTranslations([{ language, segment, solution: "A", source, translation }])).languages;
    const counts = { lost: table.lostPlaceholders, added: table.addedPlaceholders, broken: table.brokenMessages };
    assert.equal(
      Object.keys(counts)
        .filter((kind) => counts[kind][0] > 0)
        .join(" "),
      expected,
      translation,
    );
  }
}

test("printf's arguments move only by their numbers", async () => {
  await check("%s took %dh (%d%%)", [
    ["de", "%2$d Std. für %1$s, %1$s (%3$d %%)", ""],
    ["de", "%d Std. für %s (%d %%)", "lost added"],
    ["de", "%s: %d <i>Std.</i> (%d %%) %@", "added"],
  ]);
  await check("Save 50% on $NAME$, see a%20deal", [
    ["tr", "$NAME$ için %50 indirim", ""],
    ["de", "50 %ige Ersparnis {{GENDER:|a|b}} bei $NAME$", ""],
    ["de", "50 % sparen bei $Name$", "lost added"],
  ]);
});

test("a form for one number may spell it out", async () => {
  await check(
    "%(count)d file in %(place)s",
    [
      ["ar", "ملف واحد في %(place)s", ""],
      ["ar", "ملف واحد", "lost"],
    ],
    "files[one]",
  );
  await check("{{count}} files", [["de", "Dateien", "lost"]], "files_other");
});

test("an ICU message needs the branches of its own language", async () => {
  await check("{n, plural, =0 {None} one {<b>#</b> file} other {<b>#</b> files}}", [
    ["ja", "{n, plural, =0 {なし} other {<b>{n}</b>件}}", ""],
    ["ru", "{n, plural, =0 {Нет} one {<b>#</b> а} few {<b>#</b> б} many {<b>#</b> в} other {<b>#</b> г}}", ""],
    ["de", "{n, plural, =0 {Keine} =1 {Eine} other {<b>#</b> Dateien}}", ""],
    ["de", "{n, plural, =0 {Keine} other {<b>#</b> Dateien}}", "broken"],
    ["de", "{n, plural, one {Eine} other {<b>#</b> Dateien}}", "broken"],
    ["de", "{n, plural, =0 {Keine} one {Eine} other {<b>Dateien</b>}}", "broken"],
    ["fr", "{n, plural, =0 {Aucun} one {Un} other {<b>#</b> fichiers}", "broken"],
  ]);
  await check("{role, select, admin {Admin} other {Guest}}", [
    ["de", "{role, select, admin {Chef} other {Gast}}", ""],
    ["de", "{role, select, Chef {Chef} other {Gast}}", "broken"],
  ]);
  await check("{VAR_PLURAL, plural, one {now} other {{{ t.min }} ago}}", [
    ["de", "{VAR_PLURAL, plural, one {jetzt} other {vor {{ t.min }}}}", ""],
    ["fr", "{VAR_PLURAL, plural, one {ici} other {plus d'{{ t.min }}}}", ""],
    ["de", "{VAR_PLURAL, plural, eins {jetzt} other {vor {{ t.min }}}}", "broken"],
  ]);
});

test("the protected spans are all that is no text", () => {
  const text = '<a href="{url}">Go</a> #1 %{a} {n, plural, one {# of %s} other {{n}}}';
  assert.deepEqual(
    protectedSpans(text).map((span) => text.slice(...span)),
    ['<a href="{url}">', "</a>", "%{a}", "{n, plural, one {", "#", "%s", "} other {", "{n}", "}}"],
  );
});
