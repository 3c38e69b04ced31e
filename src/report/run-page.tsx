import type { ComponentChildren } from "preact";
import { counted } from "../present/format.js";

export interface Section {
  title: string;
  /** How to read what follows. */
  lead?: ComponentChildren;
  body: ComponentChildren;
}

/** What the page says about one run. Entries that are `false` are left out. */
export interface RunPage {
  /** Names the run in the browser's tab and in the list of runs. */
  title: string;
  question: string;
  /** The answer, in one sentence. */
  headline: ComponentChildren;
  findings: ComponentChildren[];
  /** What the numbers cannot replace. */
  limit: string;
  cautions: string[];
  sections: (Section | false)[];
  /** What was run, as terms and their values. */
  facts: Record<string, string>;
  signature: string;
}

const FIRST_CAUTIONS = 2;

export function Article({ page, id }: { page: RunPage; id: string }) {
  const sections = page.sections.filter((section) => section !== false);
  return (
    <article id={id}>
      <header>
        <p class="question">{page.question}</p>
        <h1>{page.headline}</h1>
        <ul class="findings">{page.findings.map((finding) => finding && <li>{finding}</li>)}</ul>
        <Limits {...page} />
      </header>
      {sections.length > 2 && (
        <nav aria-label="Sections">
          {sections.map(({ title }, index) => (
            <a href={`#${id}-${index + 1}`}>{title}</a>
          ))}
        </nav>
      )}
      {sections.map(({ title, lead, body }, index) => (
        <section id={`${id}-${index + 1}`}>
          <h2>{title}</h2>
          {lead && <p class="lead">{lead}</p>}
          {body}
        </section>
      ))}
      <Facts {...page} />
    </article>
  );
}

function Limits({ limit, cautions }: RunPage) {
  const paragraphs = cautions.map((caution) => <p class="caution">{caution}</p>);
  const further = paragraphs.slice(FIRST_CAUTIONS);
  return (
    <aside>
      <p>
        <strong>This does not replace evaluation by speakers.</strong> {limit}
      </p>
      {paragraphs.slice(0, FIRST_CAUTIONS)}
      {further.length > 0 && (
        <details class="printed">
          <summary>{counted(further.length, "more caution")}</summary>
          {further}
        </details>
      )}
    </aside>
  );
}

const Facts = ({ facts, signature }: RunPage) => (
  <section>
    <h2>What was run</h2>
    <dl>
      {Object.entries(facts).map(([term, value]) => (
        <>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </>
      ))}
      <dt>Signature</dt>
      <dd>
        <code>{signature}</code>
      </dd>
    </dl>
  </section>
);
