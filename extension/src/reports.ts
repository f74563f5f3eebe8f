import * as vscode from "vscode";
import { Disposable } from "./disposable";
import type { Sidecar } from "./sidecar";

const scheme = "autodev-report";

/** Shows a run's report in VS Code's Markdown preview. The sidecar has made agents' text plain. */
export class Reports extends Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();

  constructor(private readonly sidecar: Sidecar) {
    super();
    this.own(this.changed);
    this.own(
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? this.read(query),
      }),
    );
  }

  async show(root: string): Promise<void> {
    // Read here, so that a failure is the command's to report.
    this.texts.set(root, await this.read(root));
    const uri = vscode.Uri.from({ scheme, path: "/AutoDev Report.md", query: root });
    this.changed.fire(uri);
    await vscode.commands.executeCommand("markdown.showPreview", uri);
  }

  private async read(root: string): Promise<string> {
    return (await this.sidecar.request("autodev/report", { root })).markdown ?? "";
  }
}
