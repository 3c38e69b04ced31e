import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

// Each of Unicode CLDR's tables is read on first use; require keeps it from then on.
const supplemental = (name: string) => require(`cldr-core/supplemental/${name}.json`).supplemental;

interface Alias {
  _reason: string;
  _replacement: string;
}

let aliases: Map<string, Alias> | undefined;

export function languageAlias(code: string): Alias | undefined {
  aliases ??= new Map(Object.entries<Alias>(supplemental("aliases").metadata.alias.languageAlias));
  return aliases.get(code);
}

let likely: Record<string, string> | undefined;

/** The usual script and region of a language tag such as `zh` or `zh-TW`. */
export function likelySubtags(tag: string): { script: string; region: string } | undefined {
  const table: Record<string, string> = likely ?? supplemental("likelySubtags").likelySubtags;
  likely = table;
  const [, script, region] = table[tag]?.split("-") ?? [];
  return script && region ? { script, region } : undefined;
}

let groups: Map<string, string> | undefined;

/** The ISO 639-5 group that directly holds a language or another group. */
export function parentGroup(tag: string): string | undefined {
  groups ??= new Map(
    Object.entries<string>(supplemental("languageGroups").languageGroups).flatMap(([group, members]) =>
      members.split(" ").map((member) => [member, group] as const),
    ),
  );
  return groups.get(tag);
}
