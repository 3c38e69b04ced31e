import { Usage } from "../../dist/jobs/usage.js";

/** A metric whose `score` keeps its own account, and adds the tokens that it computed. */
export const metered = (metric) => ({
  ...metric,
  async score(pairs, options) {
    const usage = new Usage();
    return { ...(await metric.score(pairs, options, usage)), tokens: usage.tokens };
  },
});
