// Gives a script its `agent`, runs it, and turns its end into text. `ask` sends
// one call to Helix and returns the reply.
(async function (body, ask) {
  const operation = (op) => async (args) => {
    const reply = JSON.parse(ask(op, JSON.stringify(args ?? {})));
    if (reply.error) {
      throw new Error(`${op}: ${reply.error}`);
    }
    return reply.value;
  };
  // `await` and JSON.stringify look for these names on any object.
  const isName = (name) => typeof name === "string" && name !== "then" && name !== "toJSON";
  const namespace = (member) => new Proxy({}, { get: (_, name) => (isName(name) ? member(name) : undefined) });
  globalThis.agent = namespace((skill) => namespace((op) => operation(`${skill}.${op}`)));
  // Logging out of habit must not stop a script halfway through its changes.
  globalThis.console = namespace(() => () => {});

  // JSON alone would show these as {}, or refuse them.
  const plain = (_, value) => {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Promise) throw new Error("its result holds a promise: await that");
    if (value instanceof Error || typeof value === "bigint") return String(value);
    return value;
  };
  const text = (value) => (typeof value === "string" ? value : (JSON.stringify(value, plain) ?? ""));
  try {
    return text(await body());
  } catch (error) {
    const line = /\bscript:(\d+)/.exec(error?.stack)?.[1];
    throw line ? `${error} (line ${line})` : text(error);
  }
});
