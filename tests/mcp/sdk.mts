// The official TypeScript SDK, in both of its generations, uses every tool of the bus over HTTP and over stdio.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as FirstHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

type Member = { name: string; address: string; secret: string; folder: string };
type Transport = "http" | "stdio";
type Call = { name: string; arguments: Record<string, unknown> };
type Options = { signal?: AbortSignal; onprogress?: () => void };
type Connection = { client: Client | FirstClient; call(call: Call, options: Options): Promise<unknown> };
type Connect = (member: Member, transport: Transport) => Promise<Connection>;

type Task = { id: number; status: string; brief?: string; depends_on?: number[]; result?: string };
type Mail = { messages: { from: string; content: string }[]; task?: Task };
type Artifact = { name: string; publisher: string; bytes: number; sha256: string };
type Answers = {
  bus_teammates: { you: string; lead: string; members: { name: string; presence: string }[] };
  bus_send: { receipts: { to: string }[] };
  bus_read: Mail;
  bus_wait: Mail;
  board_add: { tasks: Task[] };
  board_list: { tasks: Task[] };
  board_claim: { task: Task };
  board_update: { task: Task };
  artifact_publish: { artifact: Artifact };
  artifact_list: { artifacts: Artifact[] };
  artifact_fetch: { path: string };
};

const members: { lead: Member; ann: Member } = JSON.parse(process.env.MEMBERS ?? "");
const about = { name: "muster-test", version: "1" };
const overHttp = ({ address, secret }: Member) =>
  [new URL(address), { requestInit: { headers: { Authorization: `Bearer ${secret}` } } }] as const;
const overStdio = ({ address, secret }: Member) => ({
  command: process.env.PROGRAM ?? "",
  args: ["bus"],
  env: { MUSTER_BUS_URL: address, MUSTER_BUS_SECRET: secret },
});

const first: Connect = async (member, transport) => {
  const client = new FirstClient(about);
  await client.connect(transport === "http" ? new FirstHttp(...overHttp(member)) : new FirstStdio(overStdio(member)));
  return { client, call: (call, options) => client.callTool(call, undefined, options) };
};

const second = (version: string): Connect => async (member, transport) => {
  const discovers = version >= "2026-07-28";
  const client = new Client(about, discovers ? { versionNegotiation: { mode: "auto" } } : { supportedProtocolVersions: [version] });
  const http = () => new StreamableHTTPClientTransport(...overHttp(member));
  await client.connect(transport === "http" ? http() : new StdioClientTransport(overStdio(member)));
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  return { client, call: (call, options) => client.callTool(call, options) };
};

async function useEveryTool(connect: Connect, transport: Transport, label: string, waitsLong: boolean): Promise<void> {
  const [lead, ann] = await Promise.all([connect(members.lead, transport), connect(members.ann, transport)]);
  const used = new Set<string>();
  async function use<Name extends keyof Answers>(
    who: Connection, name: Name, given: Call["arguments"] = {}, options: Options = {},
  ): Promise<Answers[Name] & { unread_mail?: number }> {
    const result = (await who.call({ name, arguments: given }, options)) as { content: { text: string }[]; isError?: boolean };
    assert.equal(result.content.length, 1);
    if (result.isError) throw new Error(`refused: ${result.content[0].text}`);
    used.add(name);
    return JSON.parse(result.content[0].text);
  }
  async function untilAnnIs(presence: string): Promise<void> {
    const deadline = Date.now() + 60_000;
    while (!(await use(lead, "bus_teammates")).members.some((each) => each.name === "ann" && each.presence === presence)) {
      assert.ok(Date.now() < deadline, `ann is never ${presence}`);
    }
  }
  const letters = (mail: Mail) => mail.messages.map(({ from, content }) => `${from}: ${content}`);

  assert.equal(ann.client.getServerVersion()?.name, "teambus");
  assert.match(ann.client.getInstructions() ?? "", /bus_read/);
  assert.deepEqual(await use(ann, "bus_teammates").then(({ you, lead }) => [you, lead]), ["ann", "lead"]);

  const text = `${label} "é" 🙂\nsecond line`;
  assert.equal((await use(lead, "bus_send", { to: "ann", content: text })).receipts[0].to, "ann");
  assert.equal((await use(ann, "bus_teammates")).unread_mail, 1);
  assert.deepEqual(letters(await use(ann, "bus_read")), [`lead: ${text}`]);
  await assert.rejects(use(ann, "bus_send", { to: "nobody", content: "x" }), /refused: .*lead/);
  await assert.rejects(use(ann, "bus_send", { to: "lead", content: "x".repeat(70_000) }), /refused: .*64 KiB/);
  await assert.rejects(use(ann, "bus_send", { to: "lead", content: "x".repeat(5 << 20) }), /at most 4 MiB/);
  await assert.rejects(use(ann, "bus_read", { limit: "all" }), /refused: .*limit/);

  const giveUp = new AbortController();
  const givenUp = assert.rejects(use(ann, "bus_wait", {}, { signal: giveUp.signal }));
  await untilAnnIs("waiting");
  giveUp.abort();
  await givenUp;
  await untilAnnIs("working");
  let onprogress = () => {};
  const progress = new Promise<void>((resolve) => (onprogress = resolve));
  const waiting = use(ann, "bus_wait", {}, { onprogress });
  await (waitsLong ? Promise.race([progress, waiting]) : untilAnnIs("waiting"));
  await use(lead, "bus_send", { to: "ann", content: "wake" });
  assert.deepEqual(letters(await waiting), ["lead: wake"]);

  const plan = [{ title: "Build", brief: "Write it", key: label }, { title: "Check", depends_on: [label] }];
  const [build, check] = (await use(lead, "board_add", { tasks: plan })).tasks;
  assert.deepEqual(check.depends_on, [build.id]);
  await assert.rejects(use(ann, "board_claim", { task_id: check.id }), /refused/);
  // The schema asks for an id as text.
  assert.equal((await use(ann, "board_claim", { task_id: String(build.id) })).task.brief, "Write it");
  assert.equal((await use(ann, "board_update", { task_id: build.id, status: "done", result: "built" })).task.status, "done");
  assert.equal((await use(ann, "bus_wait")).task?.id, check.id);
  await use(ann, "board_update", { task_id: check.id, status: "done" });
  const done = (await use(lead, "board_list", { status: "done" })).tasks.map(({ id }) => id);
  assert.ok(done.includes(build.id) && done.includes(check.id));
  assert.match(letters(await use(lead, "bus_read")).join(), /built/);

  const bytes = Buffer.from([0, 255, ...Buffer.from(label)]);
  writeFileSync(`${members.ann.folder}/${label}`, bytes);
  const { artifact } = await use(ann, "artifact_publish", { path: label });
  assert.deepEqual((await use(lead, "artifact_list")).artifacts.at(-1), artifact);
  const { path } = await use(lead, "artifact_fetch", { name: label, path: `fetched/${label}` });
  assert.deepEqual([path, readFileSync(path)], [`${members.lead.folder}/fetched/${label}`, bytes]);

  assert.deepEqual([...used].sort(), (await ann.client.listTools()).tools.map(({ name }) => name).sort());
  await Promise.all([lead.client.close(), ann.client.close()]);
  console.log(`${label}: ${used.size} tools`);
}

const versions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
for (const transport of ["http", "stdio"] as const) {
  await useEveryTool(first, transport, `first-${transport}`, transport === "http");
  for (const version of versions) {
    await useEveryTool(second(version), transport, `v${version}-${transport}`, transport === "stdio" && version === "2026-07-28");
  }
}
