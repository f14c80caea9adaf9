import { useState } from "preact/hooks";
import type { RemoteCollection } from "semblance";
import { useTask } from "./hooks.js";
import { Gallery, Notice, pageSize } from "./parts.js";
import { remoteThing, type Thing } from "./shelf.js";

export function ServerGallery(props: {
  collection: RemoteCollection;
  needsToken: boolean;
  chosen?: Thing;
  onChoose: (thing: Thing) => void;
}) {
  const { collection, needsToken } = props;
  const [wanted, setWanted] = useState(pageSize);
  const { value: things, error } = useTask(async () => {
    const first: Thing[] = [];
    for await (const listed of collection.list()) if (first.push(remoteThing(collection, listed, needsToken)) === wanted) break;
    return first;
  }, [collection, wanted]);
  if (error) return <Notice error={error} />;
  return (
    <Gallery title={`On the server: ${collection.name}`} things={things ?? []} total={collection.items} onMore={setWanted} {...props} />
  );
}

export function TokenForm({ refused, onToken }: { refused: boolean; onToken: (token: string) => void }) {
  const [token, setToken] = useState("");
  return (
    <form
      class="panel token"
      onSubmit={(event) => {
        event.preventDefault();
        onToken(token.trim());
      }}
    >
      <label>
        {refused ? "The server refused that token. Try another" : "To search the server too, give its token"}
        <input type="password" required autocomplete="off" value={token} onInput={(event) => setToken(event.currentTarget.value)} />
      </label>
      <button type="submit">Use token</button>
    </form>
  );
}
