// Part of the build: without it, the old copy of a moved file would stay to be tested and packed.
import { rmSync } from "node:fs";

rmSync(new URL("../dist", import.meta.url), { recursive: true, force: true });
