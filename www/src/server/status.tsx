import { useState } from "preact/hooks";
import type { Right } from "semblance";
import { useServices } from "../services.js";
import { listOf, messageOf } from "../ui/format.js";
import { useChanges } from "../ui/hooks.js";
import type { Connection } from "./connection.js";

const rightNames: Record<Right, string> = {
  match: "check for copies",
  search: "search",
  add: "add",
  write: "change items",
  monitor: "read metrics",
  admin: "do everything",
};

function describeRights(connection: Connection): string {
  if (!connection.token) return "It needs no token.";
  const rights: Right[] = connection.can("admin") ? ["admin"] : connection.rights;
  return `This token can ${listOf(rights.map((right) => rightNames[right]))}.`;
}

function describe(connection: Connection): string {
  const { host } = new URL(connection.address);
  const reason = messageOf(connection.error);
  // A server with no tokens refuses other sites and proxies, which no token would put right.
  const isAboutToken = /valid token/.test(reason);
  switch (connection.status) {
    case "connecting":
      return `Connecting to ${host}…`;
    case "ready":
      return `Connected to ${host}. ${describeRights(connection)}`;
    case "needs-token":
      return isAboutToken ? `The server at ${host} needs a token.` : `${host} refused. ${reason}`;
    case "refused":
      return isAboutToken
        ? `${host} refused that token. It may be mistyped, or revoked.`
        : `${host} refused. ${reason}`;
    case "absent":
      return `There is no Semblance server at ${host}. The rest of the app needs none.`;
    case "down": {
      const hint = connection.isOwn ? "" : ` If it is running, start it with --allow-origin ${location.origin}.`;
      return `${host} does not answer. The app keeps trying.${hint}`;
    }
  }
}

export function ConnectionStatus() {
  const connection = useChanges(useServices().connection);
  return (
    <p class={`connection ${connection.status}`} role="status">
      {describe(connection)}
    </p>
  );
}

export function ConnectionForm() {
  const { connection } = useServices();
  const [address, setAddress] = useState(connection.address);
  const [token, setToken] = useState(connection.token);
  const changeAddress = (changed: string) => {
    setAddress(changed);
    // One server's token must not be sent to another.
    if (token === connection.token) setToken("");
  };
  const submit = (event: Event) => {
    event.preventDefault();
    connection.use(address, token.trim());
  };
  return (
    <form class="fields" onSubmit={submit}>
      <label class="field">
        Address
        <input
          type="url"
          required
          pattern="https?://.+"
          value={address}
          onInput={(event) => changeAddress(event.currentTarget.value)}
        />
      </label>
      <label class="field">
        Token
        <input
          type="password"
          autocomplete="off"
          pattern="\s*[!-~]*\s*"
          title="A token has only plain letters, digits and signs."
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
      </label>
      <button type="submit">Connect</button>
    </form>
  );
}

/** For other pages, where the server matters only if something is wrong with it. */
export function ConnectionTrouble() {
  const { status } = useChanges(useServices().connection);
  if (status !== "needs-token" && status !== "refused" && status !== "down") return null;
  return (
    <div class="banner">
      <ConnectionStatus />
      <a href="#server">{status === "down" ? "Change the server" : "Give a token"}</a>
    </div>
  );
}
