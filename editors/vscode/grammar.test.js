// Runs the grammar in the tokenizer that VS Code uses.
"use strict";

const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

/** For each coloured word of the text, the first two parts of its scope. */
async function scopesOf(text) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require("./syntaxes/amdgpu.tmLanguage.json"),
  });
  const grammar = await registry.loadGrammar("source.amdgpu");
  const scopes = {};
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    for (const token of result.tokens.filter((each) => each.scopes.length > 1)) {
      const scope = token.scopes.at(-1).split(".").slice(0, 2).join(".");
      scopes[line.slice(token.startIndex, token.endIndex)] = scope;
    }
  }
  return scopes;
}

test("an instruction", async () => {
  assert.deepStrictEqual(await scopesOf("top: GLOBAL_LOAD_DWORD v1, v[v_at:v_at+1], off offset:16 glc ; v2"), {
    top: "entity.name",
    GLOBAL_LOAD_DWORD: "support.function",
    v1: "variable.language",
    v: "variable.language",
    1: "constant.numeric",
    off: "variable.language",
    offset: "entity.other",
    16: "constant.numeric",
    glc: "entity.other",
    "; v2": "comment.line",
  });
});

test("a macro, and metadata", async () => {
  const text = ".macro m a\n s_nop \\a\n.amdgpu_metadata\n - .size: 8\n.end_amdgpu_metadata\ns_endpgm";
  assert.deepStrictEqual(await scopesOf(text), {
    ".macro": "keyword.control",
    m: "entity.name",
    s_nop: "support.function",
    "\\a": "variable.parameter",
    ".amdgpu_metadata": "keyword.control",
    ".size": "entity.name",
    8: "constant.numeric",
    ".end_amdgpu_metadata": "keyword.control",
    s_endpgm: "support.function",
  });
});
