// Starts `wavesmith lsp` for AMD GPU assembly. The server does all the rest.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("wavesmith");
  const command = settings.get("path");
  client = new LanguageClient(
    "wavesmith",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ language: "amdgpu" }],
      synchronize: { configurationSection: "wavesmith" },
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run '${command}'. Install it, or set wavesmith.path.`);
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await deactivate();
  await start();
}

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("wavesmith.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("wavesmith.path")) restart();
    }),
  );
  return start();
}

module.exports = { activate, deactivate };
