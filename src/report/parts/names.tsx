import type { Phrase } from "../../present/findings.js";

/** A user's name for something, kept from reordering the sentence around it. */
export const Name = ({ children }: { children: string }) => <bdi class="name">{children}</bdi>;

interface NamesProps {
  of: readonly (string | { label: string })[];
  /** How many to spell out before "and 5 more". */
  most?: number;
  joiner?: "and" | "or";
}

export function Names({ of, most = 4, joiner = "and" }: NamesProps) {
  const shown = of.length > most ? of.slice(0, most - 1) : of;
  const parts = shown.map((item) => <Name>{typeof item === "string" ? item : item.label}</Name>);
  if (shown.length < of.length) parts.push(<>{of.length - shown.length} more</>);
  return <>{parts.map((part, index) => [index === 0 ? "" : index < parts.length - 1 ? ", " : ` ${joiner} `, part])}</>;
}

export const Said = ({ phrase }: { phrase: Phrase }) => (
  <>{phrase.map((part) => (typeof part === "string" ? part : <Name>{part.name}</Name>))}</>
);
