import { testFieldsOfTwo } from "../support/fields-of-two.js";

testFieldsOfTwo("metricx+GEMBA-MQM", 93);
testFieldsOfTwo("reference", 93);
testFieldsOfTwo("comet+chrf", 93);
