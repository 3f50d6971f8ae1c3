// Passes opencode's events to `muster agent hook`, in the fields that other CLIs' hooks use.
import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";

// An opencode that the agent starts inherits this plugin. Its tool calls are judged, but it does not speak for the pane.
process.env.MUSTER_PLUGIN_OWNER ??= String(process.pid);
const isNested = process.env.MUSTER_PLUGIN_OWNER !== String(process.pid);

// Set for a member of a team.
const teamServer = isNested ? undefined : process.env.MUSTER_TEAM_SERVER;

const subagents = new Set();
const calls = new Map();
// The conversation that was prompted last, and what is known of its turn.
let current;
let isBusy = false;
let wasRefused = false;
let hasEnded = false;
let hasFailed = false;
// The agent and model of the last prompt, which a turn that Muster starts keeps, and that turn's text.
let manner;
let pushed;
let isListening = false;
// The resumed conversation, while it is still in the worktree that the session has left.
let stranded;
let queue = Promise.resolve();

function run(input) {
  return new Promise((resolve, reject) => {
    const done = (error, output, errors) => (error ? reject(new Error(errors || error.message)) : resolve(output.trim()));
    const hook = execFile(process.env.MUSTER_HOOK, ["agent", "hook"], done);
    hook.stdin.on("error", reject);
    hook.stdin.end(input);
  });
}

export const Muster = async ({ client, directory }) => {
  const log = (error) => client.app.log({ body: { service: "muster", level: "error", message: String(error) } });
  const isAside = (session) => isNested || subagents.has(session) || (current !== undefined && session !== current);
  const input = (name, session, fields) => {
    const agent_id = isAside(session) ? String(session) : undefined;
    return JSON.stringify({ hook_event_name: name, session_id: session, agent_id, cwd: directory, ...fields });
  };
  // One at a time, so that they arrive in order.
  const tell = (name, session, fields) => {
    const text = input(name, session, fields);
    const answer = queue.then(() => run(text));
    queue = answer.catch(log);
    return answer;
  };

  // Waits beside the queue, until a rule or the user answers.
  async function askPermission({ id, sessionID, permission, patterns, metadata, tool }) {
    const call = (permission !== "doom_loop" && calls.get(tool?.callID)) || { tool_name: permission, tool_input: metadata };
    const reason = permission === "external_directory" ? `Outside the project: ${patterns.join(", ")}` : undefined;
    const text = input("permission", sessionID, { ...call, reason, request_id: id });
    const response = await queue.then(() => run(text));
    if (response) {
      await client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body: { response } });
    }
  }

  // Starts a turn, and leaves the input box as it is.
  async function push(text) {
    pushed = text;
    const body = { ...manner, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id: current }, body, throwOnError: true });
  }

  async function listen() {
    isListening = true;
    for (let notice; (notice = await run(input("listening", current))); ) push(notice).catch(log);
  }

  async function finish(session) {
    const text = await tell("finished", session);
    // An interrupt or an error may be told after the end of its turn.
    if (text && !hasFailed) await push(text);
  }

  function followTurn(session, status) {
    const hadEnded = hasEnded;
    hasEnded = status.type === "idle";
    if (status.type === "retry") {
      isBusy = false;
      tell("retrying", session, { last_assistant_message: status.message, retry_at: status.next });
    } else if (status.type === "idle") {
      isBusy = false;
      const giveUp = (error) => (log(error), tell("interrupted", session));
      if (wasRefused) tell("interrupted", session);
      else if (!hadEnded) finish(session).catch(giveUp);
    } else if (!isBusy) {
      isBusy = true;
      tell("busy", session);
    }
  }

  async function bringConversationHere(id) {
    const session = await client.session.get({ path: { id }, throwOnError: true });
    if (session.data.directory !== directory) {
      stranded = id;
      const body = { sessionID: id, destination: { directory }, moveChanges: false };
      await client._client.post({ url: "/experimental/control-plane/move-session", body, throwOnError: true });
      stranded = undefined;
    }
  }

  if (process.env.MUSTER_RESUMED && !isNested && realpathSync(process.env.MUSTER_FOLDER) === directory) {
    bringConversationHere(process.env.MUSTER_RESUMED).catch(log);
  }

  return {
    // The last rule that matches counts, and one of the user's for the bus is left to stand.
    config: async (config) => {
      const rules = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {});
      const isRuled = Object.keys(rules).some((tool) => tool.startsWith(teamServer));
      if (teamServer && !isRuled) config.permission = { ...rules, [`${teamServer}_*`]: "allow" };
    },
    "chat.message": async ({ sessionID, variant }, { message, parts }) => {
      if (isNested || subagents.has(sessionID)) return;
      [current, isBusy, wasRefused, hasEnded, hasFailed] = [sessionID, true, false, false, false];
      manner = { agent: message.agent, model: message.model, variant };
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
      tell(prompt === pushed ? "woken" : "prompted", sessionID, { prompt });
      pushed = undefined;
      // Until now, it is not known which conversation the screen shows.
      if (teamServer && !isListening) listen().catch(log).finally(() => (isListening = false));
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      // A question has an event of its own, which also tells when it is answered.
      if (tool === "question") return;
      if (sessionID === stranded) throw new Error(`This conversation could not be moved to ${process.env.MUSTER_FOLDER}.`);
      const call = { tool_name: tool, tool_input: args };
      calls.set(callID, call);
      wasRefused &&= isAside(sessionID);
      const refusal = await tell("before_tool", sessionID, call);
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ callID }) => void calls.delete(callID),
    event: async ({ event: { type, properties } }) => {
      const { sessionID, info, error } = properties ?? {};
      if (type.startsWith("session.") && info?.parentID) subagents.add(info.id);
      if (isNested) return;
      if (type === "permission.asked") {
        askPermission(properties).catch(log);
      } else if (type === "question.asked") {
        const tool_input = { questions: properties.questions };
        tell("permission", sessionID, { tool_name: "question", tool_input, request_id: properties.id });
      } else if (["permission.replied", "question.replied", "question.rejected"].includes(type)) {
        wasRefused = !isAside(sessionID) && (properties.reply === "reject" || type === "question.rejected");
        tell("answered", sessionID, { request_id: properties.requestID });
      } else if (type === "session.status" && !isAside(sessionID)) {
        if (properties.status.type === "idle" && subagents.size === 0) calls.clear();
        followTurn(sessionID, properties.status);
      } else if (type === "session.error" && sessionID && !isAside(sessionID)) {
        hasFailed = true;
        const message = [error?.data?.statusCode, error?.data?.message ?? error?.name].filter(Boolean).join(" ");
        tell(error?.name === "MessageAbortedError" ? "interrupted" : "failed", sessionID, { last_assistant_message: message });
      }
    },
  };
};
