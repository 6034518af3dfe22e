import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, Registry, parseRawGrammar } from "vscode-textmate";

import { contributes } from "../package.json";

const wasm = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(wasm).then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar(scope) {
    const file = contributes.grammars.find(({ scopeName }) => scopeName === scope)?.path;
    return Promise.resolve(file ? parseRawGrammar(readFileSync(file, "utf8"), file) : null);
  },
});

/** The line, with each run of coloured text as `<kind text>`. */
async function highlight(scope: string, line: string): Promise<string> {
  const grammar = await registry.loadGrammar(scope);
  assert.ok(grammar);
  const pieces = grammar.tokenizeLine(line, INITIAL).tokens.map(({ startIndex, endIndex, scopes }) => {
    const [text, kind] = [line.slice(startIndex, endIndex), scopes[1]?.split(".")[0]];
    return kind ? `<${kind} ${text}>` : text;
  });
  return pieces.join("").replaceAll("><comment ", "");
}

const CASES = {
  "source.polyasm": [
    "<entity main:> ld r1,<constant $ff> <comment ; it's 5>",
    "<entity @next:> cp <string ';'> <comment // why>",
    " ex af,af' <comment ; af'>",
    String.raw` <keyword defm> <string "a;\"b">, <constant 0x0a>, <constant %101>`,
    "<entity :.next> set a, [b + <constant 1>]",
    "<keyword .equ> SERIAL <constant 10h>",
    "<entity .done:> jmp .done <comment /* a */> nop",
    ' LDA <constant 0>,"A <comment ; a character has one quote on the Nova>',
  ],
  "source.uxntal": [
    "<entity @main> <comment ( a ( b ) (c) d )> <constant #01> <keyword ADD2k> add",
    '<comment (note )> <string "(hi> <constant 0a> cafes',
    String.raw`<keyword |0100> <entity &loop> ?&loop <comment \\ the rest>`,
  ],
};

for (const [scope, lines] of Object.entries(CASES)) {
  for (const marked of lines) {
    const line = marked.replaceAll(/<\w+ |>/g, "");
    test(`${scope}: ${line}`, async () => {
      assert.equal(await highlight(scope, line), marked);
    });
  }
}
