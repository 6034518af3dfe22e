// Saved work, in the browser's own storage. Each project has a key to itself, so no write can harm another.
//
// Version 1 is the key `polyasm:work:ID`, with `{ version, savedAt, project }` as JSON.

import * as v from "valibot";

import { type Project, projectSchema } from "./project";

const PREFIX = "polyasm:work:";
const LAST_OPENED = "polyasm:last";

const savedSchema = v.object({ version: v.literal(1), savedAt: v.number(), project: projectSchema });

export interface Saved {
  id: string;
  /** The text in the storage. */
  record: string;
  /** Absent if this playground cannot read it. It is then left as it is. */
  contents?: v.InferOutput<typeof savedSchema>;
}

/** A browser may refuse all storage, and then has nothing to read. */
function readOr<Value>(nothing: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return nothing;
  }
}

export function load(id: string): Saved | undefined {
  const record = readOr(null, () => localStorage.getItem(PREFIX + id));
  if (record === null) {
    return undefined;
  }
  return { id, record, contents: readOr(undefined, () => v.parse(savedSchema, JSON.parse(record))) };
}

/** The latest first. */
export function list(): Saved[] {
  const keys = readOr([], () => Object.keys(localStorage)).filter((key) => key.startsWith(PREFIX));
  const all = keys.flatMap((key) => load(key.slice(PREFIX.length)) ?? []);
  return all.sort((a, b) => (b.contents?.savedAt ?? 0) - (a.contents?.savedAt ?? 0));
}

/** Replaces `earlier`, unless another window has changed that since: then both are kept. Throws if there is no room. */
export function save(project: Project, earlier: Saved | undefined): Saved {
  const isOurs = earlier && localStorage.getItem(PREFIX + earlier.id) === earlier.record;
  const id = isOurs ? earlier.id : crypto.getRandomValues(new BigUint64Array(1)).toString();
  const record = JSON.stringify({ version: 1, savedAt: Date.now(), project });
  localStorage.setItem(PREFIX + id, record);
  return { id, record };
}

export function remove(id: string): void {
  localStorage.removeItem(PREFIX + id);
}

/** The id of saved work or of an example. A window goes back to its own, and a new one to the last of any. */
export function lastOpened(): string | null {
  return readOr(null, () => sessionStorage.getItem(LAST_OPENED) ?? localStorage.getItem(LAST_OPENED));
}

export function noteOpened(id: string): void {
  // Without this the work is still on the shelf, so a failure needs no message.
  readOr(undefined, () => [sessionStorage, localStorage].forEach((storage) => storage.setItem(LAST_OPENED, id)));
}
