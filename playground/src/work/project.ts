// A project, as links and the browser's storage hold it. Both are stored formats: `tests/samples/` has one of each.

import { fromUint8Array, isValid, toUint8Array } from "js-base64";
import * as v from "valibot";

export const MOST_FILES = 64;
export const LARGEST_FILE = 1 << 20;

/** A relative path, with no `.` or `..` in it. */
const fileName = v.pipe(
  v.string(),
  v.maxLength(200),
  v.check((name) => name.split("/").every((part) => /^(?!\.\.?$)[^\p{Cc}\\]+$/u.test(part))),
);

const file = v.union([
  v.object({ name: fileName, text: v.string() }),
  v.object({
    name: fileName,
    base64: v.pipe(
      v.string(),
      v.check((text: string) => isValid(text)),
    ),
  }),
]);

export const projectSchema = v.pipe(
  v.object({
    title: v.pipe(v.string(), v.maxLength(200)),
    target: v.string(),
    /** These two are empty for the machine's default. */
    cpu: v.string(),
    dialect: v.string(),
    flags: v.string(),
    /** The file that a command line would name first. */
    main: fileName,
    files: v.pipe(v.array(file), v.maxLength(MOST_FILES)),
  }),
  v.check(({ main, files }) => files.some(({ name }) => name === main)),
  v.check(({ files }) => new Set(files.map(({ name }) => name)).size === files.length),
);

export type Project = v.InferOutput<typeof projectSchema>;
export type ProjectFile = v.InferOutput<typeof file>;
export type Settings = Pick<Project, "target" | "cpu" | "dialect" | "flags" | "main">;

export function isFileName(name: string): boolean {
  return v.is(fileName, name);
}

export function isTestFile(name: string): boolean {
  return name.endsWith(".test.toml");
}

export function bytesOf(file: ProjectFile): Uint8Array {
  return "text" in file ? new TextEncoder().encode(file.text) : toUint8Array(file.base64);
}

/** Text keeps its line ends and its byte-order mark, so either kind gives back the same bytes. */
export function fileOf(name: string, bytes: Uint8Array): ProjectFile {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const isText = !/\ufffd|[^\P{Cc}\t\n\r\f]/u.test(text);
  return isText ? { name, text } : { name, base64: fromUint8Array(bytes) };
}

/** `name`, or else the like of `name-2.asm`. */
export function unusedName(name: string, project: Project): string {
  const isUsed = (tried: string) => project.files.some((file) => file.name === tried);
  let candidate = name;
  for (let number = 2; isUsed(candidate); number++) {
    candidate = name.replace(/(\.[^/]*)?$/, `-${number}$&`);
  }
  return candidate;
}
