import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { renderToString } from "preact-render-to-string";
import { VERSION } from "../version.js";
import { Article } from "./parts/article.js";
import type { Story } from "./story.js";

const STYLES = ["page", "tables", "charts"].map((name) => `../../assets/${name}.css`);
const SCRIPTS = ["tables", "folds", "save-chart"].map((name) => `./browser/${name}.js`);

const readOwn = (paths: string[]) => Promise.all(paths.map((path) => readFile(new URL(path, import.meta.url), "utf8")));

export async function renderPage(stories: readonly Story[]): Promise<string> {
  const [styles, scripts] = await Promise.all([readOwn(STYLES), readOwn(SCRIPTS)]);
  const allowed = scripts.map((script) => `'sha256-${hash("sha256", script, "base64")}'`).join(" ");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${allowed}`;
  const page = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <title>{`${stories[0]!.title} · lingrank`}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: styles.join("") }} />
      </head>
      <body>
        {stories.length > 1 && <Contents stories={stories} />}
        <main>
          {stories.map((story, index) => (
            <Article story={story} id={`run-${index + 1}`} />
          ))}
        </main>
        <footer>Made with lingrank {VERSION}. This file is complete in itself, and loads nothing.</footer>
        {scripts.map((script) => (
          <script type="module" dangerouslySetInnerHTML={{ __html: script }} />
        ))}
      </body>
    </html>,
  );
  // Controls in users' text would spoil a saved SVG, and act on a terminal that prints the page.
  return `<!doctype html>\n${page.replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, "\ufffd")}\n`;
}

const Contents = ({ stories }: { stories: readonly Story[] }) => (
  <nav class="runs" aria-label="Runs">
    {stories.map(({ title }, index) => (
      <a href={`#run-${index + 1}`} dir="auto">
        {title}
      </a>
    ))}
  </nav>
);
