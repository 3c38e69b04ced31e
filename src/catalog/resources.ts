import type { ResourceLevel } from "../record/common.js";
import { shortCode, usualCode } from "./codes.js";

/**
 * Gibibytes of text per language in CC-100, from Table 6 of Conneau et al., "Unsupervised Cross-lingual
 * Representation Learning at Scale" (ACL 2020). Romanised corpora are left out, the two Burmese ones are summed,
 * and Chinese is the Simplified corpus (the Traditional one, 16.6, is at the same level).
 */
const CORPUS_GIBIBYTES = new Map(
  `en:300.8 ru:278 id:148.3 vi:137.3 fa:111.6 sv:85 uk:84.6 th:71.7 ja:69.3 de:66.6 ro:61.4 hu:58.4 bg:57.5
   fr:56.8 fi:54.3 ko:54.2 es:53.3 pt:49.1 no:49 el:46.9 zh:46.9 da:45.6 pl:44.6 he:31.6 it:30.2 nl:29.3 ar:28
   sk:23.2 tr:20.9 hr:20.5 hi:20.2 cs:16.3 lt:13.7 ta:12.2 sl:10.3 ca:10.1 sr:9.1 ka:9.1 lv:8.8 ms:8.5 bn:8.4
   ml:7.6 az:6.5 kk:6.4 et:6.1 ur:5.7 hy:5.5 sq:5.4 mk:4.8 te:4.7 be:4.3 ne:3.8 si:3.6 kn:3.3 is:3.2 tl:3.1 mn:3
   gl:2.9 mr:2.8 la:2.5 eu:2 my:2 gu:1.9 sw:1.6 km:1.5 af:1.3 ky:1.2 eo:0.9 cy:0.8 am:0.8 pa:0.8 ps:0.7 uz:0.7
   or:0.6 lo:0.6 ga:0.5 ku:0.4 so:0.4 sd:0.4 ug:0.4 ha:0.3 yi:0.3 sa:0.3 fy:0.2 mg:0.2 jv:0.2 gd:0.1 br:0.1
   bs:0.1 xh:0.1 su:0.1 om:0.1 as:0.1`
    .split(/\s+/)
    .map((entry) => entry.split(":"))
    .map(([language, size]) => [language, Number(size)]),
);

const HIGH_FROM_GIBIBYTES = 10;
const MEDIUM_FROM_GIBIBYTES = 1;

/** A language with no corpus of its own is low-resource, even where its macrolanguage has one. */
export function resourceLevel(code: string): ResourceLevel {
  const size = CORPUS_GIBIBYTES.get(shortCode(usualCode(code))) ?? 0;
  if (size >= HIGH_FROM_GIBIBYTES) return "high";
  return size >= MEDIUM_FROM_GIBIBYTES ? "medium" : "low";
}
