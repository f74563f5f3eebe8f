import { execFileSync } from "node:child_process";
import { codeServer, given, offline, scratch } from "./places";

export function setup(): void {
  execFileSync(...codeServer(scratch("editor"), "--install-extension", given("VSIX")), { env: offline });
}
