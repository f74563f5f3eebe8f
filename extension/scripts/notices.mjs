// The licences of the code that the binary and the extension hold, which ask to be passed on with it.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundledPackages, root } from "./build.mjs";

export const noticesFile = "THIRD-PARTY-NOTICES.txt";

/** env says which platform the binary is for. */
export function notices(env) {
  const prices = ["genai-prices", join(root, "sidecar/internal/agent/price")];
  return [...goModules(env), prices, ...bundledPackages.map(npmPackage)].map(notice).join("\n");
}

/** Go's own licence, which not every installation keeps, is that of golang.org/x. */
function goModules(env) {
  const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}";
  const list = ["list", "-deps", "-f", format, "./sidecar/cmd/autodev"];
  const lines = execFileSync("go", list, { cwd: root, env, encoding: "utf8" }).trim().split("\n");
  return [...new Set(lines)].sort().map((line) => line.split("\t"));
}

function npmPackage(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [`${name} ${version}`, folder];
}

function notice([name, folder]) {
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)(?!.*\.go$)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file in ${folder}.`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8"));
  return [`==== ${name} ====\n`, ...texts].join("\n");
}
