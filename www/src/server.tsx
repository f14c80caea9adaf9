import { useState } from "preact/hooks";
import type { RemoteCollection } from "semblance";
import { useTask } from "./hooks.js";
import { type MediaItem, remoteItem } from "./item.js";
import { Gallery, Notice, pageSize } from "./parts.js";

export function ServerGallery(props: {
  collection: RemoteCollection;
  needsToken: boolean;
  chosen?: MediaItem;
  onChoose: (item: MediaItem) => void;
}) {
  const { collection, needsToken } = props;
  const [wanted, setWanted] = useState(pageSize);
  const { value: items, error } = useTask(async () => {
    const first: MediaItem[] = [];
    for await (const listed of collection.list()) {
      first.push(remoteItem(collection, listed, needsToken));
      if (first.length === wanted) break;
    }
    return first;
  }, [collection, wanted]);
  if (error) return <Notice error={error} />;
  return (
    <Gallery
      title={`On the server: ${collection.name}`}
      items={items ?? []}
      total={collection.items}
      onMore={setWanted}
      {...props}
    />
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
        <input
          type="password"
          required
          autocomplete="off"
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
      </label>
      <button type="submit">Use token</button>
    </form>
  );
}
