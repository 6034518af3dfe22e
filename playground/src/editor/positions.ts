import type { Text } from "@codemirror/state";

import type { Position } from "../toolchain/types";

/** A position past the end of its line, or of the text, is at that end. */
export function offsetOf({ line, character }: Position, text: Text): number {
  if (line >= text.lines) {
    return text.length;
  }
  const { from, to } = text.line(line + 1);
  return Math.min(from + character, to);
}

export function positionOf(offset: number, text: Text): Position {
  const { number, from } = text.lineAt(offset);
  return { line: number - 1, character: offset - from };
}
