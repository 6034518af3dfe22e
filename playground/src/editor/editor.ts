// One view, and a state for each text file, so that each keeps its cursor, its history and its breakpoints.

import { defaultKeymap, history, historyKeymap, indentLess, insertTab } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Prec, type StateEffect, type TransactionSpec } from "@codemirror/state";
import {
  activateHover,
  drawSelection,
  EditorView,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  type Tooltip,
  type ViewUpdate,
} from "@codemirror/view";

import { byId, make } from "../dom";
import type { Decorations, Position, Problem } from "../toolchain/types";
import { breakpointsIn, debugging, setBreakpoints, setStop, toggleBreakpoint } from "./debugging";
import { listing, setDecorations } from "./listing";
import { offsetOf, positionOf } from "./positions";

const HELP = "Source. F9 sets a breakpoint, and Control+I tells of the word. To leave, press Escape and then Tab.";

export interface Listener {
  edited(name: string, text: string): void;
  toggled(name: string): void;
  hover(position: Position): Promise<string | undefined>;
}

export class Editor {
  private readonly view = new EditorView({ parent: byId("editor") });
  /** Of the files that are not shown. */
  private readonly states = new Map<string, EditorState>();
  private shown?: string;

  constructor(private readonly listener: Listener) {}

  private newState(text: string): EditorState {
    const askHere = (view: EditorView) => {
      activateHover(view, view.state.selection.main.head, 1);
      return true;
    };
    const extensions = [
      debugging,
      listing,
      history(),
      drawSelection(),
      highlightSpecialChars(),
      hoverTooltip((view, offset) => this.tooltip(view, offset), { hideOnChange: true }),
      // The page runs the program on this key, which would otherwise add a line.
      Prec.high(keymap.of([{ key: "Mod-Enter", run: () => true }])),
      keymap.of([
        { key: "Mod-i", run: askHere },
        { key: "Tab", run: insertTab, shift: indentLess },
      ]),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorState.tabSize.of(8),
      EditorView.contentAttributes.of({ "aria-label": HELP }),
      EditorView.updateListener.of((update) => this.report(update)),
    ];
    return EditorState.create({ doc: text, extensions });
  }

  private report({ docChanged, transactions, state }: ViewUpdate): void {
    if (this.shown === undefined) {
      return;
    }
    if (docChanged) {
      this.listener.edited(this.shown, state.doc.toString());
    }
    if (transactions.some(({ effects }) => effects.some((effect) => effect.is(toggleBreakpoint)))) {
      this.listener.toggled(this.shown);
    }
  }

  private async tooltip(view: EditorView, offset: number): Promise<Tooltip | null> {
    const text = await this.listener.hover(positionOf(offset, view.state.doc));
    return text
      ? { pos: offset, above: true, create: () => ({ dom: make("div", { className: "hover" }, text) }) }
      : null;
  }

  /** `text` counts only the first time. */
  show(name: string, text: string): void {
    this.hide();
    this.view.setState(this.states.get(name) ?? this.newState(text));
    this.states.delete(name);
    this.shown = name;
    this.view.dispatch({ scrollIntoView: true });
  }

  private hide(): void {
    if (this.shown !== undefined) {
      this.states.set(this.shown, this.view.state);
    }
    this.shown = undefined;
  }

  /** With no `to`, the file is gone. */
  rename(from: string, to?: string): void {
    this.hide();
    const state = this.states.get(from);
    this.states.delete(from);
    if (state && to !== undefined) {
      this.states.set(to, state);
    }
  }

  forgetAll(): void {
    this.hide();
    this.states.clear();
  }

  /** Each file that has been shown, with its lines from 1. */
  breakpoints(): Map<string, number[]> {
    const shown = this.shown === undefined ? [] : [[this.shown, this.view.state] as const];
    return new Map([...this.states, ...shown].map(([name, state]) => [name, breakpointsIn(state)]));
  }

  moveBreakpoints(name: string, lines: number[]): void {
    this.apply(name, setBreakpoints.of(lines));
  }

  private apply(name: string, effects: StateEffect<unknown>): void {
    const state = this.states.get(name);
    if (name === this.shown) {
      this.view.dispatch({ effects });
    } else if (state) {
      this.states.set(name, state.update({ effects }).state);
    }
  }

  decorate(name: string, decorations: Decorations): void {
    this.apply(name, setDecorations.of(decorations));
  }

  underline(problems: Problem[]): void {
    const { state } = this.view;
    const own = problems.flatMap(({ severity, message, place }) => {
      if (!place || place.file !== this.shown) {
        return [];
      }
      return { severity, message, from: offsetOf(place.start, state.doc), to: offsetOf(place.end, state.doc) };
    });
    this.view.dispatch(setDiagnostics(state, own));
  }

  clearStop(): void {
    this.breakpoints().forEach((_, name) => this.apply(name, setStop.of(null)));
  }

  /** In the file that is shown. */
  markStop(line: number, fault?: string): void {
    this.view.dispatch({ effects: setStop.of({ line, fault }) });
    this.view.dispatch(this.scrolledTo({ line: line - 1, character: 0 }));
  }

  goTo(position: Position): void {
    this.view.dispatch(this.scrolledTo(position));
    this.view.focus();
  }

  private scrolledTo(position: Position): TransactionSpec {
    const anchor = offsetOf(position, this.view.state.doc);
    return { selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 80 }) };
  }
}
