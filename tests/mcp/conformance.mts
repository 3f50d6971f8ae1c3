// Runs the scenarios of MCP's conformance suite that cover what the bus offers. docs/teambus-tools.md names the others.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

type Check = { id: string; status: string; errorMessage?: string };

const OLD = "2025-11-25";
const NEW = "2026-07-28";
/** Each with its protocol version, and the checks in it that need what the bus does not offer. */
const SCENARIOS: [string, string, string[]?][] = [
  ["server-initialize", OLD],
  ["ping", OLD],
  ["tools-list", OLD],
  ["dns-rebinding-protection", OLD],
  // These call tools that only the suite's own sample server has.
  ["server-stateless", NEW, [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
  ]],
  ["tools-list", NEW],
  ["server-sse-multiple-streams", NEW],
  // The bus offers no prompts and no resources.
  ["caching", NEW, ["prompts", "resources", "resources-templates"].map((kind) => `sep-2549-${kind}-list-caching-hints`)],
  ["http-header-validation", NEW],
];

const { lead }: { lead: { address: string; secret: string } } = JSON.parse(process.env.MEMBERS ?? "");

// The suite cannot send a secret. This adds it, and changes nothing else but its own port in `Host` and `Origin`.
const proxy = createServer((incoming, outgoing) => {
  const own = new URL(url).host;
  const given = incoming.rawHeaders.map((text) => text.replace(own, new URL(lead.address).host));
  const headers = [...given, "Authorization", `Bearer ${lead.secret}`];
  const forwarded = request(lead.address, { method: incoming.method, headers }, (answer) => {
    answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders));
  });
  incoming.pipe(forwarded).on("error", (error) => outgoing.destroy(error));
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;

// The suite imports `fs.globSync`, which came with Node 22, for a command that is not used here.
const asModule = (code: string) => JSON.stringify(`data:text/javascript,${encodeURIComponent(code)}`);
const fs = asModule("export * from 'node:fs'; export { default } from 'node:fs'; export const globSync = undefined;");
const hook = asModule(`export const resolve = (name, from, next) =>
  next(name === 'fs' && from.parentURL.includes('/conformance/dist/') ? ${fs} : name, from);`);
writeFileSync("node-20.mjs", `import { register } from 'node:module'; register(${hook});`);

const faults: string[] = [];
for (const [scenario, version, excused = []] of SCENARIOS) {
  const folder = `results/${scenario}-${version}`;
  const suite = ["--import", "./node-20.mjs", "node_modules/@modelcontextprotocol/conformance/dist/index.js", "server"];
  const choice = ["--url", url, "--scenario", scenario, "--spec-version", version, "--output-dir", folder];
  await once(execFile(process.execPath, [...suite, ...choice]), "close");
  const checks: Check[] = JSON.parse(readFileSync(`${folder}/${readdirSync(folder)[0]}/checks.json`, "utf8"));
  const passed = checks.filter(({ status }) => status === "SUCCESS").length;
  const others = checks.filter(({ status }) => status !== "SUCCESS").map(({ id, status }) => `\n  ${status} ${id}`);
  console.log(`${scenario} at ${version}: ${passed} checks pass${others.join("")}`);
  const failed = checks.filter(({ id, status }) => ["FAILURE", "WARNING"].includes(status) && !excused.includes(id));
  faults.push(...failed.map(({ id, status, errorMessage }) => `${scenario} ${id} ${status}: ${errorMessage}`));
  if (passed === 0) faults.push(`${scenario} checks nothing`);
}
proxy.close().closeAllConnections();
assert.deepEqual(faults, []);
