import type { LanguageFacts } from "../record/common.js";
import { familyOf } from "./families.js";
import { parseLabel, scriptOf, type Tag } from "./label.js";
import { languageName, regionName, scriptName } from "./names.js";
import { resourceLevel } from "./resources.js";

/** For a pair such as `en-de_DE`, the facts are the target's and `name` names both sides. */
/** Everything but `name` is null for a label that names no known language. The script is the label's, else the usual one. */
interface TagFacts extends Omit<LanguageFacts, "id"> {
  region: string | null;
}

interface LanguageDescription extends TagFacts {
  id: string;
  pair: { source: TagFacts; target: TagFacts } | null;
}

export function describeLanguage(id: string): LanguageDescription {
  const label = parseLabel(id);
  if (!label) return { id, code: null, name: id, script: null, region: null, family: null, resource: null, pair: null };
  const target = factsOf(label.target);
  if (!label.source) return { id, ...target, pair: null };
  const source = factsOf(label.source);
  return { id, ...target, name: `${source.name} → ${target.name}`, pair: { source, target } };
}

function factsOf(tag: Tag): TagFacts {
  const { code, region } = tag;
  return {
    code,
    name: nameOf(tag),
    script: scriptOf(tag),
    region,
    family: familyOf(code),
    resource: resourceLevel(code),
  };
}

/** Names a script only where it tells two forms apart, so that `deu_Latn` is plain "German". */
function nameOf(tag: Tag): string {
  const { code, script, region, variant } = tag;
  const telling = script && (script.startsWith("Han") || script !== scriptOf({ ...tag, script: null }));
  const notes = [telling && script !== "Hang" && scriptName(script), region && regionName(region), variant];
  const note = notes.filter(Boolean).join(", ");
  return note ? `${languageName(code)} (${note})` : languageName(code);
}
