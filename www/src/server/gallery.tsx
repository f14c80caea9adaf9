import { useState } from "preact/hooks";
import type { Listed, RemoteCollection } from "semblance";
import { useServices } from "../services.js";
import { Gallery, galleryPage } from "../ui/gallery.js";
import { useTask } from "../ui/hooks.js";
import { More, Notice } from "../ui/parts.js";
import { ownAddressOf, serverItem, whyNoPreviews } from "./item.js";

export function PreviewNote({ listed }: { listed: Listed[] }) {
  const { connection } = useServices();
  if (listed.every((item) => item.preview || ownAddressOf(item))) return null;
  return <p class="quiet">{whyNoPreviews(connection)}</p>;
}

async function firstOf(collection: RemoteCollection, wanted: number): Promise<Listed[]> {
  const first: Listed[] = [];
  for await (const listed of collection.list()) {
    first.push(listed);
    if (first.length === wanted) break;
  }
  return first;
}

export function ServerGallery({ collection }: { collection: RemoteCollection }) {
  const { connection, router } = useServices();
  const [wanted, setWanted] = useState(galleryPage);
  const { value: listed = [], error } = useTask(
    () => connection.watch(firstOf(collection, wanted)),
    [collection, wanted],
  );
  if (error) return <Notice error={error} />;
  return (
    <>
      <PreviewNote listed={listed} />
      <Gallery
        items={listed.map((item) => serverItem(connection, collection, item))}
        onChoose={({ key }) => router.go({ page: "search", query: key })}
      />
      {wanted < collection.items && <More onClick={() => setWanted(wanted + galleryPage)} />}
    </>
  );
}
