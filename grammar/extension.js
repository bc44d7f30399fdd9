// The VS Code extension. It only starts `rulelang lsp`.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("rulelang").get("command");
  // Windows looks for a program in the working folder first, so that mustn't be the workspace.
  const server = { command, args: ["lsp"], options: { cwd: context.extensionPath } };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rulelang" }));
  client = new LanguageClient("rulelang", "rulelang", server, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Couldn't start "${command} lsp". Install rulelang with its lsp extra, ` +
        "and put its full path in the setting rulelang.command.",
    );
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
