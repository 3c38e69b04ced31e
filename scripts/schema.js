// Part of the build: writes the JSON Schema of run records from the zod schemas that `loadRun` checks them with.

import { writeFileSync } from "node:fs";
import { z } from "zod";
import { runRecordSchema } from "../dist/record/run.js";

// As input, an object may have further fields, and later versions do add some.
const schema = z.toJSONSchema(runRecordSchema.meta({ title: "lingrank run record" }), { io: "input" });
writeFileSync(new URL("../dist/run.schema.json", import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
