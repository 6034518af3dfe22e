// What the assembler has made of the text: colours, and each line's address, bytes and cycles. Until fresh ones come,
// the old ones move with the edits.

import { RangeSet, RangeSetBuilder, type RangeValue, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker } from "@codemirror/view";

import { make } from "../dom";
import type { Decorations } from "../toolchain/types";
import { offsetOf } from "./positions";

export const setDecorations = StateEffect.define<Decorations>();

/** As many whole bytes or words as the column has room for. */
function abridged(bytes: string): string {
  const WIDTH = 14;
  return bytes.length <= WIDTH ? bytes : `${bytes.slice(0, bytes.lastIndexOf(" ", WIDTH - 1))}…`;
}

class Row extends GutterMarker {
  constructor(private readonly line: Decorations["lines"][number]) {
    super();
  }

  eq({ line }: Row): boolean {
    return line.address === this.line.address && line.bytes === this.line.bytes && line.cycles === this.line.cycles;
  }

  toDOM(): Node {
    const { address, bytes, cycles } = this.line;
    return make(
      "div",
      { className: "row", title: cycles ? `${bytes}, cycles: ${cycles}` : bytes },
      make("span", { className: "address" }, address),
      make("span", { className: "bytes" }, abridged(bytes)),
      make("span", { className: "cycles" }, cycles),
    );
  }
}

function coloursOf({ tokens, legend }: Decorations, text: Text): RangeSet<Decoration> {
  const builder = new RangeSetBuilder<Decoration>();
  const position = { line: 0, character: 0 };
  for (let index = 0; index < tokens.length; index += 5) {
    const [lines = 0, characters = 0, length = 0, type = 0, bits = 0] = tokens.slice(index, index + 5);
    position.line += lines;
    position.character = characters + (lines === 0 ? position.character : 0);
    const words = [legend.tokenTypes[type], ...legend.tokenModifiers.filter((_, bit) => bits & (1 << bit))];
    const from = offsetOf(position, text);
    const to = Math.min(from + length, text.length);
    if (from < to) {
      builder.add(from, to, Decoration.mark({ class: words.map((word) => `token-${word}`).join(" ") }));
    }
  }
  return builder.finish();
}

function rowsOf({ lines }: Decorations, text: Text): RangeSet<Row> {
  return RangeSet.of(lines.map((line) => new Row(line).range(offsetOf({ line: line.line, character: 0 }, text))));
}

function field<Value extends RangeValue>(read: (decorations: Decorations, text: Text) => RangeSet<Value>) {
  return StateField.define<RangeSet<Value>>({
    create: () => RangeSet.of<Value>([]),
    update(old, { effects, changes, newDoc }) {
      const fresh = effects.find((effect) => effect.is(setDecorations));
      return fresh ? read(fresh.value, newDoc) : old.map(changes);
    },
  });
}

const colours = field(coloursOf);
const rows = field(rowsOf);

export const listing = [
  colours,
  EditorView.decorations.from(colours),
  rows,
  gutter({ class: "listing", markers: (view) => view.state.field(rows) }),
];
