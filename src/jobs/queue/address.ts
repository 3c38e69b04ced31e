import { isIP } from "node:net";
import { LingrankError } from "../../errors.js";

export interface QueueAddress {
  /** The URL without its user and password: the only form that is ever shown or stored. */
  label: string;
  options: {
    host: string;
    port: number;
    db: number;
    username: string;
    password: string;
    tls?: { servername?: string };
  };
}

export function parseQueueAddress(text: string): QueueAddress {
  try {
    const url = new URL(text);
    // A password with a bare / or # in it would otherwise be read, and shown, as part of the address.
    const wellFormed = /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname + url.search + url.hash);
    if (wellFormed && url.hostname) return toAddress(url);
  } catch {
    // The parser's own error quotes the URL.
  }
  throw new LingrankError(
    "bad-option",
    "The queue must be a URL such as redis://host:6379 or rediss://user:password@host:6380/0. " +
      "Percent-encode special characters in the password, or put it in LINGRANK_QUEUE_PASSWORD.",
  );
}

function toAddress(url: URL): QueueAddress {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [port, db] = [Number(url.port || 6379), Number(url.pathname.slice(1))];
  const username = decodeURIComponent(url.username);
  const password = decodeURIComponent(url.password) || (process.env.LINGRANK_QUEUE_PASSWORD ?? "");
  const tls = url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined;
  return {
    label: `${url.protocol}//${url.hostname}:${port}${db ? `/${db}` : ""}`,
    options: { host, port, db, username, password, tls },
  };
}
