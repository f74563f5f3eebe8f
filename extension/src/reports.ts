import * as vscode from "vscode";
import type { Target } from "../../shared/protocol/protocol";
import { Disposable } from "./disposable";
import type { Sidecar } from "./sidecar";

const scheme = "autodev-report";

/** With `all`, the report is of all the project's runs. */
type Subject = Target & { all?: boolean };

/** Shows a report in VS Code's Markdown preview. The sidecar has made agents' text plain. */
export class Reports extends Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri>());

  constructor(private readonly sidecar: Sidecar) {
    super();
    this.own(
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? this.read(query),
      }),
    );
  }

  async show(subject: Subject): Promise<void> {
    const query = JSON.stringify(subject);
    // Read here, so that a failure is the command's to report.
    this.texts.set(query, await this.read(query));
    const uri = vscode.Uri.from({ scheme, path: "/AutoDev Report.md", query });
    this.changed.fire(uri);
    await vscode.commands.executeCommand("markdown.showPreview", uri);
  }

  private async read(query: string): Promise<string> {
    const { all, ...target } = JSON.parse(query) as Subject;
    return (await this.sidecar.request(all ? "autodev/reportAll" : "autodev/report", target)).markdown ?? "";
  }
}
