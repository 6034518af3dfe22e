// Reads what `--message-format json` prints.

import * as path from "node:path";

/** Lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Message {
  isError: boolean;
  text: string;
  place: Place | undefined;
  /** The whole message, for a log. */
  line: string;
}

interface Json {
  severity: string;
  message: string;
  file: string | null;
  line: number | null;
  column: number | null;
}

/** A line that is no JSON message, such as a complaint about the command line, is kept for the log alone. */
export function parseMessages(stderr: string, cwd: string): Message[] {
  const lines = stderr.split(/\r?\n/).filter((line) => line !== "");
  return lines.map((line) => {
    const json = parse(line);
    return json ? fromJson(json, cwd) : { isError: false, text: line, place: undefined, line };
  });
}

function parse(line: string): Json | undefined {
  try {
    return line.startsWith("{") ? (JSON.parse(line) as Json) : undefined;
  } catch {
    return undefined;
  }
}

function fromJson({ severity, message, file, line, column }: Json, cwd: string): Message {
  const place = file && line ? { file: path.resolve(cwd, file), line, column: column ?? 1 } : undefined;
  const prefix = file ? `${[file, line, column].filter(Boolean).join(":")}: ` : "";
  return {
    isError: severity === "error",
    text: place ? message : prefix + message,
    place,
    line: `${prefix}${severity}: ${message}`,
  };
}
