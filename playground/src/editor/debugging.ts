// Breakpoints in the gutter, and the line at which the program stands.

import { type EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { type BlockInfo, Decoration, EditorView, gutter, GutterMarker, keymap, lineNumbers } from "@codemirror/view";

/** Lines count from 1. */
export const setBreakpoints = StateEffect.define<number[]>();
export const toggleBreakpoint = StateEffect.define<number>();
export const setStop = StateEffect.define<{ line: number; fault?: string } | null>();

const DOT = new (class extends GutterMarker {
  elementClass = "breakpoint";
})();

function dotsOn(lines: number[], state: EditorState): RangeSet<GutterMarker> {
  const within = [...new Set(lines)].filter((line) => line <= state.doc.lines);
  const dots = within.map((line) => DOT.range(state.doc.line(line).from));
  return RangeSet.of(dots, true);
}

function linesOf(dots: RangeSet<GutterMarker>, state: EditorState): number[] {
  const lines: number[] = [];
  dots.between(0, state.doc.length, (from) => void lines.push(state.doc.lineAt(from).number));
  return lines;
}

const breakpoints = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.of([]),
  update(old, { effects, changes, state }) {
    let lines = linesOf(old.map(changes), state);
    for (const effect of effects) {
      if (effect.is(setBreakpoints)) {
        lines = effect.value;
      } else if (effect.is(toggleBreakpoint)) {
        lines = lines.includes(effect.value) ? lines.filter((line) => line !== effect.value) : [...lines, effect.value];
      }
    }
    return dotsOn(lines, state);
  },
});

const stop = StateField.define({
  create: () => Decoration.none,
  update(old, { effects, changes, newDoc }) {
    const effect = effects.find((effect) => effect.is(setStop));
    if (!effect) {
      return old.map(changes);
    }
    if (!effect.value || effect.value.line > newDoc.lines) {
      return Decoration.none;
    }
    const { line, fault } = effect.value;
    const attributes: Record<string, string> = fault ? { "data-fault": fault } : {};
    return Decoration.set(Decoration.line({ class: "stop", attributes }).range(newDoc.line(line).from));
  },
});

export function breakpointsIn(state: EditorState): number[] {
  return linesOf(state.field(breakpoints), state);
}

function toggleAt(view: EditorView, offset: number): boolean {
  view.dispatch({ effects: toggleBreakpoint.of(view.state.doc.lineAt(offset).number) });
  return true;
}

const clicks = { mousedown: (view: EditorView, line: BlockInfo) => toggleAt(view, line.from) };

export const debugging = [
  breakpoints,
  stop,
  EditorView.decorations.from(stop),
  gutter({
    class: "breakpoints",
    markers: (view) => view.state.field(breakpoints),
    renderEmptyElements: true,
    domEventHandlers: clicks,
  }),
  lineNumbers({ domEventHandlers: clicks }),
  keymap.of([{ key: "F9", run: (view) => toggleAt(view, view.state.selection.main.head) }]),
];
