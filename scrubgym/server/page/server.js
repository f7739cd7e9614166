// Requests to the server, and what this tab remembers across a reload.

const HERE = location.pathname.replace(/\/web$/, "");

// The server gave no answer, so it may or may not have carried out the request.
export class NoReply extends Error {}

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// A browser may forbid storage, or have none left. The page then works until it is reloaded.
export function remember(name, value) {
  try {
    sessionStorage.setItem(`scrubgym ${name}`, JSON.stringify(value));
  } catch (error) {
    console.warn(`The ${name} will not outlast a reload: ${error.message}`);
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`scrubgym ${name}`));
  } catch {
    return null;
  }
}

// `root` is the path above the environments' own.
export const server = { root: HERE, token: recall("token") };

export async function call(path, body, base = server.root) {
  const headers = server.token ? { Authorization: `Bearer ${server.token}` } : {};
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  let response, reply;
  try {
    response = await fetch(base + path, { ...options, cache: "no-store" });
    reply = await response.json();
  } catch {
    throw new NoReply("The server did not answer.");
  }
  if (!response.ok) throw new Refusal(response.status, reply.detail);
  return reply;
}

// Returns the server's metadata, with each environment's description and tasks in `catalogue`.
export async function discover() {
  const about = await call("/metadata", null, HERE);
  server.root = HERE.replace(new RegExp(`/${about.env}$`), "");
  const entry = async (env) => {
    const [{ description }, { tasks }] = await Promise.all([call(`/${env}/metadata`), call(`/${env}/tasks`)]);
    return [env, { description, tasks }];
  };
  return { ...about, catalogue: Object.fromEntries(await Promise.all(about.envs.map(entry))) };
}
